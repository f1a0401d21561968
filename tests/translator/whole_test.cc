// Which loads that may fault are written with an `asm`.
#include "tests/translator/translate.h"

namespace smelt {
namespace {

bool needs_asm(const std::string& code) {
  const Optimized optimized(
      "(memory 1) (func (export \"f\") (param $p i32) (param $q i32) (param $y i32) (result i32) "
      "(local $x i32) " +
      replaced(code, "LOAD", "(local.tee $x (i32.load (local.get $p)))") + ")");
  return occurrences(emit_c(optimized.module, {}).units[0], "U32(") > 0;
}

TEST(Whole, ALoadNeedsAnAsmUnlessSomethingElseNeedsAllOfIt) {
  EXPECT_TRUE(needs_asm("LOAD"));
  EXPECT_TRUE(needs_asm("(i32.add LOAD (local.get $y))"));
  EXPECT_TRUE(needs_asm("(i32.and LOAD (local.get $y))"));
  EXPECT_FALSE(needs_asm("(i32.store (local.get $q) LOAD) (local.get $x)"));
  EXPECT_TRUE(needs_asm("(i32.store8 (local.get $q) LOAD) (local.get $x)"));
  EXPECT_FALSE(needs_asm("(i32.store8 LOAD (local.get $y)) (local.get $x)"));
  EXPECT_FALSE(
      needs_asm("(i32.store (local.get $q) (i32.xor LOAD (local.get $y))) (local.get $x)"));
}

TEST(Whole, AUseThatMayNotHappenDoesNotCount) {
  EXPECT_TRUE(
      needs_asm("(drop LOAD) (if (local.get $y) (then (i32.store (local.get $q) (local.get $x))))"
                "(local.get $x)"));
  EXPECT_TRUE(
      needs_asm("(drop LOAD) (drop (i32.div_u (local.get $q) (local.get $y)))"
                "(i32.store (local.get $q) (local.get $x)) (local.get $x)"));
}

TEST(Whole, NorDoesOneThatCanCancelOut) {
  for (const std::string stored :
       {"(i32.sub LOAD (local.get $x))",
        "(i32.store (i32.const 0) (i32.mul LOAD (local.get $y)))"
        "(i32.sub (local.get $x) (i32.load8_u (i32.const 1)))",
        "(i32.sub (i32.add LOAD (local.get $y)) (i32.and (local.get $x) (local.get $q)))"}) {
    EXPECT_TRUE(needs_asm("(i32.store (local.get $q) " + stored + ") (local.get $x)")) << stored;
  }
}

}  // namespace
}  // namespace smelt
