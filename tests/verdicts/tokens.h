// A binary module as a flat list of tokens, which can be changed freely: join() works out each size
// and count again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace smelt::verdicts {

enum class Role : std::uint8_t {
  // These four open a group, which lasts until its Close.
  Sized,  // its size in bytes comes first
  List,   // the number of its items comes first
  Item,   // one of a sequence, which may be left out or repeated
  Part,   // needed where it stands
  Close,

  Byte,     // a flag, a kind, a lane or one byte of an opcode
  Payload,  // a byte of a name, of data or of a float
  Index,
  Number,  // unsigned
  Signed,
  ValueType,  // a signed number, after `prefix` unless that is zero
  HeapType,
  BlockType,
};

// What a List holds, or what an Item or a Part is. One can take the place of another of its sort.
enum class Sort : std::uint8_t {
  None,  // and 1 to 13 are the entries of the section with that id
  Section = 14,
  Subtype,
  Supertypes,
  Composite,
  Field,
  Value,
  Index,
  Limits,
  Element,
  Constant,
  Locals,
  Clause,
  Instruction,
};

struct Token {
  Role role = Role::Close;
  std::uint64_t value = 0;  // a group's Sort
  std::uint8_t prefix = 0;
  std::uint8_t padding = 0;  // needless bytes of LEB128
  std::int8_t skew = 0;      // how far a size or count is off

  [[nodiscard]] bool opens() const { return role < Role::Close; }
  [[nodiscard]] Sort sort() const { return static_cast<Sort>(value); }
};

using Tokens = std::vector<Token>;

inline Token opening(Role role, Sort sort) { return {role, static_cast<std::uint64_t>(sort)}; }

// One past the Close of the group that opens at `start`.
std::size_t end_of(const Tokens& tokens, std::size_t start);

// Throws ModuleError if the module is malformed.
Tokens split(std::string_view module);
std::string join(const Tokens& tokens);

}  // namespace smelt::verdicts
