// smelt profile, and --profile.
#include <fmt/format.h>

#include "tests/cli/fixture.h"

namespace smelt {
namespace {

// f(n) calls $busy n times, and $rare only if n is 0. $busy takes its branch one time in four.
std::string module_with(std::string_view operation, std::string_view before = "") {
  return fmt::format(R"({}
    (func $busy (param i32) (result i32)
      (block (br_if 0 (i32.eqz (i32.and (local.get 0) (i32.const 3)))) (return (i32.const 1)))
      (i32.const 2))
    (func $rare (result i32) (i32.{} (i32.const 9) (i32.const 4)))
    (func $f (export "f") (param $n i32) (result i32) (local $sum i32)
      (if (i32.eqz (local.get $n)) (then (return (call $rare))))
      (loop $next
        (local.set $sum (i32.add (local.get $sum) (call $busy (local.get $n))))
        (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
      (local.get $sum)))",
                     before, operation);
}

class Profiles : public Cli {
 protected:
  Profiles() {
    write("m.wat", module_with("sub"));
    EXPECT_EQ(succeed({"profile", "--invoke", "f", "m.wat", "400"}), "500\n");
  }

  [[nodiscard]] std::string translated(const std::string& profile = "m.profile") const {
    return succeed({"translate", "--profile", profile, "m.wat"});
  }
};

TEST_F(Profiles, OnlyWhatRanIsOptimised) {
  const std::string code = translated();
  EXPECT_THAT(code, HasSubstr("static SMELT_UNOPTIMIZED u32 fn_rare"));
  EXPECT_THAT(code, HasSubstr("static u32 fn_busy"));
  EXPECT_THAT(code, HasSubstr("SMELT_TAKEN(!(l0 & 3u), 250)"));

  succeed({"build", "--profile", "m.profile", "--invoke", "f", "m.wat"});
  EXPECT_EQ(run({"./m", "8"}).out + run({"./m", "0"}).out, "10\n5\n");
  EXPECT_EQ(succeed({"run", "--profile", "m.profile", "--invoke", "f", "m.wat", "0"}), "5\n");
  succeed({"build", "--profile", "m.profile", "--lib=static", "m.wat"});
}

TEST_F(Profiles, CountsDependOnNeitherBoundsNorTier) {
  succeed({"profile", "-o", "again", "--bounds=explicit", "--invoke", "f", "m.wat", "400"});
  EXPECT_EQ(read("again"), read("m.profile"));

  // Two results make a function C.
  write("c.wat", R"((func (export "f") (param i32) (result i32 i32)
    (block (block (br_table 0 1 1 (local.get 0)))) (i32.const 1) (i32.const 2)))");
  succeed({"profile", "--invoke", "f", "c.wat", "7"});
  EXPECT_THAT(read("c.profile"), HasSubstr(",0,0,1]"));
}

TEST_F(Profiles, CountingKeepsTheVariableOfADispatchLoop) {
  write("c.wat", R"((func (export "f") (param $pc i32) (result i32 i32)
    (loop $again (block $one (block $zero (br_table $zero $one (local.get $pc)))
      (local.set $pc (i32.const 7)) (br $again))
      (return (local.get $pc) (local.get $pc)))
    (unreachable)))");
  EXPECT_EQ(succeed({"profile", "--invoke", "f", "c.wat", "0"}), "7\n7\n");
}

TEST_F(Profiles, SeveralAddUp) {
  succeed({"profile", "-o", "zero.profile", "--invoke", "f", "m.wat", "0"});
  EXPECT_THAT(translated("zero.profile"), HasSubstr("SMELT_UNOPTIMIZED u32 fn_busy"));
  succeed({"profile", "-o", "one.profile", "--invoke", "f", "m.wat", "1"});
  EXPECT_THAT(succeed({"translate", "--profile=zero.profile", "--profile=one.profile", "m.wat"}),
              Not(HasSubstr("SMELT_UNOPTIMIZED")));
}

TEST_F(Profiles, AStaleOneStillServesTheFunctionsThatAreUnchanged) {
  write("m.wat", module_with("mul", R"((func (export "new")))"));
  const ProcessResult result = smelt({"translate", "--profile", "m.profile", "m.wat"});
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(result.out, HasSubstr("SMELT_TAKEN(!(l0 & 3u), 250)"));
  EXPECT_THAT(result.out, Not(HasSubstr("SMELT_UNOPTIMIZED")));

  const ProcessResult other = smelt({"run", "--profile", "m.profile", "hello.wat"});
  EXPECT_EQ(other.out, kGreeting);
  EXPECT_THAT(other.err, HasSubstr("the profile does not know 1 of the module's 1 functions"));
}

TEST_F(Profiles, WrongCountsChangeNoResult) {
  for (const char* counts : {"[0]", "[5,1]", "[18446744073709551615,18446744073709551615,1]"}) {
    ASSERT_TRUE(shell(fmt::format("sed 's/\\[.*\\]/{}/' m.profile >wrong", counts)).ok());
    EXPECT_EQ(succeed({"run", "--profile=wrong", "--profile=wrong", "--invoke", "f", "m.wat", "8"}),
              "10\n");
  }
}

TEST_F(Profiles, OneThatAnEditorSavedIsTheSame) {
  ASSERT_TRUE(shell(R"({ printf '\xef\xbb\xbf'; sed 's/$/\r/' m.profile; echo; } >saved)").ok());
  EXPECT_EQ(translated("saved"), translated());
}

// This text is version 1. Every later release must go on reading it, and finding the function.
TEST_F(Profiles, TheFirstVersionIsStillRead) {
  write("first", R"({"format": "smelt-profile", "version": 1, "functions": {
"91959450ae988d90": [4000,100,900]
}})");
  EXPECT_THAT(translated("first"), HasSubstr("SMELT_TAKEN(!(l0 & 3u), 900)"));
}

