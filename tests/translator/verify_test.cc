// The verifier accepts what the passes leave, and refuses it after one small change for the worse.
#include <functional>

#include "tests/translator/translate.h"
#include "translator/analysis/verify.h"

namespace smelt {
namespace {

using namespace ir;

// The first function of a module, after all the passes.
class Code {
 public:
  explicit Code(const std::string& text, const OptimizeOptions& options = {})
      : module(Optimized(text, options).module) {}

  Body& body() { return module.functions[0].body; }

  Index find(const std::function<bool(const Inst&)>& matches, int skip = 0) {
    for (Index i = 0; i < body().size(); ++i) {
      if (matches(body()[i]) && skip-- == 0) return i;
    }
    throw std::runtime_error("no such instruction in\n" + print(body(), {.reasons = true}));
  }
  Inst& op(Op op, int skip = 0) {
    return body()[find([&](const Inst& inst) { return inst.op == op; }, skip)];
  }
  Inst& marked(Reason reason, int skip = 0) {
    const auto is_it = [&](const Inst& inst) {
      return has(inst.op, kAccesses) && inst.access != Access::Checked && inst.reason == reason;
    };
    return body()[find(is_it, skip)];
  }
  Inst& operand(const Inst& inst, Index k) {
    return body()[body().operands[inst.first_operand + k]];
  }
  Inst& constant(Type type, std::uint64_t bits, int skip = 0) {
    const auto is_it = [&](const Inst& inst) {
      return inst.op == Op::Const && inst.type == type && inst.bits == bits;
    };
    return body()[find(is_it, skip)];
  }

  Module module;
};

// What the verifier says after a change.
std::string verdict(Code code, const std::function<void(Code&)>& change) {
  change(code);
  try {
    analysis::verify(code.module, 0);
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "accepted";
}

#define EXPECT_UNPROVED(code, change) \
  EXPECT_THAT(verdict(code, [](Code& c) { change; }), HasSubstr("its reason does not hold"))

TEST(Verify, NoReasonHoldsForAnArbitraryAddress) {
  const Code code(R"((memory 1) (func (export "f") (param i32) (drop (i32.load (local.get 0)))))");
  for (const Access access : {Access::Safe, Access::Covered, Access::Pinned}) {
    for (const Reason reason :
         {Reason::Minimum, Reason::Earlier, Reason::Tested, Reason::LoopGuard}) {
      EXPECT_THAT(verdict(code, [&](Code& c) { c.op(Op::Load).mark(access, reason); }),
                  HasSubstr("its reason does not hold"));
    }
  }
}

TEST(Verify, BelowTheMinimum) {
  const Code masked(R"((memory 1) (func (export "f") (param i32) (result i32)
      (i32.load offset=65277 (i32.and (local.get 0) (i32.const 255)))))");
  EXPECT_UNPROVED(masked, ++c.marked(Reason::Minimum).offset);
  EXPECT_UNPROVED(masked, ++c.constant(Type::I32, 255).bits);
  EXPECT_UNPROVED(masked, c.module.memories[0].limits.minimum = 0);

  const Code tested(R"((memory 1) (func (export "f") (param i32) (result i32)
      (if (i32.ge_u (local.get 0) (i32.const 65533)) (then unreachable)) (i32.load (local.get 0))))");
  EXPECT_UNPROVED(tested, ++c.marked(Reason::Minimum).offset);
  EXPECT_UNPROVED(tested, c.op(Op::I32GeU).op = Op::I32GtU);
  EXPECT_UNPROVED(tested, c.op(Op::I32GeU).op = Op::I32GeS);
}

TEST(Verify, CoveredByAnEarlierAccess) {
  const Code code(R"((memory 1) (memory 1) (func (export "f") (param i32) (result i32)
      (if (local.get 0) (then (i32.store offset=64 (local.get 0) (i32.const 0))))
      (i32.store offset=8 (local.get 0) (i32.const 0))
      (i32.load offset=7 (local.get 0))))");
  EXPECT_UNPROVED(code, c.marked(Reason::Earlier).offset += 2);
  EXPECT_UNPROVED(code, c.marked(Reason::Earlier).memory = 1);
  EXPECT_UNPROVED(code, c.marked(Reason::Earlier).reason = Reason::Tested);
  // The store that reaches further is not on every path.
  EXPECT_UNPROVED(code, c.op(Op::Store, 1).mark(Access::Pinned, Reason::Earlier));
}

constexpr const char* kFrame = R"((memory 1) (memory 1) (global $sp (mut i32) (i32.const 1024))
    (func (export "f") (param i32) (result i32) (local $fp i32)
      (local.set $fp (i32.sub (global.get $sp) (i32.const 32)))
      (i32.store (i32.add (local.get $fp) (i32.const 24)) (local.get 0))
      (i32.store (i32.add (local.get $fp) (i32.const 20)) (local.get 0))
      (i32.store (i32.add (local.get $fp) (i32.const 16)) (local.get 0))
      (i32.store (i32.add (local.get $fp) (i32.const 12)) (local.get 0))
      (i32.store (i32.add (local.get $fp) (i32.const 8)) (local.get 0))
      (i32.store (local.get $fp) (local.get $fp))
      (i32.const 0)))";

