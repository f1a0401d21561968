// Reading the numbers, names and types of the binary format (specification, sections 5.2 and 5.3).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "translator/error.h"
#include "translator/ir/types.h"

namespace smelt::read {

// Throws ModuleError, with the offset as its place.
[[noreturn]] void refuse(ModuleError::Kind kind, std::size_t offset, const std::string& cause);

// Refuses the module as past a limit unless `amount` is at most `most`.
void limit(std::uint64_t amount, std::uint64_t most, std::string_view what, std::size_t offset);

// A place in one part of a module: all of it, a section or a function. Nothing is read beyond that
// part. Each `what` names the thing that is expected, for the message if it is malformed.
class Cursor {
 public:
  explicit Cursor(std::string_view module) : module_(module.data()), end_(module.size()) {}

  [[nodiscard]] std::size_t offset() const { return at_; }  // in the module
  [[nodiscard]] std::size_t remaining() const { return end_ - at_; }
  [[nodiscard]] bool done() const { return at_ == end_; }

  [[noreturn]] void malformed(std::size_t offset, const std::string& cause) const {
    refuse(ModuleError::Kind::Malformed, offset, cause);
  }

  [[nodiscard]] std::uint8_t peek(std::string_view what) const {
    if (done()) ended(what);
    return static_cast<std::uint8_t>(module_[at_]);
  }
  std::uint8_t byte(std::string_view what) {
    const std::uint8_t value = peek(what);
    ++at_;
    return value;
  }
  // Reads the next byte if it is this one.
  bool accept(std::uint8_t wanted);
  // A byte that is at most `greatest`.
  std::uint8_t choice(std::uint8_t greatest, std::string_view what);

  std::uint32_t u32(std::string_view what) {
    return peek(what) < 0x80 ? byte(what) : static_cast<std::uint32_t>(integer(32, false, what));
  }
  // In LEB128. A signed one is extended to 64 bits.
  std::uint64_t integer(unsigned bits, bool is_signed, std::string_view what);
  std::uint64_t little_endian(unsigned size, std::string_view what);

  // The length of a list, whose items take a byte or more each.
  std::uint32_t count(std::string_view items, std::uint64_t most = UINT32_MAX);

  std::string_view bytes(std::size_t size, std::string_view what);
  std::string_view name();

  // Reads a size, and skips that many bytes. Returns a cursor over them.
  Cursor part(std::string_view what);
  void expect_end(std::string_view what) const;

  // In these, a defined type's index is still the module's own.
  ir::ValueType value_type();
  ir::ValueType reference_type();
  ir::ValueType heap_type(bool nullable);

 private:
  [[noreturn]] void ended(std::string_view what) const;

  const char* module_;
  std::size_t at_ = 0;
  std::size_t end_;
};

}  // namespace smelt::read
