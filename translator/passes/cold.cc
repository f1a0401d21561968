// Picks the functions that cannot repay the optimiser. It changes no code.
//
// A function without a loop takes time in proportion to its size, and optimising it takes many
// thousand times as long. So it is cold if it can run only a few times. An instance is initialised
// once, and WASI calls each of its entry points once. A call that is followed by a trap is made
// once for each trap. Any other call outside a loop is made at most as often as its function runs.
// Nothing is known of a function that is recursive, in a table, or open to the host.
#include <algorithm>
#include <ranges>

#include "translator/analysis/call_graph.h"
#include "translator/analysis/cost.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr Index kOften = 16;
constexpr Index kSmallest = 64;  // a smaller one is cheap anyway, and may be inlined

// How often each function may be entered other than by a direct call.
std::vector<Index> count_entries(const Module& module) {
  std::vector<Index> runs(module.functions.size());
  runs[module.initializer] = 1;
  for (const Export& exported : module.exports) {
    if (exported.kind != Kind::Func) continue;
    runs[exported.index] +=
        exported.name == "_start" || exported.name == "_initialize" ? 1 : kOften;
  }
  for (const ElementSegment& segment : module.elements) {
    for (const ConstStep& item : segment.items) {
      if (item.op == Op::RefFunc) runs[item.bits] = kOften;
    }
  }
  for (const Function& function : module.functions) {
    for (const Inst& inst : function.body.code) {
      if (inst.op == Op::RefFunc) runs[inst.function] = kOften;
    }
  }
  return runs;
}

}  // namespace

void find_cold_functions(Module& module, Counts& counts) {
  if (module.quick) return;
  const CallGraph graph(module);
  const std::vector<Index> order = graph.callees_first();
  std::vector<Index> runs = count_entries(module);

  // Every cycle has a call to a function that is not earlier in the order.
  std::vector<bool> is_earlier(module.functions.size());
  for (const Index f : order) {
    for (const auto [position, callee] : graph.calls(f)) {
      if (callee != kNone && !is_earlier[callee]) runs[callee] = kOften;
    }
    is_earlier[f] = true;
  }

  for (const Index f : std::views::reverse(order)) {
    Function& function = module.functions[f];
    const Body& body = function.body;
    const LoopForest loops(body);
    for (const auto [position, callee] : graph.calls(f)) {
      if (callee == kNone) continue;
      const bool then_traps =
          body[position].op == Op::Call && body[position + 1].op == Op::Unreachable;
      const Index made = then_traps ? 1 : loops.depth(position) > 0 ? kOften : runs[f];
      runs[callee] = std::min(kOften, runs[callee] + made);
    }
    if (runs[f] >= kOften || !loops.all().empty() || body.size() < kSmallest) continue;
    if (function.tier != Tier::Optimized || f == module.initializer) continue;
    function.tier = cheapest_tier(module, function);
    counts.add("functions that run only a few times");
  }
}

}  // namespace smelt::passes
