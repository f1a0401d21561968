// smelt translate.
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using Translate = Cli;

TEST_F(Translate, WritesCAndAHeaderThatCompileCleanly) {
  EXPECT_EQ(succeed({"translate", "hello.wat", "-o", "1st été.c"}), "");
  EXPECT_THAT(read("1st été.c"), HasSubstr("#include \"1st été.h\""));
  const std::string include = "-I" SMELT_SOURCE_DIR "/rt/include";
  const ProcessResult result =
      run({SMELT_C_COMPILER, "-Wall", "-Wextra", "-Werror", include, "-c", "1st été.c"});
  EXPECT_TRUE(result.ok()) << result.err;
}

TEST_F(Translate, TheSameInputGivesTheSameBytes) {
  make_directories(path("other"));
  succeed({"translate", "hello.wat", "-o", "m.c"});
  write("other/hello.wat", read("hello.wat"));
  succeed({"translate", "-o", "other/m.c", path("other/hello.wat")});
  EXPECT_EQ(read("m.c"), read("other/m.c"));
  EXPECT_EQ(read("m.h"), read("other/m.h"));
}

TEST_F(Translate, WritesToStandardOutputByDefault) {
  EXPECT_THAT(succeed({"translate", "hello.wat"}), HasSubstr("wasm_module"));
  EXPECT_THAT(succeed({"translate", "-n", "greeter", "hello.wat"}), HasSubstr("greeter_module"));
  fail(2, {"translate", "-n", "not a name", "hello.wat"}, {"--name"});
}

TEST_F(Translate, PrintsTheIr) {
  write("m.wat", R"((func $twice (export "f") (param i32) (result i32)
    (i32.rotl (local.get 0) (local.get 0))))");
  const std::string ir = succeed({"translate", "--emit-ir", "m.wat"});
  EXPECT_THAT(ir, HasSubstr("twice"));
  EXPECT_THAT(ir, HasSubstr("rotl"));
  EXPECT_THAT(ir, Not(HasSubstr("#include")));
}

TEST_F(Translate, ReportsOnPassesToStandardError) {
  write("m.wat", R"((table funcref (elem $f))
    (func $f (export "f") (param i32) (call_indirect (local.get 0))))");
  const ProcessResult result = smelt({"translate", "--pass-report", "m.wat"});
  EXPECT_THAT(result.err, testing::ContainsRegex("tables +1  [a-z]"));
  EXPECT_EQ(result.out, succeed({"translate", "m.wat"}));
  EXPECT_THAT(smelt({"translate", "--pass-report", "--disable-pass", "tables", "m.wat"}).err,
              Not(HasSubstr("tables")));
}

TEST_F(Translate, SplitsIntoAGivenNumberOfUnits) {
  write("calc.wat", read_file(SMELT_SOURCE_DIR "/examples/minimal/calc.wat"));
  succeed({"translate", "calc.wat", "--units", "3", "-o", "calc.c"});
  EXPECT_EQ(shell("echo *.[ch] | tr ' ' '\\n' | LC_ALL=C sort").out,
            "calc-1.c\ncalc-2.c\ncalc.c\ncalc.h\n");
  fail(2, {"translate", "calc.wat", "--units", "3"}, {"--units", "-o"});
  fail(2, {"translate", "calc.wat", "--units", "0", "-o", "calc.c"}, {"from 1"});
  fail(2, {"translate", "calc.wat", "--units", "2", "--emit-ir"}, {"--emit-ir"});
}

TEST_F(Translate, NoUnitChangesUnlessAllCan) {
  write("m.c", "old");
  write("m-1.c", read("hello.wat"));
  fail(1, {"translate", "m-1.c", "--units", "2", "-o", "m.c"}, {"replace the module"});
  make_directories(path("m-2.c"));
  fail(1, {"translate", "hello.wat", "--units", "3", "-o", "m.c"}, {"m-2.c"});
  EXPECT_EQ(read("m.c"), "old");
  EXPECT_FALSE(fs::exists(path("m.h")));
}

