// What scripts cannot show: compiled guests, machine code, memory use and the user's own flags.
#include <fmt/format.h>

#include <cstdlib>

#include "tests/cli/fixture.h"

namespace smelt {
namespace {

class Features : public Cli {
 protected:
  // Translates m.wat and compiles it as a user's build would, with no help from smelt's flags.
  [[nodiscard]] ProcessResult compile(const std::string& text, const Words& flags,
                                      const std::string& compiler = SMELT_C_COMPILER) const {
    write("m.wat", text);
    succeed({"translate", "m.wat", "-o", "m.c"});
    Words command = {compiler, "-I" SMELT_SOURCE_DIR "/rt/include", "-S", "m.c", "-o", "-"};
    command.insert(command.end(), flags.begin(), flags.end());
    return run(command);
  }
};

TEST_F(Features, AGuestWithTailCallsRelaxedSimdAndAtomics) {
  const char* zig = std::getenv("SMELT_ZIG");
  if (zig == nullptr) GTEST_SKIP() << "SMELT_ZIG is not set";
  const ProcessResult built =
      run({zig, "cc", "-target", "wasm32-freestanding", "-Wl,--no-entry", "-O2",
           "-mcpu=lime1+simd128+relaxed_simd+tail_call+atomics+bulk_memory",
           SMELT_SOURCE_DIR "/tests/features/modern.c", "-o", "modern.wasm"});
  ASSERT_TRUE(built.ok()) << built.err;
  const std::string ir = succeed({"translate", "--emit-ir", "modern.wasm"});
  for (const char* feature : {"return_call", "relaxed_madd", "relaxed_dot", "atomic.cmpxchg"}) {
    EXPECT_THAT(ir, HasSubstr(feature));
  }
  EXPECT_EQ(succeed({"run", "--invoke", "tail_calls", "modern.wasm"}), "15000000\n");
  EXPECT_EQ(succeed({"run", "--invoke", "relaxed_simd", "modern.wasm"}), "-28\n");
  EXPECT_EQ(succeed({"run", "--invoke", "atomics", "modern.wasm"}), "1099511632826\n");
}

TEST_F(Features, ALoopThatThrowsDoesNotLeak) {
  // Ten million exceptions would take a gigabyte.
  write("m.wat", R"((tag $e (param i64 v128)) (global $last (mut exnref) (ref.null exn))
      (func (export "run") (param $n i32) (result i32)
        (loop
          (global.set $last (block (result exnref)
            (try_table (catch_all_ref 0) (throw $e (i64.const 1) (v128.const i64x2 2 3))) unreachable))
          (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
        (i32.const 1)))");
  succeed({"build", "m.wat", "-o", "m"});
  const ProcessResult result = shell("ulimit -v 200000; SMELT_OPTIONS='--invoke run' ./m 10000000");
  EXPECT_EQ(result.out, "1\n") << result.err;
}

TEST_F(Features, ExceptionsCountAgainstTheMemoryLimit) {
  write("m.wat", R"((tag $e (param exnref)) (func (export "_start") (local $chain exnref)
      (loop
        (local.set $chain (block (result exnref) (try_table (catch_all_ref 0) (throw $e (local.get $chain))) unreachable))
        (br 0))))");
  succeed({"build", "--max-memory", "1MiB", "m.wat", "-o", "m"});
  const ProcessResult result = run({"./m"});
  EXPECT_THAT(result.err, HasSubstr("out of memory"));
  EXPECT_LT(result.peak_memory, 100U << 20);
}

TEST_F(Features, ExplicitBoundsNeedNoReservation) {
  write("m.wat", R"((memory 1) (func (export "run") (param i32) (result i32)
      (drop (memory.grow (i32.const 99))) (i32.load (local.get 0))))");
  succeed({"build", "--bounds=explicit", "m.wat", "-o", "m"});
  const std::string limited = "ulimit -v 200000; SMELT_OPTIONS='--invoke run' ./m ";
  EXPECT_EQ(shell(limited + "6553596").out, "0\n");
  EXPECT_THAT(shell(limited + "6553597").err, HasSubstr("out of bounds memory access"));
}

TEST_F(Features, RunChoosesExplicitBoundsWhereGuardPagesDoNotFit) {
  EXPECT_EQ(shell("ulimit -v 4000000; \"$SMELT\" run hello.wat").out, kGreeting);
  EXPECT_THAT(shell("ulimit -v 4000000; \"$SMELT\" run --bounds=guard hello.wat").err,
              HasSubstr("cannot reserve"));
}

TEST_F(Features, AVeryLargeFrameExhaustsTheStack) {
  constexpr int kValues = 20000;  // 320 KB, more than the runtime's reserve
  std::string text = R"((memory 8) (func $f (export "_start") (local v128))";
  for (int i = 0; i < kValues; ++i)
    text += " (v128.load (i32.const " + std::to_string(16 * i) + "))";
  text += " (call $f)";
  for (int i = 1; i < kValues; ++i) text += " v128.xor";
  write("m.wat", text + " (local.set 0) (v128.store (i32.const 0) (local.get 0)))");
  const ProcessResult result = smelt({"run", "-O0", "m.wat"});
  EXPECT_THAT(result.err, HasSubstr("call stack exhausted"));
}

TEST_F(Features, TheExampleHostBuildsAsDocumented) {
  succeed({"translate", SMELT_SOURCE_DIR "/examples/minimal/calc.wat", "-o", "calc.c"});
  const ProcessResult result =
      shell("root='" SMELT_SOURCE_DIR "'; '" SMELT_C_COMPILER
            "' -I. -I\"$root/rt/include\" \"$root/examples/minimal/host.c\" calc.c "
            "'" SMELT_BINARY_DIR "'/share/smelt/rt/*.c -pthread -lm -o host && ./host");
  EXPECT_EQ(result.out, "3\n") << result.err;
}

TEST_F(Features, WideArithmeticWithoutInt128) {
  write("m.wat", R"((func (export "f") (param i64 i64) (result i64 i64)
      (i64.sub128 (i64.add128 (i64.mul_wide_s (local.get 0) (local.get 1)) (i64.mul_wide_u (local.get 0) (local.get 1)))
                  (i64.const -1) (i64.const 5))))");
  // Modulo 2^128, -21 + (2^64 - 3) * 7 - (6 * 2^64 - 1) is 2^64 - 41.
  EXPECT_EQ(
      succeed({"run", "--cflags=-DSMELT_PORTABLE_INT128", "--invoke", "f", "m.wat", "-3", "7"}),
      "-41\n0\n");
}

TEST_F(Features, FastMathDoesNotCompile) {
  EXPECT_THAT(compile("(module)", {"-ffast-math"}).err, HasSubstr("exact IEEE 754"));
}

TEST_F(Features, TheCIsFreeOfWarnings) {
  for (const char* script : {"tail_calls", "exceptions"}) {
    const std::string text =
        read_file(fs::path(SMELT_SOURCE_DIR "/tests/features") / (std::string(script) + ".wast"));
    const std::size_t begin = text.rfind("(module");
    const ProcessResult result = compile(text.substr(begin, text.find("(assert", begin) - begin),
                                         {"-std=c11", "-O2", "-Wall", "-Wextra", "-Werror"});
    EXPECT_TRUE(result.ok()) << result.err;
  }
}

#ifdef __x86_64__

constexpr const char* kMultiplyAdd = R"((func (export "f") (param f64 f64 f64) (result f64)
    (f64.add (f64.mul (local.get 0) (local.get 1)) (local.get 2))))";

