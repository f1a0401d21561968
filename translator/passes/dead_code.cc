// Removes values that nothing uses, and assignments that nothing reads. Whatever can trap stays, a
// load whose value is unused included.
#include "translator/analysis/dataflow.h"
#include "translator/analysis/flow.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

// Whether each Set can be read.
std::vector<bool> find_live_sets(const Body& body) {
  const std::vector<Index> uses = body.use_counts();
  auto exact = sets_reaching(body, Blocks(body), [&](Index get) { return uses[get] > 0; });
  if (exact) return std::move(*exact);

  std::vector<bool> is_read(body.variables.size());
  for (Index i = 0; i < body.size(); ++i) {
    if (body[i].op == Op::Get && uses[i] > 0) is_read[body[i].variable] = true;
  }
  std::vector<bool> live(body.size());
  for (Index i = 0; i < body.size(); ++i)
    live[i] = body[i].op == Op::Set && is_read[body[i].variable];
  return live;
}

}  // namespace

// Most passes end with this, so it closes the gaps in place instead of building a new body.
void remove_dead_code(Body& body) {
  const std::vector<bool> live_sets =
      body.contains(Op::Set) ? find_live_sets(body) : std::vector<bool>();
  constexpr Value kNeeded = 0;
  std::vector<Value> moved_to(body.size(), kNone);
  for (Index i = body.size(); i-- > 0;) {
    if (body[i].op == Op::Set ? live_sets[i] : body[i].has_effect()) moved_to[i] = kNeeded;
    if (moved_to[i] == kNone) continue;
    for (const Value operand : body.args(i)) moved_to[operand] = kNeeded;
  }

  Index size = 0;
  Index operand_count = 0;
  for (Index i = 0; i < body.size(); ++i) {
    if (moved_to[i] == kNone) continue;
    const Index first_operand = operand_count;
    for (const Value operand : body.args(i)) body.operands[operand_count++] = moved_to[operand];
    body[size] = body[i];
    body[size].first_operand = first_operand;
    moved_to[i] = size++;
  }
  body.code.resize(size);
  body.operands.resize(operand_count);
  body.code.shrink_to_fit();
  body.operands.shrink_to_fit();
}

}  // namespace smelt::passes
