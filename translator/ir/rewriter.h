// How a pass changes a body: it walks the old code in order and builds the new.
#pragma once

#include <utility>
#include <vector>

#include "translator/ir/body.h"

namespace smelt::ir {

class Rewriter {
 public:
  // Variables, labels and side tables keep their numbers.
  explicit Rewriter(const Body& old) : old_(old), map_(old.size(), kNone) {
    out.code.reserve(old.code.size());
    out.operands.reserve(old.operands.size());
    out.variables = old.variables;
    out.label_count = old.label_count;
    out.branch_tables = old.branch_tables;
    out.vectors = old.vectors;
    if (old.size() != 0) stand_in_for(0);
  }

  // The new value that stands for an old one, or for an old instruction's operand.
  Value operator[](Value old) const { return map_[old]; }
  [[nodiscard]] Value arg(Value old, Index position) const { return map_[old_.arg(old, position)]; }

  // New instructions take the origin of this old one from now on. A copy does this too.
  void stand_in_for(Index old) { out.origin = old_[old].origin; }

  void replace(Value old, Value with) { map_[old] = with; }

  // Appends an old instruction, or `changed` in its place, with the operands translated.
  Value copy(Value old) { return copy(old, old_[old]); }
  Value copy(Value old, const Inst& changed) {
    stand_in_for(old);
    scratch_.clear();
    for (const Value operand : old_.args(old)) scratch_.push_back(map_[operand]);
    return map_[old] = out.add(changed, scratch_);
  }

  // The same for a Load or Store that gets a new address.
  Value copy_access(Value old, const Inst& changed, Value address) {
    stand_in_for(old);
    return map_[old] = changed.op == Op::Load ? out.add(changed, {address})
                                              : out.add(changed, {address, arg(old, 1)});
  }

  Body finish() { return std::move(out); }

  Body out;

 private:
  const Body& old_;
  std::vector<Value> map_;
  std::vector<Value> scratch_;
};

}  // namespace smelt::ir