TEST_F(Translate, AStandaloneDirectoryHasOnlyWhatItNeeds) {
  if (!find_program("make") || !find_program("gcc")) GTEST_SKIP() << "make or gcc is missing";
  write("calc.wat", read_file(SMELT_SOURCE_DIR "/examples/minimal/calc.wat"));
  write("host.c", read_file(SMELT_SOURCE_DIR "/examples/minimal/host.c"));
  succeed({"translate", "calc.wat", "--standalone", "new/a place"});
  EXPECT_EQ(shell("LC_ALL=C ls new/*/smelt-runtime").out, "LICENSE\nrt\nsmelt\n");
  const ProcessResult result = shell(R"(mv new/* calc && make -C calc CC=gcc >&2 &&
    gcc -Icalc -Icalc/smelt-runtime host.c calc/libcalc.a -pthread -lm && ./a.out)");
  EXPECT_EQ(result.out, "3\n") << result.err;
}

TEST_F(Translate, AStandaloneDirectoryTakesWasiAndSimde) {
  if (!find_program("make")) GTEST_SKIP() << "make is missing";
  write("m.wat", R"((import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (func (export "f") (param i32) (call $exit (i32x4.bitmask (i32x4.splat (local.get 0))))))");
  write("host.c", R"(#include <smelt/wasi.h>
    #include "other.h"
    int main(void) {
      other_imports imports = {.wasi = smelt_wasi_create()};
      other_instance* instance;
      if (other_create(&imports, 0, &instance) || other_call_f(instance, -1) != SMELT_EXITED) return 1;
      return smelt_wasi_exit_code(imports.wasi);
    })");
  succeed({"translate", "m.wat", "--standalone", "out", "--name", "other", "--units", "2"});
  EXPECT_THAT(read("out/smelt-runtime/simde/COPYING"), HasSubstr("Permission is hereby granted"));
  write_compiler("");
  const ProcessResult result = shell(R"(make -C out CC="$PWD/cc" CFLAGS=-O0 &&
    ./cc -Iout -Iout/smelt-runtime host.c out/libother.a -pthread -lm && ./a.out)");
  EXPECT_EQ(result.exit_code, 15) << result.err;
  EXPECT_THAT(result.out, testing::ContainsRegex("-O0 .*-ffp-contract=off"));
  EXPECT_THAT(result.out, testing::ContainsRegex("-fno-stack-protector[^\n]* other.c"));
  EXPECT_THAT(result.out, Not(testing::ContainsRegex("-fno-stack-protector[^\n]*/wasi/")));
}

TEST_F(Translate, StandaloneReplacesOnlyItsOwnMakefile) {
  succeed({"translate", "hello.wat", "--standalone", "out"});
  succeed({"translate", "hello.wat", "--standalone", "out"});
  write("Makefile", "mine");
  fail(1, {"translate", "hello.wat", "--standalone", "."}, {"Makefile", "will not replace"});
  EXPECT_EQ(read("Makefile"), "mine");
  EXPECT_FALSE(fs::exists(path("hello.c")));
  fail(2, {"translate", "hello.wat", "--standalone", "out", "-o", "m.c"}, {"--name"});
  write("bad.wat", "(func i32.add)");
  fail(1, {"translate", "bad.wat", "--standalone", "none"}, {"bad.wat"});
  EXPECT_FALSE(fs::exists(path("none")));
}

TEST_F(Translate, A32BitTargetGetsExplicitBounds) {
  EXPECT_EQ(succeed({"translate", "hello.wat", "--target", "armv7l-linux"}),
            succeed({"translate", "hello.wat", "--bounds=explicit"}));
  fail(2, {"translate", "hello.wat", "--target", "vax-linux"}, {"vax-linux"});
}

}  // namespace
}  // namespace smelt
