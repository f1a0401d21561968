// What machine code has to know of the runtime's C types. The module's C asserts every figure, so
// one that is wrong stops the build.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "translator/emit/unit.h"

namespace smelt::emit::x64 {

// Of smelt_status.
enum class Trap : std::uint8_t {
  Unreachable = 1,
  MemoryBounds = 2,
  StackExhausted = 10,
  Interrupted = 22,
};

// Offsets in bytes.
struct Layout {
  explicit Layout(const ir::Module& module);

  static constexpr std::int32_t kInterrupted = 24;  // in the instance
  static constexpr std::int32_t kMemoryBase = 0;
  static constexpr std::int32_t kMemorySize = 8;
  static constexpr std::int32_t kSlotCode = 0;
  static constexpr std::int32_t kStackLimit = 0;  // in the thread's state
  static constexpr std::int32_t kException = 32;

  std::vector<std::int32_t> globals;  // in the instance
  std::vector<std::int32_t> memories;

  // C, for a unit that has the instance's type.
  [[nodiscard]] std::string assertions(const Unit& unit) const;
};

}  // namespace smelt::emit::x64