TEST_F(Features, MultiplyAndAddAreNotFusedUnderTheUsersFlags) {
  for (const char* contraction : {"-ffp-contract=on", "-ffp-contract=fast"}) {
    const std::string code = compile(kMultiplyAdd, {"-O3", "-march=haswell", contraction}).out;
    EXPECT_THAT(code, HasSubstr("vaddsd")) << contraction;
    EXPECT_THAT(code, Not(HasSubstr("vfmadd"))) << contraction;
  }
}

TEST_F(Features, NoSelectBecomesABranch) {
  std::string text = "(memory 1)";
  for (const std::string type : {"i32", "i64", "f32", "f64", "v128", "externref"}) {
    text += fmt::format(R"((func (export "{0}") (param {0} {0} i32) (result {0})
        (select (result {0}) (local.get 0) (local.get 1) (local.get 2))))",
                        type);
  }
  for (const char* type : {"f32", "f64"}) {
    for (const char* test : {"lt", "eq", "ne"}) {
      text += fmt::format(R"((func (export "{0}.{1}") (param {0} {0} {0}) (result {0})
          (select ({0}.div (local.get 0) (local.get 1)) ({0}.const 7) ({0}.{1} (local.get 1) (local.get 2)))))",
                          type, test);
    }
  }
  for (const char* compiler : {SMELT_C_COMPILER, "gcc"}) {
    for (const char* level : {"-march=x86-64", "-march=x86-64-v3", "-march=x86-64-v4"}) {
      const ProcessResult result =
          compile(text, {"-O3", level, "-Dstatic=__attribute__((used)) static"}, compiler);
      ASSERT_TRUE(result.ok()) << result.err;
      int functions = 0;
      for (std::size_t at = 0; (at = result.out.find("\nfn", at + 1)) != std::string::npos;) {
        const std::string code = result.out.substr(at, result.out.find(".cfi_endproc", at) - at);
        EXPECT_THAT(code, Not(testing::ContainsRegex("\tj[a-z]+\t"))) << compiler << level;
        ++functions;
      }
      EXPECT_EQ(functions, 12) << compiler << level;
    }
  }
}

