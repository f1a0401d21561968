// smelt build, and the choice and handling of the C compiler.
#include <csignal>

#include "support/text.h"
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

// Counts the steps of the Collatz sequence from its argument.
constexpr const char* kCollatz = R"((module
  (func (export "steps") (param $n i64) (result i32) (local $steps i32)
    (block $done (loop $next
      (br_if $done (i64.le_u (local.get $n) (i64.const 1)))
      (if (i64.eqz (i64.and (local.get $n) (i64.const 1)))
        (then (local.set $n (i64.shr_u (local.get $n) (i64.const 1))))
        (else (local.set $n (i64.add (i64.mul (local.get $n) (i64.const 3)) (i64.const 1)))))
      (local.set $steps (i32.add (local.get $steps) (i32.const 1)))
      (br $next)))
    (local.get $steps))))";

class Build : public Cli {
 protected:
  void check_profile_guided(const std::string& compiler) const {
    write("m.wat", kCollatz);
    const ProcessResult result = smelt({"build", "--pass-report", "--cc", compiler, "--invoke",
                                        "steps", "m.wat", "-o", "m", "--pgo", "--", "97"});
    ASSERT_EQ(result.exit_code, 0) << result.err;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr("1  functions that ran"));
    EXPECT_THAT(result.err, Not(HasSubstr("warning"))) << "the profile must match the code";
    EXPECT_EQ(run({"./m", "27"}).out, "111\n");
    EXPECT_THAT(read("m"), Not(HasSubstr("wasm_counters")));
  }
};

TEST_F(Build, HelloIsSmallAndNeedsOnlyLibc) {
  succeed({"build", "hello.wat", "-o", "my hello"});
  EXPECT_EQ(run({"env", "-i", "./my hello"}).out, kGreeting);

  const std::string dynamic = run({"readelf", "--dynamic", "my hello"}).out;
  EXPECT_THAT(dynamic, HasSubstr("libc.so"));
  EXPECT_THAT(dynamic, Not(HasSubstr("PATH")));
  for (const std::string_view line : split(dynamic, '\n')) {
    if (line.find("NEEDED") == std::string_view::npos) continue;
    EXPECT_THAT(std::string(line), testing::ContainsRegex(R"(\[(libc|libm|libpthread|ld-.*)\.so)"));
  }
  ASSERT_TRUE(run({"strip", "my hello"}).ok());
  EXPECT_LT(fs::file_size(path("my hello")), 100'000U);
}

TEST_F(Build, RunOptionsAreBuiltIn) {
  write("m.wat", R"((func (export "a\"??/é\\") (param i32) (result i32) (local.get 0)))");
  succeed({"build", "--invoke", "a\"?\?/é\\", "m.wat"});
  EXPECT_EQ(run({"./m", "-5"}).out, "-5\n");
}

TEST_F(Build, DataIsPartOfWhatIsCached) {
  succeed({"build", "hello.wat"});
  std::string text = read("hello.wat");
  write("hello.wat", text.replace(text.find("Hello"), 1, "J"));
  succeed({"build", "hello.wat"});
  EXPECT_EQ(run({"./hello"}).out, "Jello, world!\n");
}

TEST_F(Build, ASecondBuildOnlyLinks) {
  EXPECT_THAT(smelt({"build", "-v", "hello.wat"}).err, HasSubstr(" -c "));
  EXPECT_THAT(smelt({"build", "-v", "hello.wat"}).err, Not(HasSubstr(" -c ")));
}

TEST_F(Build, SplitUnitsLinkTogether) {
  std::string text = "(func $f0 (param i32) (result i32) (local.get 0))";
  for (int i = 1; i <= 6; ++i) {
    text += "(func $f" + std::to_string(i) + " (param i32) (result i32) (i32.add (i32.const " +
            std::to_string(i) + ") (call $f" + std::to_string(i - 1) + " (local.get 0))))";
  }
  write("m.wat", text + R"((export "f" (func $f6)))");
  EXPECT_EQ(succeed({"run", "--unit-size=8", "-j2", "--invoke", "f", "m.wat", "100"}), "121\n");
}

