// Where a function's variables and values live in machine code.
//
// Each has one place for all its life, so nothing has to move where control flow merges. The
// busiest variables get the registers that a call keeps. A value gets one of the others unless it
// is needed across a call. All else is in the frame.
//
// A scalar of any type is 64 bits, in a general register or in the frame. A vector or an i128 is
// always in the frame.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "translator/emit/x64/assembler.h"
#include "translator/ir/body.h"

namespace smelt::emit::x64 {

// rax, rcx and rdx belong to the instruction at hand, and rbp points to the frame.
inline constexpr Reg kSelf = Reg::R14;
inline constexpr Reg kMemoryBase = Reg::R15;

struct Place {
  enum class Kind : std::uint8_t {
    Nowhere,   // it is never read
    Constant,  // a scalar one, which each use spells out
    Flags,     // a comparison that only the next instruction uses
    Register,
    Frame,
  };

  Kind kind = Kind::Nowhere;
  Reg reg = Reg::Rax;
  std::int32_t offset = 0;  // from rbp

  bool operator==(const Place&) const = default;

  // These need a register or the frame. `skip` is in bytes.
  [[nodiscard]] Operand operand(std::int32_t skip = 0) const {
    return kind == Kind::Register ? Operand(reg) : Operand(Reg::Rbp, offset + skip);
  }
  [[nodiscard]] bool is_stored() const { return kind == Kind::Register || kind == Kind::Frame; }
};

struct Places {
  std::vector<Place> variables;
  std::vector<Place> values;

  std::vector<Reg> saved;  // what the function pushes after rbp

  // Below rbp come the saved registers, the variables, the values, and room for arguments.
  std::int32_t variables_top = 0;
  std::int32_t variables_bottom = 0;
  std::int32_t bottom = 0;  // each of these three is a multiple of 16
};

// `calls` says of each position whether its machine code makes a call.
Places assign_places(const ir::Body& body, const std::vector<bool>& calls);

}  // namespace smelt::emit::x64
