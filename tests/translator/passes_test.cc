// What each of the smaller passes does to the IR, and what it leaves alone. That the results are
// right is for the scripts and the differential tester to show.
#include "tests/translator/translate.h"

namespace smelt {
namespace {

TEST(Simplify, LocalsBecomeValues) {
  EXPECT_EQ(Optimized(R"((func (export "f") (param i32) (result i32) (local i32)
      (local.set 1 (i32.mul (local.get 0) (local.get 0)))
      (i32.add (i32.sub (local.get 1) (i32.const 0)) (local.get 1))))")
                .ir(),
            "  %0:i32 = get v0\n"
            "  %1:i32 = i32.mul %0 %0\n"
            "  %2:i32 = i32.add %1 %1\n"
            "  return %2\n");
}

TEST(Simplify, AnUnusedLoadStays) {
  EXPECT_THAT(
      Optimized(R"((memory 1) (func (export "f") (param i32) (drop (i32.load (local.get 0)))))")
          .ir(),
      HasSubstr("load32 checked"));
}

TEST(Origins, NewInstructionsTakeThoseOfWhatTheyStandFor) {
  const Optimized optimized(R"((memory 1) (func (export "f") (param i32 f32) (result f32)
      (memory.copy (local.get 0) (i32.add (i32.const 1) (i32.const 2)) (i32.const 8))
      (f32.sqrt (local.get 1))))");
  const std::string ir = ir::print(optimized.module.functions[0].body, {.origins = true});
  for (const char* line : {"const 3  ; @0x4\n", "load64 [^\n]*; @0x6\n", "store64 [^\n]*; @0x6\n",
                           "f32.sqrt [^\n]*; @0x8\n", "f32.quiet [^\n]*; @0x9\n"}) {
    EXPECT_THAT(ir, testing::ContainsRegex(line));
  }
}

TEST(Print, KnowsEveryFieldOfEveryOperation) {
  ir::Body body;
  body.vectors.emplace_back();
  body.branch_tables.push_back({0});
#define OP(name, ...) \
  if (ir::Op::name != ir::Op::EndLoop) body.add({.op = ir::Op::name});
#define NUMERIC(...)
#include "translator/ir/ops.def"
  EXPECT_THAT(ir::print(body), HasSubstr("table.copy t0 source=0\n"));
}

TEST(Pipeline, AnUnknownPassIsAnError) {
  EXPECT_THROW(Optimized("(module)", {.disabled_passes = {"order"}}), std::invalid_argument);
}

TEST(Live, UnreachableFunctionsAreLeftOut) {
  const Optimized optimized(R"((table funcref (elem $same_type $other_type))
      (func $same_type) (func $other_type (param i64)) (func $unused)
      (func (export "f") (param i32) (call_indirect (local.get 0))))");
  EXPECT_TRUE(optimized.module.functions[0].live);
  EXPECT_FALSE(optimized.module.functions[1].live);
  EXPECT_FALSE(optimized.module.functions[2].live);
}

constexpr const char* kTable = R"((func (export "f") (param i32) (call_indirect (local.get 0)))
    (func $only) (table $t 2 funcref) (elem (i32.const 1) $only) )";

TEST(Tables, TheOnlyCandidateIsCalledDirectlyAfterItsCheck) {
  const std::string ir = Optimized(kTable).ir();
  EXPECT_THAT(ir, HasSubstr("callee"));
  EXPECT_THAT(ir, HasSubstr("call f1"));
}

TEST(Tables, ATableThatCanChangeIsNotConstant) {
  for (const char* change : {R"((export "t" (table $t)))", "(elem (i32.const 2) $only)",
                             "(func (table.set (i32.const 0) (ref.null func)))"}) {
    EXPECT_THAT(Optimized(std::string(kTable) + change).ir(), HasSubstr("call_indirect")) << change;
  }
}

