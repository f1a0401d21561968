// Types of values, and the types that a module defines (specification, sections 2.3 and 3.3).
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smelt::ir {

using Index = std::uint32_t;
inline constexpr Index kNone = UINT32_MAX;

// What code needs to know of a value. Ref and Exn, an exnref, are pointers. I128 and V256, which
// is two vectors, exist only inside functions. Tuple is the type of a call with several results.
enum class Type : std::uint8_t { None, I32, I64, F32, F64, V128, Ref, Exn, I128, V256, Tuple };

// What a reference points to. Bottom is below all the others, and only in unreachable code.
enum class Heap : std::uint8_t {
  Bottom,
  Defined,
  Func,
  NoFunc,
  Extern,
  NoExtern,
  Exn,
  NoExn,
  Any,
  Eq,
  I31,
  Struct,
  Array,
  None,
};

// A value type as the module declares it. With the type None it matches any other.
struct ValueType {
  Type type = Type::None;
  Heap heap = Heap::Bottom;  // these three are for references
  bool nullable = false;
  Index index = 0;  // in Types, if the heap is Defined

  static constexpr ValueType reference(Heap heap, bool nullable, Index index = 0) {
    return {heap == Heap::Exn || heap == Heap::NoExn ? Type::Exn : Type::Ref, heap, nullable,
            index};
  }

  bool operator==(const ValueType&) const = default;
  [[nodiscard]] bool is_exception() const { return type == Type::Exn; }
  [[nodiscard]] bool is_reference() const { return type == Type::Ref || type == Type::Exn; }
  [[nodiscard]] bool has_default() const { return !is_reference() || nullable; }
  [[nodiscard]] ValueType with_null(bool allowed) const { return {type, heap, allowed, index}; }
};

inline constexpr ValueType kFuncRef = ValueType::reference(Heap::Func, true);
inline constexpr ValueType kExternRef = ValueType::reference(Heap::Extern, true);
inline constexpr ValueType kExnRef = ValueType::reference(Heap::Exn, true);

struct Signature {
  std::vector<ValueType> params;
  std::vector<ValueType> results;

  bool operator==(const Signature&) const = default;

  // The type of a call.
  [[nodiscard]] Type result_type() const;
};

// Of a struct, or the element of an array.
struct Field {
  ValueType type;
  std::uint8_t packed_size = 0;  // 1 or 2 for an i32 that is stored in fewer bytes
  bool is_mutable = false;

  // An object holds an exception in a box, which is an ordinary reference.
  [[nodiscard]] Type stored_type() const { return type.is_exception() ? Type::Ref : type.type; }
};

// A function's type is its signature, and the other forms have an empty one.
struct DefinedType : Signature {
  Heap form = Heap::Func;  // or Struct, or Array
  std::vector<Field> fields;
  Index supertype = kNone;
  bool is_final = true;
  Index declared_as = kNone;  // its first index in the module's own type section

  // The length of Types::code, for a function type that is spelt out in full. Any other type has 0,
  // and is known by its digest, which is the same in every module that defines the type.
  std::uint64_t code_length = 0;
  std::array<std::uint8_t, 24> digest = {};
};

// A module's defined types, without duplicates: two types are the same exactly when their indices
// are. They come in recursive groups, and are the same if they are at one place in equal groups.
class Types {
 public:
  const DefinedType& operator[](std::size_t index) const { return types_[index]; }
  [[nodiscard]] const DefinedType& at(std::size_t index) const { return types_.at(index); }
  [[nodiscard]] Index size() const { return static_cast<Index>(types_.size()); }
  [[nodiscard]] auto begin() const { return types_.begin(); }
  [[nodiscard]] auto end() const { return types_.end(); }

  // Returns the index of the group's first member. In `group`, member k is known as size() + k.
  Index add_group(std::vector<DefinedType> group);
  Index add(Signature signature);

  [[nodiscard]] bool is_subtype(Index given, Index wanted) const;
  [[nodiscard]] bool matches(ValueType given, ValueType wanted) const;
  [[nodiscard]] bool matches(std::span<const ValueType> given,
                             std::span<const ValueType> wanted) const;
  [[nodiscard]] bool matches(const Field& given, const Field& wanted) const;
  // Whether `given` may declare `wanted` as its supertype.
  [[nodiscard]] bool extends(const DefinedType& given, const DefinedType& wanted) const;

  // Func, Extern, Exn or Any: what all references of this one's kind match.
  [[nodiscard]] Heap top_of(ValueType reference) const;

  // The runtime's spelling, see <smelt/rt.h>: "i", "!x", "(i:i)"; and "iI:f".
  [[nodiscard]] std::string code(ValueType type) const;
  [[nodiscard]] std::string code(const Signature& signature) const;
  [[nodiscard]] std::string code(const DefinedType& type) const;
  [[nodiscard]] std::string code(const Field& field) const;

  [[nodiscard]] Index depth_of(Index type) const;  // the number of its supertypes

  // As in the text format: "i32", "(func (param i32 i64) (result f32))".
  [[nodiscard]] std::string text(ValueType type) const;
  [[nodiscard]] std::string text(const Signature& signature) const;

 private:
  [[nodiscard]] std::uint64_t code_length_of(const DefinedType& type) const;
  void append_code(std::string& text, ValueType type) const;
  void append_code(std::string& text, const Signature& signature) const;

  std::vector<DefinedType> types_;
  std::map<std::string, Index> groups_;  // by their digests
};

// Whether WebAssembly has this kind of reference even without garbage collection.
inline bool predates_gc(Heap heap) {
  return heap == Heap::Func || heap == Heap::Extern || heap == Heap::Exn || heap == Heap::Defined;
}

// As in the text format. Empty for Defined.
std::string_view name_of(Heap heap);

inline bool is_bottom(Heap heap) {
  return heap == Heap::NoFunc || heap == Heap::NoExtern || heap == Heap::NoExn ||
         heap == Heap::None;
}

// In bytes, on a 64-bit host.
unsigned size_of(Type type);

const char* to_text(Type type);

// In the runtime's spelling; any reference but an exnref is `r`.
char letter_of(Type type);

}  // namespace smelt::ir
