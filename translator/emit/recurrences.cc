#include "translator/emit/recurrences.h"

#include <set>

#include "translator/analysis/addresses.h"

namespace smelt::emit {
namespace {

using namespace ir;

// A loop with fewer may be a reduction, which is worth vectorising across its iterations.
constexpr std::size_t kFewestVariables = 8;

// Its steps stay in view, so that the compiler can count the iterations.
bool is_counter(const Body& body, Value value) {
  const std::optional<analysis::Sum> sum = analysis::as_sum(body, value);
  return sum && sum->is_displacement();
}

// The Sets of integers that the next iteration reads, or none if the loop touches memory or calls.
std::vector<Index> find_carried(const Body& body, const analysis::Loop& loop) {
  std::set<Index> read;
  std::vector<Index> sets;
  for (Index i = loop.begin; i < loop.end; ++i) {
    const Inst& inst = body[i];
    if (has(inst.op, kReads) || (has(inst.op, kWrites) && inst.op != Op::Set)) return {};
    if (inst.op == Op::Get && (inst.type == Type::I32 || inst.type == Type::I64))
      read.insert(inst.variable);
    if (inst.op == Op::Set && read.erase(inst.variable) != 0 && !is_counter(body, body.arg(i, 0)))
      sets.push_back(i);
  }
  return sets;
}

}  // namespace

std::vector<bool> find_scalar_recurrences(const Body& body, const analysis::LoopForest& loops) {
  std::vector<bool> found(body.size());
  for (const analysis::Loop& loop : loops.all()) {
    if (!loop.innermost) continue;
    const std::vector<Index> sets = find_carried(body, loop);
    if (sets.size() < kFewestVariables) continue;
    for (const Index set : sets) found[set] = true;
  }
  return found;
}

}  // namespace smelt::emit
