// Values as bits.
#include "cli/wast/values.h"

#include <fmt/format.h>

#include <bit>

#include <smelt/gc.h>

namespace smelt::wast {
namespace {

using ir::Type;
using read::ScriptValue;

std::uint64_t lane_of(const Bits& bits, unsigned width, std::size_t index) {
  const std::size_t position = index * width;
  return (bits[position / 64] >> (position % 64)) & (~std::uint64_t{0} >> (64 - width));
}

bool lane_matches(const ScriptValue::Lane& pattern, std::uint64_t bits, unsigned width) {
  if (pattern.nan == ScriptValue::Nan::No) return bits == pattern.bits;
  const std::uint64_t quiet_nan = width == 32 ? 0x7fc00000 : 0x7ff8000000000000;
  const std::uint64_t sign = std::uint64_t{1} << (width - 1);
  return (bits & (pattern.nan == ScriptValue::Nan::Canonical ? ~sign : quiet_nan)) == quiet_nan;
}

// The least abstract type of an anyref that is not null.
ir::Heap heap_of(std::uint64_t form) {
  if (form == SMELT_FORM_I31) return ir::Heap::I31;
  if (form == SMELT_FORM_STRUCT) return ir::Heap::Struct;
  return form == SMELT_FORM_ARRAY ? ir::Heap::Array : ir::Heap::Any;
}

}  // namespace

char type_letter(Type type) {
  switch (type) {
    case Type::I32: return 'i';
    case Type::I64: return 'I';
    case Type::F32: return 'f';
    case Type::F64: return 'F';
    case Type::V128: return 'v';
    default: return 'r';
  }
}

Bits to_bits(const ScriptValue& value) {
  Bits bits{};
  for (std::size_t i = 0; i < value.lanes.size(); ++i) {
    const std::size_t position = i * value.lane_width;
    bits[position / 64] |= value.lanes[i].bits << (position % 64);
  }
  if (value.kind == ScriptValue::Kind::Extern) ++bits[0];
  if (value.kind == ScriptValue::Kind::Host) bits = {bits[0] + 1, SMELT_FORM_EXTERN};
  return bits;
}

bool can_pass(const ScriptValue& value, const ir::ValueType& type) {
  if (type_letter(value.type) != type_letter(type.type)) return false;
  if (value.kind == ScriptValue::Kind::Null) return type.nullable;
  if (value.kind == ScriptValue::Kind::Host) return type.heap == ir::Heap::Any;
  return value.kind == ScriptValue::Kind::Number || type.heap == ir::Heap::Extern;
}

bool matches(const ScriptValue& pattern, Type type, const Bits& bits) {
  if (type_letter(pattern.type) != type_letter(type)) return false;
  if (pattern.kind == ScriptValue::Kind::NonNull) return bits[0] != 0 && bits[1] == 0;
  if (pattern.kind == ScriptValue::Kind::Below) {
    return bits[1] != SMELT_FORM_NULL &&
           ir::Types().matches(ir::ValueType::reference(heap_of(bits[1]), false),
                               ir::ValueType::reference(pattern.heap, false));
  }
  if (pattern.kind != ScriptValue::Kind::Number) return bits == to_bits(pattern);
  const unsigned width = pattern.lane_width;
  for (std::size_t i = 0; i < pattern.lanes.size(); ++i) {
    if (!lane_matches(pattern.lanes[i], lane_of(bits, width, i), width)) return false;
  }
  return true;
}

std::string describe(Type type, const Bits& bits, unsigned lane_width) {
  const auto narrow = static_cast<std::uint32_t>(bits[0]);
  switch (type) {
    case Type::I32: return fmt::format("(i32.const {})", static_cast<std::int32_t>(narrow));
    case Type::I64: return fmt::format("(i64.const {})", static_cast<std::int64_t>(bits[0]));
    case Type::F32:
      return fmt::format("(f32.const {} (;{:#x};))", std::bit_cast<float>(narrow), narrow);
    case Type::F64:
      return fmt::format("(f64.const {} (;{:#x};))", std::bit_cast<double>(bits[0]), bits[0]);
    case Type::V128: {
      std::string text = fmt::format("(v128.const i{}x{}", lane_width, 128 / lane_width);
      for (unsigned i = 0; i < 128 / lane_width; ++i) {
        text += fmt::format(" {:#x}", lane_of(bits, lane_width, i));
      }
      return text + ')';
    }
    default:
      if (bits[0] == 0) return "(ref.null)";
      if (bits[1] == SMELT_FORM_EXTERN) return fmt::format("(ref.host {})", narrow - 1);
      if (bits[1] != 0) return fmt::format("(ref.{})", name_of(heap_of(bits[1])));
      return bits[0] == narrow ? fmt::format("(ref.extern {})", narrow - 1) : "a reference";
  }
}

}  // namespace smelt::wast