TEST(Verify, CheckedOnEntry) {
  const Code code(kFrame);
  EXPECT_UNPROVED(code, ++c.marked(Reason::Tested).offset);
  EXPECT_UNPROVED(code, --c.constant(Type::I64, 28).bits);
  EXPECT_UNPROVED(code, c.op(Op::MemoryBytes).memory = 1);
  EXPECT_UNPROVED(code, c.op(Op::I64GtU).op = Op::I64LtU);
  EXPECT_UNPROVED(code, c.op(Op::I64ExtendI32U).op = Op::I64ExtendI32S);
}

TEST(Verify, ForwardingKeepsAnAccessThatAnotherRestsOn) {
  Code code(
      R"((memory 1) (func (export "f") (param i32) (result i32) (local $p i32) (local $unused i32)
      (i32.store (i32.const 0) (i32.const 16))
      (local.set $p (i32.load (i32.const 0)))
      (local.set $unused (i32.load offset=8 (i32.const 16)))
      (drop (i32.add (local.get $unused) (i32.load offset=8 (local.get $p))))
      (i32.load (local.get $p))))");
  EXPECT_EQ(code.marked(Reason::Earlier).offset, 0U);
}

std::string counted_loop(const std::string& body, int step) {
  return R"((memory 1) (func (export "f") (param $p i32) (param $n i32) (loop $again )" + body +
         "(br_if $again (i32.ne (local.get $n) (local.tee $p (i32.add (local.get $p) (i32.const " +
         std::to_string(step) + ")))))))";
}

constexpr const char* kStore = "(i32.store (local.get $p) (i32.const 7))";

TEST(Verify, TheGuardOfALoop) {
  const std::string twice = std::string(kStore) + replaced(kStore, "store", "store offset=4");
  for (const Code& code : {Code(counted_loop(kStore, 4)), Code(counted_loop(kStore, -4)),
                           Code(counted_loop(twice, 8), {.interruptible = true})}) {
    EXPECT_UNPROVED(code, ++c.marked(Reason::LoopGuard).offset);
    // The end that is compared with the memory's size, and the limit on the count.
    EXPECT_UNPROVED(code, --c.operand(c.operand(c.op(Op::I64LeU, 1), 0), 1).bits);
    EXPECT_UNPROVED(code, c.operand(c.op(Op::I64LeU), 1).bits = UINT64_MAX / 2);
    // The stride of the address, which is the right operand of `base + k * stride`.
    EXPECT_UNPROVED(
        code, c.operand(c.operand(c.operand(c.marked(Reason::LoopGuard), 0), 1), 1).bits *= 2);
    // The counter's first value, its step, and its test.
    EXPECT_UNPROVED(code, c.operand(c.op(Op::Set), 0).bits = 5);
    EXPECT_UNPROVED(code, {
      const Index counter = c.op(Op::Set).variable;
      const auto sets_it = [&](const Inst& i) { return i.op == Op::Set && i.variable == counter; };
      c.operand(c.operand(c.body()[c.find(sets_it, 1)], 0), 1).bits = 2;
    });
    EXPECT_UNPROVED(code, c.op(Op::I64Ne).op = Op::I64Eq);
  }
  EXPECT_UNPROVED(Code(counted_loop(kStore, -4)), c.op(Op::I64GeS).op = Op::I64GeU);
}

TEST(Verify, ALoadThatIsLiftedOutOfALoop) {
  const Code code(counted_loop(
      "(i32.store (i32.add (i32.load (local.get $n)) (local.get $p)) (i32.const 7))", 4));
  EXPECT_UNPROVED(code, ++c.marked(Reason::Tested).offset);
}

TEST(Verify, AnAccessAfterTheLatchFollowsItsCoverIntoTheFastLoop) {
  Code code(R"((memory 1) (func (export "f") (param $p i32) (param $n i32) (local $old i32)
      (loop $again (i32.store (local.tee $old (local.get $p)) (i32.const 7))
        (br_if $again (i32.ne (local.get $n) (local.tee $p (i32.add (local.get $p) (i32.const 4)))))
        (i32.store8 offset=3 (local.get $old) (i32.const 9)))))");
  EXPECT_EQ(code.marked(Reason::LoopGuard, 1).size, 1);
}

TEST(Verify, ALostOrigin) {
  const Code code(R"((func (export "f") (param i32) (result i32) (i32.clz (local.get 0))))");
  EXPECT_THAT(verdict(code, [](Code& c) { c.op(Op::I32Clz).origin = 0; }), HasSubstr("origin"));
}

}  // namespace
}  // namespace smelt
