// Each kind of bad input gets status 1 and one message, and costs no earlier output.
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using namespace std::string_literals;

// A whole module, with an empty function. Its one newline is the code section's id.
const std::string small_module = "\0asm\1\0\0\0\1\4\1\x60\0\0\3\2\1\0\n\4\1\2\0\x0b"s;

class BadInput : public Cli {
 protected:
  BadInput() {
    for (const char* name : {"out", "out.c", "out.h"}) write(name, "earlier");
  }

  void TearDown() override {
    for (const char* name : {"out", "out.c", "out.h"}) EXPECT_EQ(read(name), "earlier");
    for (const fs::directory_entry& entry : fs::directory_iterator(path("."))) {
      EXPECT_FALSE(entry.path().filename().native().starts_with('.')) << entry;
    }
  }

  void refuse_file(const std::string& name, const Words& parts) const {
    fail(1, {"translate", name, "-o", "out.c"}, parts);
    fail(1, {"build", name, "-o", "out"}, parts);
    fail(1, {"run", name}, parts);
  }

  void refuse(const std::string& bytes, const Words& parts) const {
    write("m", bytes);
    refuse_file("m", parts);
  }
};

TEST_F(BadInput, Missing) { refuse_file("gone.wasm", {"gone.wasm", "No such file"}); }
TEST_F(BadInput, Directory) { refuse_file("/", {"/: ", "Is a directory"}); }
TEST_F(BadInput, Empty) { refuse("", {"m: ", "empty"}); }
TEST_F(BadInput, TruncatedHeader) { refuse("\0as"s, {"m: ", "truncated"}); }
TEST_F(BadInput, TruncatedSection) { refuse("\0asm\1\0\0\0\1\5\1\x60"s, {"m:0x"}); }
TEST_F(BadInput, TruncatedText) { refuse("(module\n  (func (i32.const", {"m:2:"}); }
TEST_F(BadInput, Html) { refuse("<!DOCTYPE html>\n<title>404</title>", {"m: ", "HTML"}); }
TEST_F(BadInput, Component) { refuse("\0asm\x0d\0\1\0"s, {"m: ", "component"}); }

TEST_F(BadInput, GitLfsPointer) {
  refuse("version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, 'a') +
             "\nsize 1234\n",
         {"m: ", "Git LFS pointer", "git lfs pull"});
}

TEST_F(BadInput, OtherKindsOfFile) {
  refuse("\x1f\x8b\x08\0"s, {"m: ", "gzip"});
  refuse(
      "\xfd"
      "7zXZ\0"s,
      {"m: ", "xz"});
  refuse("AGFzbQEAAAA=\n", {"m: ", "base64"});
  refuse_file(SMELT_EXECUTABLE, {"native executable"});
}

TEST_F(BadInput, StrayNewline) {
  for (const char* newline : {"\n", "\r\n", "\n\n"}) {
    refuse(small_module + newline, {"m: ", "stray newline", "first 24 bytes"});
  }
  // The module's own last byte, in a custom section, is a newline too.
  refuse(small_module + "\0\3\1x\n\n"s, {"stray newline", "first 29 bytes"});
}

TEST_F(BadInput, CutOffAfterTheCodeSectionsIdIsNoStrayNewline) {
  refuse(small_module.substr(0, small_module.find('\n') + 1), {"m:0x"});
}

TEST_F(BadInput, TreatedAsText) {
  refuse(std::string(small_module).insert(small_module.find('\n'), "\r"), {"m: ", "CRLF"});
  refuse("\xef\xbb\xbf" + small_module, {"m: ", "byte order mark"});
  refuse(small_module + "\0\xef\xbf\xbd\1\1x"s + std::string(126, 'x'), {"m: ", "UTF-8"});
}

TEST_F(BadInput, ASharedMemoryDoesNotFitTheAddressSpace) {
  write("m.wat", R"((memory 1 65536 shared) (func (export "_start")))");
  const ProcessResult result = shell("ulimit -v 4000000; \"$SMELT\" run m.wat");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("4096 MiB of address space: a shared memory cannot move"));
  EXPECT_THAT(result.err, HasSubstr("ulimit -v allows 3906 MiB"));
  EXPECT_TRUE(shell("ulimit -v 4000000; \"$SMELT\" run --max-memory 64MiB m.wat").ok());
}

TEST_F(BadInput, Invalid) {
  refuse("(module\n  (func (result i32)\n    (i64.const 1)))", {"m:3:", "type mismatch"});
}

