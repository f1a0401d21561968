// Picks the functions that the C compiler should not try to optimise. It changes no code.
//
// LLVM's register coalescer and allocator, its value propagation and its SLP vectoriser take time
// in proportion to a function's merge points times the variables that live across them, and
// Asyncify makes thousands of the one and hundreds of the other. -O1 is no faster. Without
// optimisation the time is linear. The limits are high enough that a large interpreter's loop is
// still optimised.
#include <algorithm>

#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

constexpr std::uint64_t kMostMergesTimesVariables = 2'000'000;
constexpr Index kMostInstructions = 250'000;

}  // namespace

void find_giants(Module& module, Counts& counts) {
  for_each_body(module, [&](Index function, const Body& body) {
    std::vector<bool> is_set(body.variables.size());
    std::uint64_t merges = 0;
    for (const Inst& inst : body.code) {
      if (inst.op == Op::Label || inst.op == Op::Loop) ++merges;
      if (inst.op == Op::Set) is_set[inst.variable] = true;
    }
    const auto variables =
        static_cast<std::uint64_t>(std::count(is_set.begin(), is_set.end(), true));
    if (merges * variables <= kMostMergesTimesVariables && body.size() <= kMostInstructions) return;
    module.functions[function].is_giant = true;
    counts.add("functions left unoptimised");
  });
}

}  // namespace smelt::passes