TEST_F(Build, DebugBuildsKeepTheirC) {
  succeed({"build", "-g", "-O0", "hello.wat"});
  EXPECT_THAT(read("hello.src/module-0.c"), HasSubstr("main"));
  EXPECT_THAT(read("hello"), HasSubstr(path("hello.src")));
  EXPECT_THAT(read("hello"), Not(HasSubstr(path("cache"))));
}

TEST_F(Build, TheOptionOutranksTheVariable) {
  set_variable("SMELT_CC=./missing");
  fail(1, {"build", "hello.wat"}, {"'./missing' (from SMELT_CC)"});
  succeed({"build", "--cc", SMELT_C_COMPILER, "hello.wat"});
}

TEST_F(Build, UserFlagsCannotFuseArithmetic) {
  write("m.wat", R"((func (export "f") (param f64 f64) (result f64)
    (f64.sub (f64.mul (local.get 0) (local.get 0)) (local.get 1))))");
  // (2^27 + 1)^2 rounds to the second argument; fused, the result would be 1.
  EXPECT_EQ(succeed({"run", "--cflags", "-ffp-contract=fast -O2", "--invoke", "f", "m.wat",
                     "134217729", "18014398777917440"}),
            "0\n");
}

TEST_F(Build, APrefixCanBeMoved) {
  make_directories(path("new place/bin"));
  fs::copy(SMELT_EXECUTABLE, path("new place/bin"));
  EXPECT_THAT(run({"new place/bin/smelt", "run", "hello.wat"}).err,
              HasSubstr("runtime is missing"));
  for (const char* part : {"lib", "share"}) {
    const fs::path source = fs::path(SMELT_BINARY_DIR) / part;
    if (!fs::exists(source)) continue;
    fs::copy(source, path("new place") / part,
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
  fs::create_symlink("new place/bin/smelt", path("link"));
  const ProcessResult result = run({"./link", "run", "-v", "hello.wat"});
  EXPECT_EQ(result.out, kGreeting);
  EXPECT_THAT(result.err, Not(HasSubstr(SMELT_BINARY_DIR)));
}

TEST_F(Build, AnInterruptStopsTheCompilerAndCleansUp) {
  write("hello", "earlier");
  write_compiler(
      R"(case "$*" in *" -c "*) exec 9>lock; flock 9; kill -TERM $PPID; sleep 600;; esac)");
  EXPECT_EQ(smelt({"build", "-j1", "--cc", "./cc", "hello.wat"}).signal, SIGTERM);
  EXPECT_TRUE(run({"flock", "-w", "60", "lock", "true"}).ok());
  EXPECT_EQ(read("hello"), "earlier");
  EXPECT_FALSE(has_scratch());
}

TEST_F(Build, ProfileGuided) { check_profile_guided(SMELT_C_COMPILER); }

TEST_F(Build, ProfileGuidedWithProcExit) {
  write("m.wat", R"((import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (func (export "_start") (call $exit (i32.const 0))))");
  succeed({"build", "--pgo", "m.wat"});
  EXPECT_TRUE(run({"./m"}).ok());
}

TEST_F(Build, WithGcc) {
  if (!find_program("gcc")) GTEST_SKIP() << "gcc is not installed";
  EXPECT_EQ(succeed({"run", "--cc", "gcc", "hello.wat"}), kGreeting);
  check_profile_guided("gcc");
}

TEST_F(Build, WithZig) {
  const auto zig = environment_variable("SMELT_ZIG");
  if (!zig) GTEST_SKIP() << "SMELT_ZIG does not name zig";
  EXPECT_EQ(succeed({"run", "--cc", join_words(Words{*zig, "cc"}), "hello.wat"}), kGreeting);
}

TEST_F(Build, AFailedTrainingRunBuildsNothing) {
  write("m.wat", R"((func (export "_start") unreachable))");
  const ProcessResult result = smelt({"build", "--pgo", "m.wat"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("m.wat: the training run exited with status 134"));
  EXPECT_FALSE(fs::exists(path("m")));
}

}  // namespace
}  // namespace smelt