TEST(Bounds, OnlyWhatEndsWithinTheMinimumIsSafe) {
  const std::string text = R"((memory 1) (func (export "f") (param i32) (result i32)
      (i32.load offset=OFFSET (i32.shl (i32.and (local.get 0) (i32.const 255)) (i32.const 2)))))";
  EXPECT_THAT(Optimized(replaced(text, "OFFSET", "64512")).ir(), HasSubstr("load32 safe"));
  EXPECT_THAT(Optimized(replaced(text, "OFFSET", "64513")).ir(), HasSubstr("load32 checked"));
}

TEST(Bounds, AnEarlierAccessCoversLaterOnes) {
  const std::string text = R"((memory 1) (func (export "f") (param i32) (result i32)
      (i32.add (i32.load offset=8 (local.get 0)) (i32.load (i32.add (local.get 0) (i32.const DISTANCE))))))";
  EXPECT_THAT(Optimized(replaced(text, "DISTANCE", "7")).ir(), HasSubstr("load32 pinned m0+7"));
  EXPECT_THAT(Optimized(replaced(text, "DISTANCE", "9")).ir(), HasSubstr("load32 checked m0+9"));
  // With a memory of 4 GiB, this sum can be 2^32.
  EXPECT_THAT(Optimized(replaced(text, "DISTANCE", "12")).ir(), HasSubstr("load32 checked m0+0"));
}

TEST(Forward, AStoreReachesALoadUnlessSomethingMayOverwriteIt) {
  const std::string text =
      R"((memory 1) (func (export "f") (param $p i32) (param $q i32) (result i32)
      (i32.store (local.get $p) (i32.const 7)) (i32.store offset=OTHER (i32.const 8)) (i32.load (local.get $p))))";
  EXPECT_EQ(Optimized(replaced(text, "OTHER", "4 (local.get $p)")).count("loads forwarded"), 1U);
  EXPECT_EQ(Optimized(replaced(text, "OTHER", "3 (local.get $p)")).count("loads forwarded"), 0U);
  EXPECT_EQ(Optimized(replaced(text, "OTHER", "4 (local.get $q)")).count("loads forwarded"), 0U);
}

constexpr const char* kFramed = R"((memory 1) (global $sp (mut i32) (i32.const 1024))
    (func (export "f") (param i32) (result i32) (local $fp i32)
      (global.set $sp (local.tee $fp (i32.sub (global.get $sp) (i32.const 32))))
      (i32.store (i32.add (local.get $fp) (i32.const 4)) (local.get 0))
      (i32.store (i32.add (local.get $fp) (i32.const 8)) (local.get 0))
      (i32.store (i32.add (local.get $fp) (i32.const 12)) (local.get 0))
      (i32.store (i32.add (local.get $fp) (i32.const 16)) (local.get 0))
      (i32.store (i32.add (local.get $fp) (i32.const 20)) (local.get 0))
      (i32.load offset=8 (local.get $fp))
      (global.set $sp (i32.add (local.get $fp) (i32.const 32)))))";

TEST(Frames, ACheckedFrameNeedsNeitherBarriersNorTheStackPointerInMemory) {
  const Optimized optimized(kFramed);
  EXPECT_EQ(occurrences(optimized.ir(), "store32 safe"), 5);
  EXPECT_THAT(optimized.ir(), Not(HasSubstr("load")));
  EXPECT_THAT(optimized.ir(), Not(HasSubstr("global.set")));
  EXPECT_EQ(occurrences(ir::print(optimized.module.functions.back().body), "store32 checked"), 5);
}

TEST(Frames, CanBeTurnedOff) {
  EXPECT_EQ(
      occurrences(Optimized(kFramed, {.disabled_passes = {"frames"}}).ir(), "store32 checked"), 5);
}

