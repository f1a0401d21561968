// Picks the functions that the C compiler gets in parts. It changes no code.
//
// analysis/cost.cc says which shapes would stall the compiler, and emit/parts.h how the parts of a
// function work together. A tail call has to leave the whole function, which a part cannot do. So a
// giant that makes one is left unoptimised, which takes linear time too.
#include "translator/analysis/cost.h"
#include "translator/passes/passes.h"

namespace smelt::passes {

using namespace ir;

void find_giants(Module& module, Counts& counts) {
  for_optimized_bodies(module, [&](Index index, const Body& body) {
    const bool is_too_long = module.part_size != 0 && body.size() > module.part_size;
    if (!is_too_long && !analysis::is_giant(body)) return;
    Function& function = module.functions[index];
    function.is_giant = true;
    if (body.contains(Op::TailCall) || body.contains(Op::TailCallIndirect))
      function.tier = Tier::Unoptimized;
    counts.add(function.tier == Tier::Optimized ? "functions split" : "functions left unoptimised");
  });
}

}  // namespace smelt::passes
