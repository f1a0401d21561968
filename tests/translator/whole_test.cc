// Which loads that may fault are written with an `asm`.
#include "tests/translator/translate.h"

namespace smelt {
namespace {

// "load" if the one load has its own, "sum" if a sum around it has, and "" if neither.
std::string asm_in(const std::string& code) {
  const Optimized optimized(
      "(memory 1) (func (export \"f\") (param $p i32) (param $q i32) (param $y i32) (result i32) "
      "(local $x i32) " +
      replaced(code, "LOAD", "(local.tee $x (i32.load (local.get $p)))") + ")");
  const std::string c = emit_c(optimized.module, {}).units[0];
  return std::string(occurrences(c, "U32(") > 0 ? "load" : "") +
         (occurrences(c, "u32_whole(") > 0 ? "sum" : "");
}

TEST(Whole, ALoadNeedsAnAsmUnlessSomethingElseNeedsAllOfIt) {
  EXPECT_EQ(asm_in("LOAD"), "load");
  EXPECT_EQ(asm_in("(i32.add LOAD (local.get $y))"), "sum");
  EXPECT_EQ(asm_in("(i32.and LOAD (local.get $y))"), "load");
  EXPECT_EQ(asm_in("(i32.store (local.get $q) LOAD) (local.get $x)"), "");
  EXPECT_EQ(asm_in("(i32.store8 (local.get $q) LOAD) (local.get $x)"), "load");
  EXPECT_EQ(asm_in("(i32.store8 LOAD (local.get $y)) (local.get $x)"), "");
  EXPECT_EQ(asm_in("(i32.store (local.get $q) (i32.xor LOAD (local.get $y))) (local.get $x)"), "");
}

TEST(Whole, AUseThatMayNotHappenDoesNotCount) {
  EXPECT_EQ(
      asm_in("(drop LOAD) (if (local.get $y) (then (i32.store (local.get $q) (local.get $x))))"
             "(local.get $x)"),
      "load");
  EXPECT_EQ(asm_in("(drop LOAD) (drop (i32.div_u (local.get $q) (local.get $y)))"
                   "(i32.store (local.get $q) (local.get $x)) (local.get $x)"),
            "load");
}

TEST(Whole, NorDoesOneThatCanCancelOut) {
  for (const std::string stored :
       {"(i32.sub LOAD (local.get $x))",
        "(i32.sub (i32.add LOAD (local.get $y)) (i32.and (local.get $x) (local.get $q)))"}) {
    EXPECT_EQ(asm_in("(i32.store (local.get $q) " + stored + ") (local.get $x)"), "load") << stored;
  }
}

}  // namespace
}  // namespace smelt