TEST_F(Features, ALoadThatMayFaultCanStillBeAnOperand) {
  const std::string code = compile(R"((memory 1) (func (export "f") (param i32 i32 i32)
      (i32.store (local.get 2) (i32.xor (i32.load (local.get 0)) (local.get 1)))))",
                                   {"-O3", "-march=x86-64-v4"})
                               .out;
  EXPECT_THAT(code, testing::ContainsRegex("xorl\t\\("));
}

TEST_F(Features, AScalarLoopComesOutAsAvx2) {
  const std::string code = compile(R"((memory 1) (func (export "f") (param $p i32) (param $end i32)
      (loop (i32.store (local.get $p) (i32.mul (i32.load (local.get $p)) (i32.const 1000003)))
        (br_if 0 (i32.ne (local.tee $p (i32.add (local.get $p) (i32.const 4))) (local.get $end))))))",
                                   {"-O3", "-march=haswell"})
                               .out;
  EXPECT_THAT(code, testing::ContainsRegex("vpmulld[^\n]*%ymm"));
}

TEST_F(Features, SimdIdiomsAreSingleInstructions) {
  const std::string head = R"((func (export "f") (param v128 v128) (result v128) )";
  for (const auto& [code, instruction] :
       {std::pair{
            "(i8x16.shuffle 3 2 1 0 7 6 5 4 11 10 9 8 15 14 13 12 (local.get 0) (local.get 0))",
            "vpshufb"},
        {"(v128.or (i32x4.shl (local.get 0) (i32.const 8)) (i32x4.shr_u (local.get 0) (i32.const "
         "24)))",
         "vpshufb"},
        {"(i64x2.extmul_low_i32x4_u (local.get 0) (local.get 1))", "vpmuludq"},
        {"(i32x4.min_u (local.get 0) (local.get 1))", "vpminud"},
        {"(f32x4.pmin (local.get 0) (local.get 1))", "vminps"},
        {"(f32x4.floor (local.get 0))", "vroundps"}}) {
    const std::string assembly = compile(head + code + ")", {"-O3", "-march=haswell"}).out;
    EXPECT_THAT(assembly, HasSubstr(instruction)) << code;
    EXPECT_THAT(assembly, Not(HasSubstr("vpextr"))) << code;
  }
}

#endif

}  // namespace
}  // namespace smelt
