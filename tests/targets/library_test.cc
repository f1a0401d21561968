// smelt build --lib.
#include <fmt/format.h>

#include "support/text.h"
#include "tests/targets/cross.h"

namespace smelt {
namespace {

constexpr const char* kLinkedHost = SMELT_SOURCE_DIR "/tests/targets/linked_host.c";
constexpr const char* kLoadingHost = SMELT_SOURCE_DIR "/tests/targets/loading_host.c";
constexpr const char* kLinkedOutput =
    "2\ntwo trapped\nout of bounds memory access\ncall stack exhausted\n";

// Its memory starts with `number`.
std::string module_with(int number) {
  return fmt::format(R"((import "env" "ask" (func $ask (param i32) (result i32)))
    (memory 1) (data (i32.const 0) "\0{}")
    (func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
    (func (export "ask") (param i32) (result i32) (call $ask (local.get 0)))
    (func $down (export "down") (call $down)))",
                     number);
}

class Library : public Cli {
 protected:
  Library() {
    write("one.wat", module_with(1));
    write("two.wat", module_with(2));
  }

  void compile_host(const Words& arguments) const {
    Words command = {SMELT_C_COMPILER, "-Wall", "-Werror", "-I.", "-o", "host"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.insert(command.end(), {"-Wl,-rpath,$ORIGIN", "-pthread", "-ldl", "-lm"});
    const ProcessResult result = run(command);
    ASSERT_TRUE(result.ok()) << result.err;
  }

  void check_linked() const {
    for (const char* first : {"libone.a", "libone.so"}) {
      for (const char* second : {"libtwo.a", "libtwo.so"}) {
        compile_host({kLinkedHost, path(first), path(second)});
        EXPECT_EQ(run({"./host"}).out, kLinkedOutput) << first << ' ' << second;
      }
    }
  }

  // More than the C library has room for, if their thread-local data had to be static.
  void check_loaded() const {
    compile_host({kLoadingHost});
    Words command = {"./host"};
    for (int i = 0; i < 40; ++i) {
      command.push_back(fmt::format("./copy{}.so", i));
      fs::copy(path("libone.so"), path(command.back()));
    }
    const ProcessResult result = run(command);
    EXPECT_EQ(result.out, "trapped\n");
    EXPECT_EQ(result.exit_code, 42) << "the host's own handler gets the host's own fault";
  }

  void check_names() const {
    make_directories(path("out"));
    succeed({"build", "--lib=shared", "one.wat", "-o", "out/libmy-calc.so.1"});
    EXPECT_THAT(read("out/my-calc.h"), HasSubstr("my_calc_call_load("));
    EXPECT_TRUE(fs::exists(path("out/smelt/wasi.h")));
    EXPECT_FALSE(fs::exists(path("out/smelt/code.h")));
    const std::string dynamic = run({"readelf", "--dynamic", "out/libmy-calc.so.1"}).out;
    EXPECT_THAT(dynamic, HasSubstr("soname: [libmy-calc.so.1]"));
    EXPECT_THAT(dynamic, Not(HasSubstr("PATH")));

    succeed({"build", "--lib=static", "one.wat", "-n", "other"});
    EXPECT_THAT(read("other.h"), HasSubstr("other_call_load("));
    const std::string symbols = run({"nm", "libother.a"}).out;
    EXPECT_THAT(symbols, HasSubstr("T other_call_load\n"));
    EXPECT_THAT(symbols, Not(testing::ContainsRegex("T (main|smelt_runner)")));

    write("library.wat", module_with(1));
    succeed({"build", "--lib=static", "library.wat"});
    EXPECT_TRUE(fs::exists(path("library.a")));
    EXPECT_THAT(read("library.h"), HasSubstr("library_call_load("));

    const auto written = fs::last_write_time(path("other.h"));
    write("one.wat", module_with(3));
    succeed({"build", "--lib=static", "one.wat", "-n", "other"});
    EXPECT_EQ(fs::last_write_time(path("other.h")), written);
  }

  void check_wasi() const {
    succeed({"build", "--lib=static", "hello.wat"});
    write("host.cc", R"(#include <smelt/wasi_cxx.h>
      #include <cstdio>
      #include "hello.h"
      int main() {
        smelt::Wasi wasi;
        wasi.on_output([](std::string_view bytes) { std::printf("[%.5s]", bytes.data()); });
        hello_Imports imports;
        imports.wasi = wasi;
        return hello_Instance::create(imports).value().call__start() ? 0 : 1;
      })");
    compile_host({"-std=c++17", "host.cc", "libhello.a", "-lstdc++"});
    EXPECT_EQ(run({"./host"}).out, "[Hello]");
  }
};

// One test, since each has a cache of its own and would compile the runtime again.
TEST_F(Library, ServesHostsThatHaveNothingElse) {
  for (const char* module : {"one.wat", "two.wat"}) {
    succeed({"build", "--lib=static", module});
    succeed({"build", "--lib=shared", "--unit-size=4", module});
  }
  check_linked();
  check_loaded();
  check_names();
  check_wasi();
}

TEST_F(Library, WrongUseIsRefused) {
  fail(2, {"build", "--lib=dynamic", "one.wat"}, {"static or shared"});
  fail(2, {"build", "--lib=static", "--dir", ".", "one.wat"}, {"--dir is a run option"});
  fail(2, {"build", "--lib=static", "--pgo", "one.wat"}, {"--pgo"});
  fail(2, {"build", "--lib=static", "-n", "a-b", "one.wat"}, {"'a_b'"});
  fail(2, {"build", "--lib=static", "-o", "one.h", "one.wat"}, {"not its header"});
  fail(2, {"build", "--lib=static", "-"}, {"-o or -n"});
  fail(2, {"build", "-n", "one", "hello.wat"}, {"--lib"});
  fail(1, {"build", "--lib=static", "-o", "/dev/null", "one.wat"}, {"must be a file"});
  write("smelt", "a file");
  fail(1, {"build", "--lib=static", "one.wat"}, {"smelt: cannot write the runtime's headers"});
}

TEST_F(Library, AFailedBuildChangesNothing) {
  write("libone.a", "earlier");
  write("one.h", "earlier");
  write_compiler(R"(case "$*" in *" -c "*) exit 1;; esac)");
  fail(1, {"build", "--lib=static", "--cc=./cc", "one.wat"}, {"exited with status 1"});
  EXPECT_EQ(read("libone.a") + read("one.h"), "earlierearlier");
  EXPECT_FALSE(fs::exists(path("smelt")));
}

TEST_F(Cross, LibrariesServeHostsOnAnotherMachine) {
  if (!use_arm64_glibc()) GTEST_SKIP() << kNoArm64Glibc;
  write("one.wat", module_with(1));
  write("two.wat", module_with(2));
  succeed({"build", "--lib=static", "--target=aarch64-linux-gnu", "one.wat"});
  succeed({"build", "--lib=shared", "--target=aarch64-linux-gnu", "two.wat"});
  const ProcessResult result =
      zig_cc({"-target", "aarch64-linux-gnu", "-mcpu=generic", "-fno-sanitize=undefined", "-I.",
              kLinkedHost, "libone.a", "libtwo.so", "-Wl,-rpath,$ORIGIN", "-o", "host"});
  ASSERT_TRUE(result.ok()) << result.err;
  EXPECT_EQ(run({"qemu-aarch64", "./host"}).out, kLinkedOutput);
}

}  // namespace
}  // namespace smelt