TEST(Frames, APointerThatMayBeASentinelIsNotChecked) {
  const auto checked_on_entry = [](const std::string& test) {
    std::string text = "(memory 1) (func (export \"f\") (param i32) " + test;
    for (int k = 1; k <= 8; ++k) {
      text += "(i32.store8 (i32.add (local.get 0) (i32.const " + std::to_string(k) +
              ")) (i32.const 0))";
    }
    return Optimized(text + ")").count("accesses checked on entry");
  };
  EXPECT_EQ(checked_on_entry(""), 8);
  EXPECT_EQ(checked_on_entry("(br_if 0 (i32.eq (local.get 0) (i32.const -1)))"), 0);
}

TEST(Bulk, AShortCopyStoresItsLastPieceFirstAndIsNoWiderThanTheModule) {
  const std::string copy = R"((memory 1) (func (export "f") (param i32 i32)
      (memory.copy (local.get 0) (local.get 1) (i32.const 24))))";
  EXPECT_THAT(Optimized(copy).ir(),
              testing::ContainsRegex("load64 pinned m0.8 %1\n  store64 checked m0.16 "));
  EXPECT_THAT(Optimized(copy + "(func (drop (v128.const i64x2 0 0)))").ir(),
              testing::ContainsRegex("load128 pinned m0.0 %1\n  store64 checked m0.16 "));
}

TEST(Order, PlainStoresAreFencedFromAccessesThatMayFault) {
  const std::string ir = Optimized(R"((memory 1) (func (export "f") (param i32) (result i32)
      (i32.store (i32.const 0) (local.get 0)) (i32.store (i32.const 4) (local.get 0))
      (i32.store (i32.const 8) (local.get 0)) (i32.store (i32.const 12) (local.get 0))
      (i32.load (local.get 0))))")
                             .ir();
  EXPECT_THAT(ir, testing::ContainsRegex(
                      "fence\n  store32 safe.*store32 safe[^\n]*\n  fence\n[^\n]*load32 checked"));
}

TEST(QuietNans, AChainOfArithmeticPaysOnceAndAnAccumulatorNotInItsLoop) {
  const std::string ir =
      Optimized(R"((func (export "f") (param $x f64) (param $n i32) (result f64) (local $sum f64)
      (loop (local.set $sum (f64.add (local.get $sum) (f64.mul (local.get $x) (local.get $x))))
        (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
      (local.get $sum)))")
          .ir();
  EXPECT_EQ(occurrences(ir, "f64.quiet"), 1);
  EXPECT_GT(ir.find("f64.quiet"), ir.find("end_loop"));
}

TEST(Stack, OnlyFunctionsThatCanRecurseCheck) {
  EXPECT_THAT(Optimized(R"((func (export "f") (call 1)) (func))").ir(),
              Not(HasSubstr("check_stack")));
  EXPECT_THAT(Optimized(R"((func (export "f") (call 0)))").ir(), HasSubstr("check_stack"));
}

TEST(Exceptions, CallsThatCannotThrowAreNotChecked) {
  const Optimized optimized(
      R"((tag $e) (func (export "f") (call $quiet) (call $loud)) (func $quiet) (func $loud (throw $e)))");
  EXPECT_EQ(occurrences(optimized.ir(), "thrown"), 1);
}

TEST(Dispatch, AConstantSelectorGoesStraightToItsCase) {
  const Optimized optimized(R"((func (export "f") (param $pc i32) (result i32)
      (loop $again
        (block $one (block $zero (br_table $zero $one (local.get $pc)))
          (local.set $pc (i32.const 1)) (br $again)))
      (local.get $pc)))");
  EXPECT_THAT(optimized.ir(), HasSubstr("br L0 to L2"));
}

TEST(Giants, OneThatMakesTailCallsIsLeftUnoptimisedWithANote) {
  const Optimized optimized(
      R"((func $big (export "f") (param i32) (return_call $big (i32.eqz (local.get 0)))))",
      {.part_size = 2});
  const Translation translation = emit_c(optimized.module, {});
  EXPECT_THAT(translation.units[0], HasSubstr("SMELT_UNOPTIMIZED void fn_big"));
  EXPECT_THAT(translation.notes, testing::Contains(HasSubstr("\"big\" is not optimised")));
}

}  // namespace
}  // namespace smelt
