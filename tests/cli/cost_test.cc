// Modules that are hard on the C compiler, and what a user sees of a long compilation.
#include <fmt/format.h>

#include "support/text.h"
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

// `text` has {0} for the count from 0, and {1} for a local of its own.
std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += fmt::format(fmt::runtime(text), i, i + 2) + '\n';
  return result;
}

struct Shape {
  std::string name;
  std::string code;  // of a function with the parameter 1, which leaves its result in $r
  int result;
};

std::vector<Shape> shapes() {
  const std::string count = "(local.set $r (i32.add (local.get $r) (i32.const 1)))";
  return {
      {"deep_loops",
       repeated("loop " + count, 60) +
           repeated("(br_if 0 (i32.eq (local.get $r) (i32.const 60))) end", 60),
       61},
      {"many_loops",
       repeated("(loop " + count + " (br_if 0 (i32.and (local.get $r) (local.get $p))))", 50), 100},
      {"many_tests",
       repeated("(if (i32.lt_u (local.get $p) (i32.const {0})) (then " + count + "))", 320), 318},
      {"many_divisions",
       repeated(count + "(local.set $r (i32.div_u (local.get $r) (local.get $p)))", 320), 320},
      {"many_values",
       repeated("(i32.add (i32.load offset={0} (local.get $p)) (i32.const 2))", 450) +
           repeated("i32.add", 449) + "local.set $r",
       900},
      {"many_variables",
       "loop " + count + repeated("(local.set {1} (i32.add (local.get {1}) (local.get $r)))", 450) +
           "(br_if 0 (i32.lt_u (local.get $r) (i32.const 3))) end" +
           repeated("(local.set $r (i32.add (local.get $r) (local.get {1})))", 450),
       2703},
      {"long_block",
       repeated("(local.set $r (i32.add (i32.mul (local.get $r) (local.get $p)) (local.get $p)))",
                3100),
       3100},
  };
}

std::string module_of(const std::string& code) {
  return fmt::format(
      R"((memory 1) (func $f (export "f") (param $p i32) (result i32) (local $r i32) (local {})
         {} (local.get $r)))",
      repeated("i32", 450), code);
}

using Cost = Cli;

TEST_F(Cost, CostlyShapesAreSplit) {
  for (const Shape& shape : shapes()) {
    write("m.wat", module_of(shape.code));
    const ProcessResult result = smelt({"run", "-v", "--invoke", "f", "m.wat", "1"});
    EXPECT_EQ(result.out, fmt::format("{}\n", shape.result)) << shape.name;
    EXPECT_THAT(result.err, HasSubstr("function 0 \"f\" is split into parts")) << shape.name;
    EXPECT_THAT(result.err, Not(HasSubstr("warning"))) << shape.name;
  }
}

TEST_F(Cost, ALongBranchTableIsAnArray) {
  write("m.wat",
        module_of("(block (block (block (br_table " + repeated("0 1", 1000) +
                  " 2 (local.get $p))) (return (i32.const 10))) (return (i32.const 20)))"));
  EXPECT_THAT(succeed({"translate", "m.wat"}), Not(HasSubstr("case 1999")));
  std::string results;
  for (const char* index : {"0", "1", "1998", "1999", "2000", "-1"})
    results += succeed({"run", "--invoke", "f", "m.wat", index});
  EXPECT_EQ(results, "10\n20\n10\n20\n0\n0\n");
}

TEST_F(Cost, ASplitFunctionIsOneFrameOfABacktrace) {
  write("m.wat", R"((func $down (export "f") (param i32)
    (if (i32.eqz (local.get 0)) (then unreachable))
    (call $down (i32.sub (local.get 0) (i32.const 1)))))");
  fail(134, {"run", "--part-size", "3", "--invoke", "f", "m.wat", "2"},
       {"unreachable in down\nwasm backtrace:\n   0: down (offset 0x1f)\n",
        "   1: down (offset 0x2b) (2 frames)\n"});
}

TEST_F(Cost, AUnitThatTheOptimiserCannotFinishIsBuiltWithoutIt) {
  const std::pair<std::string, std::string> cases[] = {
      {"kill -SEGV $$", "within 1 s and 900.0 MiB, the C compiler"},
      {"while :; do :; done", "was killed by signal 9"},
      {"[ $(ulimit -d) != 921600 ] || exit 3", "exited with status 3"},
  };
  for (const auto& [fault, message] : cases) {
    write_compiler(fmt::format(R"(case "$*" in *-O3*module-0.c*) {};; esac)", fault));
    const ProcessResult result =
        smelt({"build", "--cc=./cc", "--unit-time=1", "--unit-memory=900MiB", "hello.wat"});
    EXPECT_TRUE(result.ok()) << result.err;
    EXPECT_THAT(result.err, HasSubstr("warning: module-0.c was compiled without optimisation"));
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_EQ(run({"./hello"}).out, kGreeting);
  }
  fail(2, {"build", "--unit-time=1k", "hello.wat"}, {"whole number of seconds"});
  fail(2, {"build", "--unit-memory=lots", "hello.wat"}, {"a size"});
}

TEST_F(Cost, ALongCompilationIsAnnouncedOnce) {
  write_compiler(R"(case "$*" in *module-0.c*) sleep 4;; esac)");
  const ProcessResult result = shell(R"(
    XDG_CACHE_HOME=$PWD/a $SMELT run --cc=./cc hello.wat 2>by-variable &
    unset SMELT_QUIET
    XDG_CACHE_HOME=$PWD/b $SMELT run --cc=./cc -q hello.wat 2>by-option &
    $SMELT run --cc=./cc hello.wat && $SMELT run --cc=./cc hello.wat
    wait)");
  EXPECT_EQ(result.err,
            "smelt: compiling the module; this happens only once (--quick would start sooner)\n");
  EXPECT_EQ(read("by-variable") + read("by-option"), "");
}

}  // namespace
}  // namespace smelt
