// Short-cuts the dispatch loops in which compilers such as Go's hide their gotos.
//
// Such a loop does nothing but switch on a variable. A branch back to it, just after that variable
// was set to a constant, is bound to come out at one known label, and nothing happens on the way.
// The branch keeps its place in the IR, where a jump into the middle of other code cannot be
// expressed, and is given that label as a short cut for the emitter.
#include <algorithm>

#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

// The short cut skips the Get, so nothing but the switch may use it.
bool is_dispatch(const Body& body, const std::vector<Index>& uses, Index loop) {
  return uses[loop + 1] == 1 && body[loop + 1].op == Op::Get && body[loop + 2].op == Op::BrTable &&
         body.arg(loop + 2, 0) == loop + 1;
}

}  // namespace

void shorten_dispatch(Module& module, Counts& counts) {
  for_bodies_down_to(Tier::Machine, module, [&](Index, Body& body) {
    const std::vector<Index> uses = body.use_counts();
    std::map<Index, Index> dispatches;         // the position of each such loop, by its label
    std::map<Index, std::uint64_t> constants;  // in variables, since the last label
    for (Index i = 0; i < body.size(); ++i) {
      Inst& inst = body[i];
      if (inst.op == Op::Label || inst.op == Op::Loop) constants.clear();
      if (inst.op == Op::Loop && is_dispatch(body, uses, i)) dispatches[inst.label] = i;
      if (inst.op == Op::Set && !dispatches.empty()) {
        constants.erase(inst.variable);
        if (const auto value = body.number(body.arg(i, 0))) constants[inst.variable] = *value;
      }
      if (inst.op != Op::Br || !dispatches.contains(inst.label)) continue;
      const Index loop = dispatches[inst.label];
      const auto selector = constants.find(body[loop + 1].variable);
      if (selector == constants.end()) continue;
      const std::span<const Index> labels = body.targets(loop + 2);
      inst.shortcut =
          labels[std::min<std::uint64_t>(selector->second, labels.size() - 1)] + std::uint64_t{1};
      counts.add("branches shortened");
    }
  });
}

}  // namespace smelt::passes
