#include "translator/read/cursor.h"

#include <fmt/format.h>

#include <bit>
#include <optional>

namespace smelt::read {
namespace {

using ir::Heap;
using ir::Type;
using ir::ValueType;

std::optional<Heap> abstract_heap(std::uint8_t byte) {
  constexpr std::uint8_t kFirst = 0x69;
  constexpr Heap kHeaps[] = {Heap::Exn,  Heap::Array,    Heap::Struct, Heap::I31,
                             Heap::Eq,   Heap::Any,      Heap::Extern, Heap::Func,
                             Heap::None, Heap::NoExtern, Heap::NoFunc, Heap::NoExn};
  if (byte < kFirst || byte >= kFirst + std::size(kHeaps)) return std::nullopt;
  return kHeaps[byte - kFirst];
}

// The grammar of names, in section 5.2.4: each character in its shortest form, and no surrogate.
bool is_name(std::string_view bytes) {
  constexpr std::uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t i = 0; i < bytes.size();) {
    const auto first = static_cast<std::uint8_t>(bytes[i++]);
    const int length = std::countl_one(first);
    if (length == 0) continue;
    if (length == 1 || length > 4) return false;
    std::uint32_t code = first & 0x7fU >> length;
    for (int k = 1; k < length; ++k, ++i) {
      if (i == bytes.size() || (bytes[i] & 0xc0) != 0x80) return false;
      code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < kLeast[length] || code > 0x10ffff || code >> 11 == 0x1b) return false;
  }
  return true;
}

}  // namespace

void refuse(ModuleError::Kind kind, std::size_t offset, const std::string& cause) {
  throw ModuleError(kind, fmt::format("{:#x}", offset), cause);
}

void limit(std::uint64_t amount, std::uint64_t most, std::string_view what, std::size_t offset) {
  if (amount > most)
    refuse(ModuleError::Kind::OverLimit, offset, fmt::format("more than {} {}", most, what));
}

void Cursor::ended(std::string_view what) const {
  malformed(end_, fmt::format("unexpected end: expected {}", what));
}

bool Cursor::accept(std::uint8_t wanted) {
  if (done() || peek("") != wanted) return false;
  ++at_;
  return true;
}

std::uint8_t Cursor::choice(std::uint8_t greatest, std::string_view what) {
  if (peek(what) > greatest)
    malformed(at_, fmt::format("expected {}, not {:#04x}", what, peek("")));
  return byte(what);
}

std::uint64_t Cursor::integer(unsigned bits, bool is_signed, std::string_view what) {
  const std::size_t start = at_;
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const unsigned next = byte(what);
    value |= std::uint64_t{next & 0x7f} << shift;
    if (shift + 7 >= bits) {
      // What is beyond the last bit must be zeros, or copies of the sign.
      const unsigned used = bits - shift - (is_signed ? 1 : 0);
      if (next >> used != 0 && !(is_signed && next >> used == 0x7fU >> used))
        malformed(start, fmt::format("expected {}, which has at most {} bits", what, bits));
    }
    if (next >= 0x80) continue;
    const bool extends = is_signed && (next & 0x40) != 0 && shift + 7 < 64;
    return extends ? value | UINT64_MAX << (shift + 7) : value;
  }
}

std::uint64_t Cursor::little_endian(unsigned size, std::string_view what) {
  std::uint64_t value = 0;
  for (unsigned i = 0; i < size; ++i) value |= std::uint64_t{byte(what)} << (8 * i);
  return value;
}

std::uint32_t Cursor::count(std::string_view items, std::uint64_t most) {
  const std::size_t start = at_;
  const std::uint32_t length = u32("a count");
  if (length > remaining()) {
    malformed(start, fmt::format("unexpected end: expected {} {}, but {} bytes are left", length,
                                 items, remaining()));
  }
  limit(length, most, items, start);
  return length;
}

std::string_view Cursor::bytes(std::size_t size, std::string_view what) {
  if (size > remaining()) ended(what);
  at_ += size;
  return {module_ + at_ - size, size};
}

std::string_view Cursor::name() {
  const std::size_t start = at_;
  const std::string_view text = bytes(u32("a name's length"), "the rest of a name");
  if (!is_name(text)) malformed(start, "expected a name in UTF-8");
  return text;
}

Cursor Cursor::part(std::string_view what) {
  const std::size_t start = at_;
  const std::uint32_t size = u32("a size");
  if (size > remaining()) {
    malformed(start,
              fmt::format("the module is truncated: {} should have {} bytes, but {} are left", what,
                          size, remaining()));
  }
  Cursor inside = *this;
  inside.end_ = at_ += size;
  return inside;
}

void Cursor::expect_end(std::string_view what) const {
  if (!done())
    malformed(at_, fmt::format("expected the end of {}, but {} bytes are left", what, remaining()));
}

// ---- Types ----

ValueType Cursor::value_type() {
  constexpr Type kNumbers[] = {Type::V128, Type::F64, Type::F32, Type::I64, Type::I32};
  const std::uint8_t first = peek("a value type");
  if (first >= 0x7b && first <= 0x7f) return {kNumbers[byte("") - 0x7b]};
  if (first != 0x63 && first != 0x64 && !abstract_heap(first))
    malformed(at_, fmt::format("expected a value type, not {:#04x}", first));
  return reference_type();
}

ValueType Cursor::reference_type() {
  const std::uint8_t first = byte("a reference type");
  if (first == 0x63 || first == 0x64) return heap_type(first == 0x63);
  const std::optional<Heap> heap = abstract_heap(first);
  if (!heap) malformed(at_ - 1, fmt::format("expected a reference type, not {:#04x}", first));
  return ValueType::reference(*heap, true);
}

ValueType Cursor::heap_type(bool nullable) {
  const std::size_t start = at_;
  const std::uint8_t first = peek("a heap type");
  if (const std::optional<Heap> heap = abstract_heap(first)) {
    ++at_;
    return ValueType::reference(*heap, nullable);
  }
  const std::uint64_t index = integer(33, true, "a heap type");
  if (index > UINT32_MAX) malformed(start, fmt::format("expected a heap type, not {:#04x}", first));
  return ValueType::reference(Heap::Defined, nullable, static_cast<ir::Index>(index));
}

}  // namespace smelt::read
