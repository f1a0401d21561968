// WebAssembly's instructions, as ops.def lists them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "translator/ir/feature.h"
#include "translator/ir/ops.h"

namespace smelt::ir {

enum class Code : std::uint8_t {
  Numeric,
  Access,
#define INSTRUCTION(name, ...) name,
#include "translator/ir/ops.def"
};

// How an access becomes its operation, which for these forms of load and store is a scalar one.
enum class Form : std::uint8_t {
  Plain,
  Atomic,     // and its alignment must be its size
  Converted,  // the helper is applied to what was loaded
  FirstLane,  // the helper puts it into a vector of zeros
  Widened,    // it goes into such a vector, to which the helper is applied
  Lane,       // the helper puts it into, or takes it from, a lane of the last operand
};

// The letters for immediates, in the order of the binary format:
//
//   x y  an index each          b  a block type              i I f F v  a constant of that type
//   L    br_table's labels      C  try_table's clauses       T          select's types
//   h r  a heap type, for a reference that may or may not be null
//   c    a cast's flags, label and two heap types
//   m    an alignment, a memory and an offset                l          a lane
//   0    a zero byte            d  nothing, but the module needs a data count section
struct Encoding {
  std::uint32_t opcode = 0;
  std::string_view text;
  Code code = Code::Numeric;
  std::string_view immediates;
  Op op = Op::Const;  // for Numeric and Access
  // For Access.
  std::string_view signature;
  std::uint8_t size = 0;
  Form form = Form::Plain;
  Op helper = Op::Const;

  Feature feature = Feature::Core;
};

std::span<const Encoding> encodings();

// Null if there is none. The prefix is zero for an opcode of one byte.
const Encoding* find_encoding(std::uint8_t prefix, std::uint32_t number);

inline constexpr std::uint8_t kFirstPrefix = 0xfb;
inline constexpr std::uint8_t kLastPrefix = 0xfe;

}  // namespace smelt::ir
