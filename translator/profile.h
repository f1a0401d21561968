// What some runs of a module did, for optimising it. A profile only ever decides how much work a
// function gets and how its code is laid out. So a wrong one costs time, and nothing else.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "translator/ir/module.h"

namespace smelt {

struct FunctionProfile {
  std::uint64_t work = 0;  // the instructions that it ran
  // For each conditional branch in turn, how often it went each way. Empty if it never ran.
  std::vector<std::uint64_t> ways;
};

// By fingerprint: a hash of a function's name and operations. That leaves out constants and
// indices, which move whenever any other part of the program changes.
using Profile = std::map<std::uint64_t, FunctionProfile>;

// A line of the report on the passes.
inline constexpr std::string_view kUnknownToProfile = "functions that it does not know";

void add_to(Profile& profile, std::uint64_t fingerprint, const FunctionProfile& more);

// The module must have been optimised with `counts`, and `counters` are what it then counted.
Profile profile_of(const ir::Module& module, std::span<const std::uint64_t> counters);

}  // namespace smelt
