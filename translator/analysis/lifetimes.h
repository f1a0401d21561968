// How long values are needed, as ranges of positions. Every path from a value to a use stays inside
// its range, so two values whose ranges do not meet can share a place.
#pragma once

#include <vector>

#include "translator/analysis/loop_forest.h"

namespace smelt::analysis {

// For each value: its last use, or the end of the loop that repeats that use. Zero if it has none.
std::vector<ir::Index> needed_until(const ir::Body& body, const LoopForest& loops);

// The most values that are needed at any one position.
ir::Index most_values_at_once(const ir::Body& body, const LoopForest& loops);

}  // namespace smelt::analysis
