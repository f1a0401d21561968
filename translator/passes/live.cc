// Leaves out the functions that cannot run, so that they cost no C. Code is entered only through
// the initialiser, an export or a reference, and the call graph follows each of those.
#include "translator/analysis/call_graph.h"
#include "translator/passes/passes.h"

namespace smelt::passes {

using namespace ir;
using analysis::CallGraph;

void find_live_functions(Module& module, Counts& counts) {
  const std::vector<CallGraph::Use> uses = CallGraph(module).uses();
  for (Index f = 0; f < module.functions.size(); ++f) {
    Function& function = module.functions[f];
    function.live = uses[f] != CallGraph::Use::Dead;
    function.referenced = uses[f] == CallGraph::Use::Referenced;
    if (function.live || function.body.size() == 0) continue;
    function.body = {};
    counts.add("unreachable functions left out");
  }
}

}  // namespace smelt::passes
