// Deciding, before any comparison, what a program's answer is, how many iterations make a sample,
// how often to take one, and whether it can be compared at all.
#pragma once

#include <optional>

#include "bench/results.h"
#include "bench/sampler.h"

namespace smelt::bench {

// The result has no cells yet. `portable` is the program's portable native build, if it has one.
ProgramResult calibrate(const Program& program, const Runnable& baseline,
                        const std::optional<Runnable>& portable, const Sampler& sampler,
                        const Settings& settings);

}  // namespace smelt::bench
