// The C that comes out.
#include "tests/translator/translate.h"

namespace smelt {
namespace {

TEST(Emit, FunctionsKeepTheirNamesAndReadAsExpressions) {
  const Translation translation = emit_c(Optimized(R"((memory 1)
      (func $sum.of (export "f") (param i32 i32) (result i32)
        (i32.add (i32.load offset=4 (local.get 0)) (i32.shl (local.get 1) (i32.const 34)))))")
                                             .module,
                                         {});
  EXPECT_THAT(translation.units.at(0),
              HasSubstr("u32 fn_sum_of(wasm_instance* self, u8* mem, u32 l0, u32 l1) {\n"
                        "  return U32(l0 + 4) + (l1 << 2);\n}"));
}

TEST(Emit, OnlyALoopThatStirsManyIntegersKeepsThemScalar) {
  const auto kept = [](int count) {
    std::string locals;
    std::string round;
    for (int k = 0; k < count; ++k) {
      locals += " i32";
      round += "(local.set " + std::to_string(k) + " (i32.rotl (local.get " + std::to_string(k) +
               ") (local.get " + std::to_string((k + 1) % count) + ")))";
    }
    const Optimized optimized("(func (export \"f\") (param" + locals + ") (loop " + round +
                              " (br_if 0 (local.get 0))))");
    return occurrences(emit_c(optimized.module, {}).units.at(0), "SMELT_SCALAR");
  };
  EXPECT_EQ(kept(8), 8);
  EXPECT_EQ(kept(3), 0);
}

TEST(Emit, NamesStayData) {
  const Translation translation = emit_c(Optimized(R"((import "*/" "\"\\\0a#error" (func))
      (func (export "*/ ??/\0a#error")))")
                                             .module,
                                         {.header_file = "m.h"});
  for (const std::string& text : {translation.header, translation.units.at(0)}) {
    EXPECT_THAT(text, Not(HasSubstr("\n#error")));
    EXPECT_THAT(text, Not(HasSubstr("*/")));
    EXPECT_THAT(text, Not(HasSubstr("??")));
  }
}

TEST(Emit, PrefixesAreIdentifiersOfTheirOwn) {
  EXPECT_EQ(c_prefix("my calc-2.0"), "my_calc_2_0");
  EXPECT_EQ(c_prefix("7zip"), "wasm_7zip");
  EXPECT_EQ(c_prefix("timer"), "wasm_timer");
  EXPECT_EQ(c_prefix("smelt"), "wasm_smelt");
  EXPECT_EQ(c_prefix("\xc3\xa9"), "wasm");
}

TEST(Emit, OnlyModulesThatNeedSimdeIncludeIt) {
  const std::string text = R"((func (export "f") (param v128) (result v128) (OP (local.get 0))))";
  const auto c_for = [&](const char* op) {
    return emit_c(Optimized(replaced(text, "OP", op)).module, {}).units.at(0);
  };
  EXPECT_THAT(c_for("i32x4.neg"), Not(HasSubstr("simde")));
  EXPECT_THAT(c_for("i8x16.popcnt"), HasSubstr("<smelt/simde.h>"));
}

TEST(Emit, ManyDataSegmentsAreATableAndOneCall) {
  std::string text = "(memory 1)";
  for (int i = 0; i < 1000; ++i) text += "(data (i32.const " + std::to_string(i) + ") \"x\")";
  const Translation translation = emit_c(Optimized(text).module, {.data_file = "d.bin"});
  EXPECT_EQ(translation.data, std::string(1000, 'x'));
  EXPECT_EQ(occurrences(translation.units.at(0), "smelt_memory_load"), 1);
}

std::vector<std::string> units_of(int changed) {
  std::string text = R"((func $small (param i32) (result i32) (call $smaller (local.get 0)))
      (func $smaller (param i32) (result i32) (i32.clz (local.get 0))))";
  for (int i = 0; i < 64; ++i) {
    text += "(func (export \"f" + std::to_string(i) + "\") (param i32) (result i32) local.get 0";
    for (int k = 0; k < (i == changed ? 31 : 30); ++k) text += " call $small local.get 0 i32.mul";
    text += ")";
  }
  return emit_c(Optimized(text).module, {.unit_size = 600}).units;
}

TEST(Emit, AChangedFunctionChangesOneUnitAndSmallCalleesAreInEach) {
  const std::vector<std::string> before = units_of(-1);
  const std::vector<std::string> after = units_of(40);
  ASSERT_GT(before.size(), 8U);
  ASSERT_EQ(before.size(), after.size());
  int changed = 0;
  for (std::size_t i = 1; i < before.size(); ++i) {
    changed += before[i] == after[i] ? 0 : 1;
    EXPECT_THAT(before[i], HasSubstr("i32_clz"));
  }
  EXPECT_EQ(changed, 1);
  EXPECT_EQ(before[0], after[0]);
}

}  // namespace
}  // namespace smelt
