// Keeps the C compiler from moving a store across an access that may fault.
//
// A Checked access is volatile, so it keeps its order with the other volatile ones. The compiler
// does not know that it can fault, though, and would happily move a plain store past it or drop one
// that is overwritten later. A trap would then find the wrong contents in memory. So each store
// that cannot fault is either Pinned, which is volatile too, or plain with a Fence between it and
// every Checked access before or after it. A call may be inlined, so it counts as such an access,
// and so do the function's entry and exit.
//
// A plain load is free to move, unless it is only Covered: lifted above the access that covers it,
// it could fault too early. It is plain only where a Fence has come since the last Checked access.
//
// Fences hide earlier stores from the compiler and pins stop vectorisation, so stores are plain
// where there is something to gain: in loops that cannot fault, and in runs of several.
//
// A store to an object is always plain. A module with objects seldom touches its memory, so there
// each Checked access gets a Fence on both sides.
#include <algorithm>

#include "translator/analysis/loop_forest.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr int kShortestPlainRun = 4;

bool is_store(const Inst& inst) { return inst.op == Op::Store || inst.op == Op::GlobalSet; }

// Explicit traps are calls that the compiler understands, and need nothing from this pass.
bool may_fault(const Inst& inst) {
  return has(inst.op, kCalls) || has(inst.op, kAtomic) ||
         (has(inst.op, kAccesses) && inst.access == Access::Checked);
}

// What may have happened since the last Fence.
struct State {
  bool fault = false;
  bool plain_store = false;

  State& operator|=(State other) {
    fault |= other.fault;
    plain_store |= other.plain_store;
    return *this;
  }
};

class Orderer {
 public:
  explicit Orderer(const Body& body)
      : body_(body),
        loops_(body),
        rewriter_(body),
        at_label_(body.label_count),
        is_loop_(body.label_count) {
    faults_before_.push_back(0);
    for (const Inst& inst : body.code)
      faults_before_.push_back(faults_before_.back() + (may_fault(inst) ? 1 : 0));
  }

  Body run(Counts& counts) {
    const std::vector<bool> plain = choose_plain_stores();
    state_.fault = true;
    for (Index i = 0; i < body_.size(); ++i) {
      Inst inst = body_[i];
      rewriter_.stand_in_for(i);
      if (has(inst.op, kControl)) control(i);
      if (may_fault(inst)) {
        fence_if(state_.plain_store);
        state_.fault = true;
      } else if (is_store(inst)) {
        inst.access = plain[i] ? Access::Safe : Access::Pinned;
        fence_if(plain[i] && state_.fault);
        state_.plain_store |= plain[i];
        counts.add(plain[i] ? "stores left plain" : "stores pinned");
      } else if (inst.op == Op::Load && inst.access == Access::Covered) {
        inst.access = state_.fault ? Access::Pinned : Access::Safe;
      }
      rewriter_.copy(i, inst);
      if (has(inst.op, kEnds)) state_ = {};
    }
    return rewriter_.finish();
  }

 private:
  [[nodiscard]] bool cannot_fault(const Loop* loop) const {
    return loop != nullptr && faults_before_[loop->begin] == faults_before_[loop->end];
  }

  [[nodiscard]] std::vector<bool> choose_plain_stores() const {
    std::vector<bool> plain(body_.size());
    std::vector<Index> run;
    for (Index i = 0; i < body_.size(); ++i) {
      const Inst& inst = body_[i];
      if (may_fault(inst) || has(inst.op, kControl)) {
        for (const Index store : run) plain[store] = run.size() >= kShortestPlainRun;
        run.clear();
      } else if (is_store(inst) && cannot_fault(loops_.around(i))) {
        plain[i] = true;
      } else if (is_store(inst)) {
        run.push_back(i);
      }
    }
    return plain;
  }

  void fence_if(bool needed) {
    if (!needed) return;
    rewriter_.out.op(Op::Fence);
    state_ = {};
  }

  // A loop's header assumes the one thing that its body may do, and each way in has to agree.
  void control(Index i) {
    const Inst& inst = body_[i];
    if (inst.op == Op::Label) state_ |= at_label_[inst.label];
    if (inst.op == Op::Return || inst.op == Op::Unwind) fence_if(state_.plain_store);
    if (inst.op == Op::Loop) {
      is_loop_[inst.label] = true;
      const bool calm = cannot_fault(loops_.around(i));
      fence_if(calm ? state_.fault : state_.plain_store);
      state_ = at_label_[inst.label] = {.fault = !calm, .plain_store = calm};
    }
    for (const Index label : body_.targets(i)) {
      if (is_loop_[label]) fence_if(state_.plain_store && !at_label_[label].plain_store);
    }
    for (const Index label : body_.targets(i)) {
      if (!is_loop_[label]) at_label_[label] |= state_;
    }
  }

  const Body& body_;
  LoopForest loops_;
  Rewriter rewriter_;
  std::vector<Index> faults_before_;
  std::vector<State> at_label_;
  std::vector<bool> is_loop_;  // of each label so far
  State state_;
};

Body fence_checked_accesses(const Body& body) {
  Rewriter rewriter(body);
  for (Index i = 0; i < body.size(); ++i) {
    const bool is_checked = has(body[i].op, kAccesses) && body[i].access == Access::Checked;
    if (is_checked) rewriter.out.op(Op::Fence);
    rewriter.copy(i);
    if (is_checked) rewriter.out.op(Op::Fence);
  }
  return rewriter.finish();
}

}  // namespace

void order_accesses(Module& module, Counts& counts) {
  const bool can_fault = std::ranges::any_of(module.memories, &Memory::guarded);
  for_bodies_down_to(Tier::Unoptimized, module, [&](Index, Body& body) {
    if (can_fault) body = Orderer(body).run(counts);
    if (can_fault && module.uses_gc()) body = fence_checked_accesses(body);
    for (Inst& inst : body.code) {
      if (!has(inst.op, kAccesses) || inst.access == Access::Checked) continue;
      // Another thread can change shared memory, so each access must happen exactly once.
      if (module.memories[inst.memory].shared) {
        inst.access = Access::Pinned;
      } else if (!can_fault) {
        inst.access = Access::Safe;
      }
    }
  });
}

}  // namespace smelt::passes