TEST_F(Profiles, WhatIsNotAProfileIsNamed) {
  const std::string head = R"({"format": "smelt-profile", "version": )";
  const std::pair<std::string, std::string> cases[] = {
      {"", "this is not a profile"},
      {read("m.wat"), "this is not a profile"},
      {std::string(100'000, '['), "this is not a profile"},
      {R"({"format": "smelt-bench", "version": 1})", "this is not a profile"},
      {"version https://git-lfs.github.com/spec/v1\n", "this is a Git LFS pointer"},
      {read("m.profile").substr(0, 70), "the profile is cut short or damaged"},
      {head + "2}", "the profile has version 2, and this smelt reads version 1"},
      {head + "1}", "the profile has no list of functions"},
      {head + R"(1, "functions": {"a1": [-1]}})", "the profile is damaged at the function \"a1\""},
      {head + R"(1, "functions": {"z": [1]}})", "the profile is damaged at the function \"z\""},
  };
  for (const auto& [text, message] : cases) {
    write("bad", text);
    fail(1, {"translate", "--profile", "bad", "m.wat"}, {"bad: " + message});
  }
  fail(1, {"build", "--profile", "missing", "m.wat"}, {"missing", "No such file"});
  fail(2, {"run", "--quick", "--profile", "m.profile", "m.wat"}, {"no use for a profile"});
}

TEST_F(Profiles, ARunThatEndsBadlyIsStillCounted) {
  write("spin.wat", R"((func $spin (export "_start") (loop (br 0))))");
  EXPECT_EQ(smelt({"profile", "--timeout", "50ms", "spin.wat"}).exit_code, 124);
  EXPECT_THAT(read("spin.profile"), testing::ContainsRegex(R"(: \[[1-9][0-9]{3,}\])"));
}

TEST_F(Profiles, ARunThatNeverBeganLeavesTheOldProfile) {
  const std::string before = read("m.profile");
  const ProcessResult result = smelt({"profile", "--invoke", "g", "m.wat"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("before any of the module ran"));
  EXPECT_EQ(read("m.profile"), before);
  fail(1, {"profile", "-o", "m.wat", "m.wat"}, {"would replace the module"});
}

}  // namespace
}  // namespace smelt
