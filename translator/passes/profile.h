// Counting what runs, and using the counts. Both see the code as it was read,
// before any other pass, so a branch is known by its place among its function's branches.
#pragma once

#include "translator/passes/passes.h"
#include "translator/profile.h"

namespace smelt::passes {

void add_counters(ir::Module& module, Counts& counts);
void apply_profile(ir::Module& module, const Profile& profile, Counts& counts);

}  // namespace smelt::passes
