// A copy has labels and variables of its own. It gives the variables their first values each time
// it is entered, since the call may be in a loop. A parameter that is never assigned is simply the
// argument. A return leaves its values in variables and branches to the end of the copy, unless the
// only one is at the end already. Instructions keep the origins that they have in the callee.
#include "translator/passes/inliner.h"

#include <algorithm>
#include <map>

#include "translator/ir/rewriter.h"

namespace smelt::passes {
namespace {

using namespace ir;

bool leaves(const Inst& inst) { return inst.op == Op::Return || inst.op == Op::Unwind; }

class Copy {
 public:
  Copy(Body& out, const Body& callee, const Signature& signature, std::vector<Value> arguments)
      : out_(out),
        callee_(callee),
        signature_(signature),
        arguments_(std::move(arguments)),
        values_(callee.size(), kNone),
        variables_(callee.variables.size(), kNone),
        first_label_(out.label_count) {
    out.label_count += callee.label_count;
  }

  // Returns the results.
  std::vector<Value> write() {
    make_variables();
    const Index last = callee_.size() - 1;
    if (callee_[last].op == Op::Return && std::ranges::count_if(callee_.code, leaves) == 1) {
      for (Index i = 0; i < last; ++i) copy(i);
      return operands_of(last);
    }

    const Index call_origin = out_.origin;
    const Index end = out_.new_label();
    std::vector<Index> results;
    results.reserve(signature_.results.size());
    for (const ValueType& type : signature_.results)
      results.push_back(out_.new_variable(type.type));
    for (Index i = 0; i <= last; ++i) {
      if (!leaves(callee_[i])) {
        copy(i);
        continue;
      }
      out_.origin = callee_[i].origin;
      for (Index k = 0; k < callee_[i].operand_count; ++k)
        out_.set(results[k], values_[callee_.arg(i, k)]);
      if (i != last) out_.br(end);
    }
    out_.origin = call_origin;
    out_.place(end);
    for (Index& result : results) result = out_.get(result);
    return results;
  }

 private:
  void make_variables() {
    for (const Inst& inst : callee_.code) {
      const bool is_needed =
          inst.op == Op::Set || (inst.op == Op::Get && inst.variable >= arguments_.size());
      if (!is_needed || variables_[inst.variable] != kNone) continue;
      const Type type = callee_.variables[inst.variable];
      variables_[inst.variable] = out_.new_variable(type);
      out_.set(variables_[inst.variable],
               inst.variable < arguments_.size() ? arguments_[inst.variable] : zero(type));
    }
  }

  Value zero(Type type) {
    return type == Type::I128 ? out_.op(Op::I128Make, {out_.i64(0), out_.i64(0)}) : out_.zero(type);
  }

  [[nodiscard]] std::vector<Value> operands_of(Index i) const {
    std::vector<Value> operands;
    for (const Value operand : callee_.args(i)) operands.push_back(values_[operand]);
    return operands;
  }

  void copy(Index i) {
    Inst inst = callee_[i];
    if (inst.op == Op::Get && variables_[inst.variable] == kNone) {
      values_[i] = arguments_[inst.variable];
      return;
    }
    if (inst.op == Op::Get || inst.op == Op::Set) inst.variable = variables_[inst.variable];
    if (inst.has_label()) inst.label += first_label_;
    if (inst.op == Op::Br && inst.shortcut != 0) inst.shortcut += first_label_;
    if (inst.op == Op::BrTable) {
      out_.branch_tables.push_back(callee_.branch_tables[inst.branch_table]);
      inst.branch_table = out_.branch_tables.size() - 1;
      for (Index& label : out_.branch_tables.back()) label += first_label_;
    }
    if (inst.has_vector()) {
      out_.vectors.push_back(callee_.vectors[inst.vector]);
      inst.vector = out_.vectors.size() - 1;
    }
    values_[i] = out_.add(inst, operands_of(i));
  }

  Body& out_;
  const Body& callee_;
  const Signature& signature_;
  std::vector<Value> arguments_;
  std::vector<Value> values_;     // the copy of each of the callee's
  std::vector<Index> variables_;  // likewise, or kNone where it needs none
  Index first_label_;
};

}  // namespace

// A tail call would leave the caller too. After a callee that never returns, the rest of the caller
// would be unreachable.
bool can_inline(const Body& callee) {
  const auto is_tail_call = [](const Inst& inst) { return has(inst.op, kCalls | kEnds); };
  return std::ranges::any_of(callee.code, leaves) &&
         std::ranges::none_of(callee.code, is_tail_call);
}

Body inline_calls(const Module& module, const Body& caller, std::span<const Index> positions) {
  Rewriter rewriter(caller);
  std::map<Value, std::vector<Value>> tuples;  // of the calls that had several results
  for (Index i = 0; i < caller.size(); ++i) {
    const Inst& inst = caller[i];
    if (inst.op == Op::Result && tuples.contains(caller.arg(i, 0))) {
      rewriter.replace(i, tuples[caller.arg(i, 0)][inst.member]);
      continue;
    }
    if (positions.empty() || positions.front() != i) {
      rewriter.copy(i);
      continue;
    }
    positions = positions.subspan(1);
    rewriter.stand_in_for(i);
    std::vector<Value> arguments;
    for (const Value operand : caller.args(i)) arguments.push_back(rewriter[operand]);
    std::vector<Value> results = Copy(rewriter.out, module.functions[inst.function].body,
                                      module.signature_of(inst.function), std::move(arguments))
                                     .write();
    if (results.size() == 1) rewriter.replace(i, results[0]);
    if (results.size() > 1) tuples[i] = std::move(results);
  }
  return rewriter.finish();
}

}  // namespace smelt::passes
