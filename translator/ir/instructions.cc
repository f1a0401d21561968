#include "translator/ir/instructions.h"

#include <array>

namespace smelt::ir {
namespace {

struct Range {
  Feature feature;
  std::uint32_t first, last;
};

constexpr Range kRanges[] = {
#define FEATURE(name, first, last) {Feature::name, first, last},
#include "translator/ir/ops.def"
};

constexpr Encoding with_feature(Encoding encoding) {
  for (const Range& range : kRanges) {
    if (range.first <= encoding.opcode && encoding.opcode <= range.last)
      encoding.feature = range.feature;
  }
  return encoding;
}

constexpr Encoding kEncodings[] = {
#define NUMERIC(name, opcode, text, signature, flags, c_form) \
  with_feature({opcode, text, Code::Numeric, ((flags) & kNamesLane) != 0 ? "l" : "", Op::name}),
#define ACCESS(opcode, text, signature, size, op, form, helper)                            \
  with_feature({opcode, text, Code::Access, Form::form == Form::Lane ? "ml" : "m", Op::op, \
                signature, size, Form::form, Op::helper}),
#define INSTRUCTION(name, opcode, text, immediates) \
  with_feature({opcode, text, Code::name, immediates}),
#include "translator/ir/ops.def"
};

constexpr std::uint32_t kPerPrefix = 0x120;

constexpr std::size_t slot_of(std::uint32_t prefix, std::uint32_t number) {
  return (prefix == 0 ? 0 : prefix - kFirstPrefix + 1) * kPerPrefix + number;
}

// One more than each instruction's row. Two rows with one opcode do not compile.
constexpr auto kRows = [] {
  std::array<std::uint16_t, slot_of(kLastPrefix, kPerPrefix)> rows = {};
  std::uint16_t row = 0;
  for (const Encoding& encoding : kEncodings) {
    const std::size_t slot = slot_of(encoding.opcode >> 16, encoding.opcode & 0xffff);
    rows.at(rows.at(slot) == 0 && (encoding.opcode & 0xffff) < kPerPrefix ? slot : SIZE_MAX) =
        ++row;
  }
  return rows;
}();

}  // namespace

std::span<const Encoding> encodings() { return kEncodings; }

const Encoding* find_encoding(std::uint8_t prefix, std::uint32_t number) {
  const std::uint16_t row = number < kPerPrefix ? kRows[slot_of(prefix, number)] : 0;
  return row == 0 ? nullptr : &kEncodings[row - 1];
}

}  // namespace smelt::ir
