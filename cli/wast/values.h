// A script's values on their way to the host and back, and matching them against patterns.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "translator/ir/types.h"
#include "translator/read/script.h"

namespace smelt::wast {

// The low half first.
using Bits = std::array<std::uint64_t, 2>;

// The host's letter for a type.
char type_letter(ir::Type type);

// The reference (ref.extern N) is the pointer N + 1. The high half of an anyref is its smelt_form.
Bits to_bits(const read::ScriptValue& value);

// Whether `value` can be passed where the module declares `type`.
bool can_pass(const read::ScriptValue& value, const ir::ValueType& type);

bool matches(const read::ScriptValue& pattern, ir::Type type, const Bits& bits);

// In a script's own syntax. A vector is shown in lanes of `lane_width` bits.
std::string describe(ir::Type type, const Bits& bits, unsigned lane_width);

}  // namespace smelt::wast
