// Finds the assignments whose results should stay in general registers.
//
// The rounds of a cipher or a hash are a loop that stirs many integers and touches no memory. Each
// round waits for the last, so its time is the length of its longest chain. LLVM's SLP vectoriser
// counts only instructions. It packs some of the integers into vectors, and the shuffles make the
// chain half as long again. An empty `asm` on each result stops that, and changes no value.
#pragma once

#include <vector>

#include "translator/analysis/loop_forest.h"

namespace smelt::emit {

// By position, whether it is such a Set.
std::vector<bool> find_scalar_recurrences(const ir::Body& body, const analysis::LoopForest& loops);

}  // namespace smelt::emit
