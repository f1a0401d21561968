#include "translator/emit/whole.h"

#include <algorithm>

namespace smelt::emit {
namespace {

using namespace ir;

bool is_sum(Op op) {
  return op == Op::I32Add || op == Op::I32Sub || op == Op::I32Xor || op == Op::I64Add ||
         op == Op::I64Sub || op == Op::I64Xor;
}

bool is_integer(Type type) { return type == Type::I32 || type == Type::I64; }

bool may_fault(const Module& module, const Inst& inst) {
  return has(inst.op, kAccesses) && inst.access == Access::Checked &&
         module.memories[inst.memory].guarded;
}

}  // namespace

WholeValues::WholeValues(const Module& module, const Function& function)
    : whole_(function.body.size()), wrapped_(function.body.size()) {
  const Body& body = function.body;
  if (function.is_unoptimized()) {
    for (Index i = 0; i < body.size(); ++i) whole_[i] = body[i].type != Type::V128;
    return;
  }

  // A run is code that the compiler sees no way out of.
  const std::vector<Index> uses = body.use_counts();
  std::vector<Index> run_start(body.size());
  std::vector<bool> holds_load(body.size());
  const auto is_term = [&](Value value, Index of) {
    return uses[value] == 1 && value >= run_start[of];
  };
  for (Index i = 0, start = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    run_start[i] = start;
    holds_load[i] =
        is_sum(inst.op)
            ? std::ranges::any_of(body.args(i),
                                  [&](Value term) { return holds_load[term] && is_term(term, i); })
            : may_fault(module, inst) && is_integer(inst.type);
    if (has(inst.op, kControl) || (inst.may_trap() && !may_fault(module, inst))) start = i + 1;
  }

  for (Index i = body.size(); i-- > 0;) {
    const Inst& inst = body[i];
    const auto demand = [&](Value value) {
      if (value >= run_start[i] && is_integer(body[value].type)) whole_[value] = true;
    };
    if (may_fault(module, inst) || (has(inst.op, kAccesses) && inst.access == Access::Pinned)) {
      demand(body.arg(i, 0));
      const Inst& last = body[body.args(i).back()];
      if (inst.op == Op::Store &&
          inst.size >= (last.op == Op::Load ? last.size : size_of(last.type)))
        demand(body.arg(i, 1));
    }
    if (!is_sum(inst.op) || !holds_load[i]) continue;
    wrapped_[i] = !whole_[i];
    for (const Value term : body.args(i)) {
      if (is_term(term, i)) demand(term);
    }
  }
}

}  // namespace smelt::emit
