// Places the polls of an interruptible module, so that only bounded work lies between two.
//
// Code runs for long by branching back or by calling: even without recursion, a chain of functions
// that each call the next twice takes exponential time. So there is a poll before each branch back,
// and at the start of each function that calls or is long. A bulk operation, or a loop that the
// `loops` pass has checked, goes through a memory or table once. It has a poll in front and none
// inside, and so can still be vectorised.
//
// A poll changes nothing unless it traps. This comes after `dispatch`, whose short cuts branch back
// to labels that are not loops.
#include <algorithm>

#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

constexpr Index kLongestWithoutPoll = 1000;

bool begins_a_pass(const Inst& inst) {
  return (inst.op == Op::Loop && inst.is_bounded != 0) || has(inst.op, kBulk);
}

}  // namespace

void check_interrupts(Module& module, Counts& counts) {
  if (!module.interruptible) return;
  for_bodies_down_to(Tier::Machine, module, [&](Index, Body& body) {
    Rewriter rewriter(body);
    const auto poll = [&] {
      rewriter.out.op(Op::CheckInterrupt);
      counts.add("polls");
    };
    const auto calls = [](const Inst& inst) { return has(inst.op, kCalls); };
    if (body.size() > kLongestWithoutPoll || std::ranges::any_of(body.code, calls)) poll();

    std::vector<bool> repeats(body.label_count);  // whether a branch from here to the label does
    for (Index i = 0; i < body.size(); ++i) {
      const Inst& inst = body[i];
      if (inst.op == Op::Label || (inst.op == Op::Loop && inst.is_bounded == 0))
        repeats[inst.label] = true;
      const bool goes_back =
          inst.op == Op::Br && inst.shortcut != 0
              ? repeats[inst.shortcut - 1]
              : std::ranges::any_of(body.targets(i), [&](Index label) { return repeats[label]; });
      rewriter.stand_in_for(i);
      if (goes_back || begins_a_pass(inst)) poll();
      rewriter.copy(i);
    }
    body = rewriter.finish();
  });
}

}  // namespace smelt::passes
