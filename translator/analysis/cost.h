// What a function would cost the C compiler, going by its shape, and how to bound that.
#pragma once

#include <vector>

#include "translator/analysis/loop_forest.h"
#include "translator/ir/module.h"

namespace smelt::analysis {

// The tier for a function that is not worth optimising.
ir::Tier cheapest_tier(const ir::Module& module, const ir::Function& function);

// Whether optimising the function in one piece would take much longer than its size suggests.
bool is_giant(const ir::Body& body);

inline constexpr ir::Index kLongestPart = 2'000;

// The positions at which to cut a giant into parts that are each cheap, in order. They keep inner
// loops whole where they can. No part is longer than `part_size`, unless that is zero.
std::vector<ir::Index> choose_cuts(const ir::Body& body, const LoopForest& loops,
                                   ir::Index part_size);

}  // namespace smelt::analysis