TEST_F(BadInput, GcTextWithoutAnAssembler) {
  set_variable("SMELT_ASSEMBLER=none");
  refuse("(module (type (struct (field i32))))", {"m:1:", "GC", "install wasm-tools"});
}

TEST_F(BadInput, TooDeep) {
  std::string text = "(func ";
  for (int i = 0; i < 200'000; ++i) text += "(block ";
  refuse(text, {"m:1:", "nested"});
}

TEST_F(BadInput, TooLarge) {
  write("huge", "\0asm\1\0\0\0"s);
  fs::resize_file(path("huge"), std::uintmax_t{3} << 30);
  refuse_file("huge", {"huge: ", "limit"});
}

TEST_F(BadInput, UnresolvedImportsAreListedBeforeAnyCompilerStarts) {
  write_script("cc", "touch started");
  write("m.wat", R"((module
    (import "env" "log\1b" (func (param i32 f64)))
    (import "env" "depth" (global i32))
    (import "wasi_snapshot_preview1" "fd_close" (func (param i64)))
    (import "wasi_snapshot_preview1" "proc_exit" (func (param i32)))))");
  const Words parts = {
      "m.wat: 3 unresolved imports", R"("env" "log\1b" (func (param i32 f64)))",
      R"("env" "depth" (global i32))",
      "(func (param i64)), which WASI provides as (func (param i32) (result i32))"};
  fail(1, {"run", "--cc", "./cc", "m.wat"}, parts);
  fail(1, {"build", "--cc", "./cc", "m.wat", "-o", "out"}, parts);
  EXPECT_FALSE(fs::exists(path("started")));
}

TEST_F(BadInput, MissingCompiler) {
  fail(1, {"build", "--cc", "no-such-cc", "hello.wat", "-o", "out"}, {"hello.wat", "no-such-cc"});
  fail(1, {"run", "--cc", "true", "hello.wat"}, {"true is not a C compiler"});
}

TEST_F(BadInput, FailingCompiler) {
  const Words command = {"build", "--cc", "./cc", "hello.wat", "-o", "out"};
  write_compiler(R"(case "$*" in *" -c "*) seq -f 'error %g' 500 >&2; exit 3;; esac)");
  fail(1, command, {"hello.wat: the C compiler", "status 3", "error 1\n", "488 more lines"});
  write_compiler(R"(case "$*" in *" -c "*) kill -KILL $$;; esac)");
  fail(1, command, {"killed by signal 9"});
  write_compiler(R"(case "$*" in *" -c "*) exit 0;; esac)");
  fail(1, command, {"wrote no output"});
}

TEST_F(BadInput, FullDisk) {
  fail(1, {"translate", "hello.wat", "-o", "/dev/full"}, {"/dev/full", "No space left"});
  fail(1, {"build", "hello.wat", "-o", "/dev/full"}, {"/dev/full", "No space left"});
  EXPECT_EQ(shell("\"$SMELT\" translate hello.wat >/dev/full").exit_code, 1);
}

// A limit on the size of files makes a write fail half-way, as a disk that fills up does.
TEST_F(BadInput, WriteFailsHalfWay) {
  for (const std::string command :
       {"translate hello.wat -o out.c", "build hello.wat -o out", "run hello.wat"}) {
    const ProcessResult result = shell("ulimit -f 1; exec \"$SMELT\" " + command);
    EXPECT_EQ(result.exit_code, 1) << command;
    EXPECT_THAT(result.err, HasSubstr("cannot write: File too large"));
  }
  EXPECT_EQ(cached("programs"), 0);
}

TEST_F(BadInput, UnwritableOutput) {
  fail(1, {"translate", "hello.wat", "-o", "no/out.c"}, {"no/out.c", "No such file"});
  fail(1, {"build", "hello.wat", "-o", "no/out"}, {"no/out", "No such file"});
  fail(1, {"build", "hello.wat", "-o", "."}, {"Is a directory"});
}

TEST_F(BadInput, TheOutputIsTheInput) {
  const std::string text = read("hello.wat");
  fail(1, {"build", "hello.wat", "-o", "./hello.wat"}, {"would replace the module"});
  fail(1, {"translate", "hello.wat", "-o", "hello.wat"}, {"would replace the module"});
  EXPECT_EQ(read("hello.wat"), text);
}

}  // namespace
}  // namespace smelt
