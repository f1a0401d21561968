// Operations, and what ops.def says of each.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "translator/ir/types.h"

namespace smelt::ir {

enum class Op : std::uint16_t {
#define OP(name, ...) name,
#include "translator/ir/ops.def"
};

using Flags = std::uint32_t;
inline constexpr Flags kPure = 0;
inline constexpr Flags kReads = 1U << 0;   // the instance's or the thread's state
inline constexpr Flags kWrites = 1U << 1;  // that state, or a variable
inline constexpr Flags kTraps = 1U << 2;
inline constexpr Flags kControl = 1U << 3;
inline constexpr Flags kEnds = 1U << 4;      // never falls through
inline constexpr Flags kAccesses = 1U << 5;  // whether it can trap is up to Inst::access
inline constexpr Flags kGrows = 1U << 6;     // a memory may be larger, or have moved, afterwards
inline constexpr Flags kCalls = 1U << 7 | kReads | kWrites | kTraps | kGrows;
inline constexpr Flags kAtomic = 1U << 8 | kReads | kWrites | kTraps;
inline constexpr Flags kCompares = 1U << 9;     // its C form is a truth value of type int
inline constexpr Flags kIgnoresNan = 1U << 10;  // it is free to treat all NaN operands alike
inline constexpr Flags kQuiets = 1U << 11;      // a NaN result must be quiet
inline constexpr Flags kArithmetic = kIgnoresNan | kQuiets;
inline constexpr Flags kNeverNan = 1U << 12;
inline constexpr Flags kSimde = 1U << 13;       // its helper needs SIMDe
inline constexpr Flags kBulk = 1U << 14;        // it may go through a whole memory or table
inline constexpr Flags kNamesTable = 1U << 15;  // it reads or changes a table, other than to call
inline constexpr Flags kNamesLane = 1U << 16;   // it has the field `lane`

// When a comparison of two integers holds.
inline constexpr Flags kIfLess = 1U << 17;
inline constexpr Flags kIfEqual = 1U << 18;
inline constexpr Flags kIfGreater = 1U << 19;
inline constexpr Flags kIfAtMost = kIfLess | kIfEqual;
inline constexpr Flags kIfAtLeast = kIfGreater | kIfEqual;
inline constexpr Flags kIfUnequal = kIfLess | kIfGreater;
inline constexpr Flags kRelation = kIfLess | kIfEqual | kIfGreater;
inline constexpr Flags kSigned = 1U << 20;

// The lanes of a vector, for an operation that names one or has a rule for NaNs.
inline constexpr Flags kI8Lanes = 1U << 21;
inline constexpr Flags kI16Lanes = 1U << 22;
inline constexpr Flags kI32Lanes = 1U << 23;
inline constexpr Flags kI64Lanes = 1U << 24;
inline constexpr Flags kF32Lanes = 1U << 25 | kI32Lanes;
inline constexpr Flags kF64Lanes = 1U << 26 | kI64Lanes;

inline constexpr Flags kAllocates = 1U << 27 | kWrites | kTraps;  // and so may collect

struct OpInfo {
  std::string_view text;
  std::string_view fields;
  std::string_view signature;
  Flags flags;
  std::string_view c_form;

  [[nodiscard]] bool is_typed() const { return !signature.empty(); }
  // These three need is_typed().
  [[nodiscard]] std::size_t arity() const { return signature.find(':'); }
  [[nodiscard]] Type operand(std::size_t position) const;
  [[nodiscard]] Type result() const;

  // Whether its signature has this type, as an operand or as the result.
  [[nodiscard]] bool involves(Type type) const;

  // For an operation with one of the flags for lanes.
  [[nodiscard]] unsigned lane_count() const;
};

extern const OpInfo* const kOpTable;

inline const OpInfo& info(Op op) { return kOpTable[static_cast<std::size_t>(op)]; }

// Whether the operation has all of these flags, or any of them.
inline bool has(Op op, Flags flags) { return (info(op).flags & flags) == flags; }
inline bool has_any(Op op, Flags flags) { return (info(op).flags & flags) != 0; }

// Whether it calls the function that it names.
inline bool is_direct_call(Op op) { return op == Op::Call || op == Op::TailCall; }

Type type_of_letter(char letter);

}  // namespace smelt::ir
