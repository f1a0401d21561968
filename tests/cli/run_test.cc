// smelt run, and the conventions of the command line.
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using namespace std::string_literals;
using RunCommand = Cli;

// Prints its arguments and then its environment, each followed by a NUL, and exits with the number
// of arguments.
constexpr const char* kEcho = R"((module
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $args_sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_sizes_get"
    (func $environ_sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_get" (func $environ (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory (export "memory") 1)
  (func $flush
    (i32.store (i32.const 0) (i32.const 1024))
    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
  (func (export "_start")
    (drop (call $args_sizes (i32.const 16) (i32.const 4)))
    (drop (call $args (i32.const 32) (i32.const 1024)))
    (call $flush)
    (drop (call $environ_sizes (i32.const 20) (i32.const 4)))
    (drop (call $environ (i32.const 32) (i32.const 1024)))
    (call $flush)
    (call $exit (i32.load (i32.const 16))))))";

constexpr const char* kArithmetic = R"((module
  (func $divide (export "div") (param i32 i32) (result i32)
    (i32.div_s (local.get 0) (local.get 1)))
  (func (export "wide") (param i64 i64) (result i64 i64)
    (i64.mul_wide_u (local.get 0) (local.get 1)))))";

TEST_F(RunCommand, HelloPrintsNothingElse) {
  const ProcessResult result = smelt({"run", "hello.wat"});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_EQ(result.out, kGreeting);
  EXPECT_EQ(result.err, "");
}

TEST_F(RunCommand, AllAfterTheModuleIsTheGuests) {
  write("echo", kEcho);
  const ProcessResult result = smelt({"run", "echo", "--help", "", "--", "[a,b]", "-v", "x y"});
  EXPECT_EQ(result.out, "echo\0--help\0\0--\0[a,b]\0-v\0x y\0"s);
  EXPECT_EQ(result.exit_code, 7);
}

TEST_F(RunCommand, OnlyGrantedVariablesReachTheGuest) {
  write("echo", kEcho);
  set_variable("PASSED=on");
  set_variable("SMELT_OPTIONS=--env STRAY=1");
  EXPECT_EQ(
      smelt({"run", "--env", "A=it's \"so\"", "--env=PASSED", "--env", "B=[1,2]", "echo"}).out,
      "echo\0A=it's \"so\"\0PASSED=on\0B=[1,2]\0"s);
  EXPECT_EQ(smelt({"run", "echo"}).out, "echo\0"s);
  EXPECT_EQ(cached("programs"), 1);
}

TEST_F(RunCommand, InvokePrintsResults) {
  write("m.wat", kArithmetic);
  EXPECT_EQ(succeed({"run", "--invoke", "div", "m.wat", "-42", "6"}), "-7\n");
  EXPECT_EQ(succeed({"run", "--invoke", "wide", "m.wat", "-1", "3"}), "-3\n2\n");
}

TEST_F(RunCommand, ATrapNamesItsKindAndFunction) {
  write("m.wat", kArithmetic);
  const ProcessResult result = smelt({"run", "--invoke", "div", "m.wat", "1", "0"});
  EXPECT_EQ(result.exit_code, 134);
  EXPECT_THAT(result.err, HasSubstr("integer divide by zero"));
  EXPECT_THAT(result.err, HasSubstr(" divide"));
}

TEST_F(RunCommand, ContentDecidesTheFormatWhateverTheName) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : read("hello.wat")) text += c == '\n' ? "\r\n" : std::string(1, c);
  write("déjà vu/it's \"text\".wasm", text);
  set_variable("XDG_CACHE_HOME=" + path("déjà vu/$a cache").native());
  EXPECT_EQ(succeed({"run", "déjà vu/it's \"text\".wasm"}), kGreeting);

  // (func (export "f") (result i32) (i32.const 42))
  write("-binary.wat", "\0asm\1\0\0\0\1\5\1\x60\0\1\x7f\3\2\1\0\7\5\1\1f\0\0\n\6\1\4\0\x41\x2a\v"s);
  EXPECT_EQ(succeed({"run", "--invoke", "f", "--", "-binary.wat"}), "42\n");
}

TEST_F(RunCommand, ReadsStandardInput) {
  EXPECT_EQ(shell("cat hello.wat | \"$SMELT\" run -").out, kGreeting);
}

TEST_F(RunCommand, UnknownImportsCanTrap) {
  write("m.wat", R"((import "env" "f" (func $f)) (func (export "_start") (call $f)))");
  EXPECT_EQ(smelt({"run", "--trap-unknown-imports", "m.wat"}).exit_code, 134);
  // The cached program must not inherit the permission.
  EXPECT_EQ(smelt({"run", "m.wat"}).exit_code, 1);
}

TEST_F(RunCommand, WrongUsageIsStatusTwo) {
  EXPECT_EQ(smelt({}).exit_code, 2);
  fail(2, {"frobnicate"}, {"unknown command 'frobnicate'"});
  fail(2, {"run"}, {"no module"});
  fail(2, {"run", "--frobnicate", "hello.wat"}, {"unknown option --frobnicate"});
  fail(2, {"run", "--dir"}, {"--dir"});
  fail(2, {"run", "-O4", "hello.wat"}, {"-O"});
  fail(2, {"run", "-j", "many", "hello.wat"}, {"--jobs", "'many'"});
  fail(2, {"run", "--bounds=none", "hello.wat"}, {"guard or explicit"});
  fail(2, {"run", "--disable-pass", "nothing", "hello.wat"}, {"'nothing'"});
  fail(2, {"run", "--timeout", "soon", "hello.wat"}, {"--timeout"});
  fail(2, {"run", "--cflags", "-ffast-math", "hello.wat"}, {"-ffast-math"});
  fail(2, {"build", "hello.wat", "other.wat"}, {"other.wat"});
  fail(2, {"wast"}, {"no script"});
  fail(2, {"cache", "burn"}, {"show or clear"});
}

TEST_F(RunCommand, HelpGoesToStandardOutput) {
  for (const std::string command : {"run", "build", "translate", "wast", "cache"}) {
    EXPECT_THAT(succeed({"--help"}), HasSubstr("\n  " + command));
    EXPECT_THAT(succeed({command, "--help"}), HasSubstr("Usage: smelt " + command));
  }
  EXPECT_TRUE(succeed({"--version"}).starts_with("smelt "));
}

TEST_F(RunCommand, OneCapCoversAllMemories) {
  write("m.wat", R"((import "env" "memory" (memory 1)) (memory 1)
    (func (export "f") (result i32 i32) (memory.grow 0 (i32.const 1)) (memory.grow 1 (i32.const 1))))");
  EXPECT_EQ(succeed({"run", "--max-total-memory=192KiB", "--invoke=f", "m.wat"}), "1\n-1\n");
  fail(1, {"run", "--max-total-memory=100KiB", "--invoke=f", "m.wat"}, {"together exceed"});
}

}  // namespace
}  // namespace smelt
