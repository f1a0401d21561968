// --quick. The scripts, and both differential testers, check what its code computes.
#include <fmt/format.h>

#include "tests/cli/fixture.h"

namespace smelt {
namespace {

class Quick : public Cli {
 protected:
  // Whether smelt's own machine code went into the link.
  [[nodiscard]] bool is_quick(Words options) const {
    options.insert(options.begin(), {"build", "-v", "hello.wat"});
    const ProcessResult result = smelt(options);
    EXPECT_TRUE(result.ok()) << result.err;
    EXPECT_EQ(run({"./hello"}).out, kGreeting);
    return result.err.find("/machine-") != std::string::npos;
  }
};

TEST_F(Quick, TheLastChoiceCounts) {
  EXPECT_FALSE(is_quick({}));
  EXPECT_TRUE(is_quick({"-O3", "--quick"}));
  EXPECT_FALSE(is_quick({"--quick", "-O3"}));
  set_variable("SMELT_QUICK=0");
  EXPECT_FALSE(is_quick({}));
  set_variable("SMELT_QUICK=1");
  EXPECT_TRUE(is_quick({}));
  EXPECT_FALSE(is_quick({"-O2"}));
  set_variable("SMELT_QUICK=perhaps");
  fail(2, {"run", "hello.wat"}, {"SMELT_QUICK is 1 or 0, not 'perhaps'"});
}

TEST_F(Quick, IsCachedApartFromTheOptimisedProgram) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(succeed({"run", "--quick", "hello.wat"}), kGreeting);
    EXPECT_EQ(succeed({"run", "hello.wat"}), kGreeting);
  }
  EXPECT_EQ(cached("programs"), 2);
}

TEST_F(Quick, IsCForADebuggerAndInALibrary) {
  EXPECT_FALSE(is_quick({"--quick", "-g"}));
  EXPECT_THAT(read("hello.src/module-0.c"), HasSubstr("SMELT_UNOPTIMIZED"));
  succeed({"build", "--quick", "--lib=shared", "hello.wat"});
  EXPECT_THAT(run({"readelf", "--dynamic", "libhello.so"}).out, Not(HasSubstr("STATIC_TLS")));
}

TEST_F(Quick, LinksWithEachCompilerAndKeepsTheStackUnexecutable) {
  Words compilers = {SMELT_C_COMPILER};
  if (find_program("gcc")) compilers.emplace_back("gcc");
  if (const auto zig = environment_variable("SMELT_ZIG")) compilers.push_back(*zig);
  for (const std::string& compiler : compilers) {
    EXPECT_TRUE(is_quick({"--quick", "--cc", compiler})) << compiler;
    EXPECT_THAT(run({"readelf", "-lW", "hello"}).out, testing::ContainsRegex("GNU_STACK.* RW  "));
  }
}

// `pair` has two results, so it is C. Division is a step, which has no frame of its own to show.
TEST_F(Quick, ABacktraceGoesThroughMachineCodeAndC) {
  write("m.wat", R"((memory 1)
    (func $inner (param i32) (result i32) (i32.div_u (i32.load (local.get 0)) (local.get 0)))
    (func $pair (param i32) (result i32 i32) (call $inner (local.get 0)) (i32.const 0))
    (func $adds (param i32) (result i32) (i32.add (call $pair (local.get 0))))
    (func $outer (export "f") (param i32) (result i32) (call $adds (local.get 0))))");
  const std::string callers =
      "   1: pair (offset 0x3b)\n   2: adds (offset 0x44)\n   3: outer (offset 0x4c)\n";
  EXPECT_EQ(smelt({"run", "--quick", "--invoke", "f", "m.wat", "0"}).err,
            "smelt: trap: integer divide by zero in inner\n"
            "wasm backtrace:\n   0: inner (offset 0x35)\n" +
                callers);
  EXPECT_EQ(smelt({"run", "--quick", "--invoke", "f", "m.wat", "65533"}).err,
            "smelt: trap: out of bounds memory access in inner\n"
            "  address 0x10000 is outside a memory of 65536 bytes\n"
            "wasm backtrace:\n   0: inner (offset 0x30)\n" +
                callers);
}

TEST_F(Quick, TheOutputDoesNotDependOnTheNumberOfThreads) {
  std::string text = "(memory 1)";
  for (int i = 0; i < 3000; ++i) {
    text += fmt::format(R"((func (export "f{0}") (param i32) (result i32)
      (i32.atomic.rmw.add offset={1} (call {2} (local.get 0)) (i32.const {0}))
      (i32.add (i32.load (local.get 0)))))",
                        i, i % 50 * 4, i / 2);
  }
  write("m.wat", text);
  succeed({"build", "--quick", "-j", "1", "m.wat", "-o", "one"});
  succeed({"build", "--quick", "m.wat", "-o", "all"});
  EXPECT_TRUE(read("one") == read("all"));
  EXPECT_EQ(shell("taskset 1 $SMELT translate m.wat | cmp - <($SMELT translate m.wat)").exit_code,
            0);
}

}  // namespace
}  // namespace smelt
