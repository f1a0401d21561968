// A test counts if it comes before any access or merge, and branches to a label that lies after all
// accesses. Nothing leads back from there, so each access runs only once the test has fallen
// through.
#include "translator/analysis/aliases.h"

#include <algorithm>
#include <set>

#include "translator/analysis/conditions.h"

namespace smelt::analysis {

using namespace ir;

Aliases::Aliases(const Module& module, const Body& body) : module_(module) {
  constexpr std::size_t kMostGaps = 16;
  std::set<Index> last_labels;
  for (Index i = body.size(); i-- > 0;) {
    if (has(body[i].op, kAccesses)) break;
    if (body[i].op == Op::Label) last_labels.insert(body[i].label);
  }
  for (Index i = 0; i < body.size() && gaps_.size() < kMostGaps; ++i) {
    const Inst& inst = body[i];
    if (inst.op != Op::BrIf && has_any(inst.op, kAccesses | kControl)) break;
    if (inst.op != Op::BrIf) continue;
    if (!last_labels.contains(inst.label)) break;
    const Comparison test = condition_of(body, i, false);
    if (test.relation != kIfAtLeast || test.is_signed || body[test.left].type != Type::I32)
      continue;
    const std::optional<std::uint64_t> limit = body.number(test.right);
    const auto [difference, constant] = split_constant(body, test.left);
    if (!limit || difference == kNone || body[difference].op != Op::I32Sub) continue;
    gaps_.push_back({body.arg(difference, 0), body.arg(difference, 1), constant,
                     static_cast<std::uint32_t>(*limit)});
  }
}

// An access that is in bounds starts at root + constant + offset modulo 2^32. The two overlap if
// the last byte of `a`, counted from the start of `b`, is below `a.size + b.size - 1`.
bool Aliases::Gap::separates(const Reach& a, const Reach& b) const {
  if (a.address.root != first || b.address.root != second) return false;
  const auto to_last = static_cast<std::uint32_t>(a.address.constant + a.offset + a.size - 1 -
                                                  b.address.constant - b.offset);
  return std::uint64_t{constant - to_last} + a.size + b.size - 1 <= limit;
}

bool Aliases::may_overlap(const Reach& a, const Reach& b) const {
  return a.may_overlap(b, module_) && std::ranges::none_of(gaps_, [&](const Gap& gap) {
           return gap.separates(a, b) || gap.separates(b, a);
         });
}

void Aliases::rename(const std::function<Value(Value)>& new_value) {
  for (Gap& gap : gaps_) {
    gap.first = new_value(gap.first);
    gap.second = new_value(gap.second);
  }
}

}  // namespace smelt::analysis
