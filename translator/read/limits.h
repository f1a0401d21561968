// What smelt refuses. Each limit is well above what real modules have; docs/limits.md lists them.
#pragma once

#include <cstdint>

namespace smelt::limits {

inline constexpr std::uint64_t kModuleBytes = 1U << 30;
inline constexpr std::uint64_t kFunctionBytes = 16U << 20;
inline constexpr std::uint64_t kNesting = 20'000;
inline constexpr std::uint64_t kLocals = 50'000;
inline constexpr std::uint64_t kParameters = 1'000;  // and as many results
inline constexpr std::uint64_t kItems = 1'000'000;   // types, functions, globals, segments...
inline constexpr std::uint64_t kMemories = 100;
inline constexpr std::uint64_t kTables = 100'000;
inline constexpr std::uint64_t kSegmentElements = 10'000'000;
inline constexpr std::uint64_t kFields = 10'000;  // of a struct, or operands of array.new_fixed
inline constexpr std::uint64_t kSupertypes = 63;
inline constexpr std::uint64_t kTypeSpelling = 4'096;  // a type with those it refers to written out

// Blocks, branches and calls with many values, and runs of locals, are a few bytes each but cost
// one step for each value. A module may take this many steps, plus so many for each of its bytes.
inline constexpr std::uint64_t kExpansionBase = 1U << 21;
inline constexpr std::uint64_t kExpansionPerByte = 8;

}  // namespace smelt::limits
