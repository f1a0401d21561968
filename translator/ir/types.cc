#include "translator/ir/types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/SHA256.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace smelt::ir {
namespace {

constexpr std::string_view kHeapNames[] = {"bot",      "",       "func",  "nofunc", "extern",
                                           "noextern", "exn",    "noexn", "any",    "eq",
                                           "i31",      "struct", "array", "none"};
constexpr std::string_view kHeapLetters = "--rRxXeEaqjsyn";

// Hashes a group so that two are equal, in any modules, exactly when their digests are. Modules
// that were translated earlier hold such digests, so what goes into one can never change.
class GroupHash {
 public:
  explicit GroupHash(const Types& earlier) : earlier_(earlier) {}

  void add(const DefinedType& type) {
    text_ += {kHeapLetters[static_cast<int>(type.form)], type.is_final ? 'F' : 'O'};
    if (type.supertype != kNone) add_defined(type.supertype);
    for (const ValueType value : type.params) add(value);
    text_ += ':';
    for (const ValueType value : type.results) add(value);
    for (const Field& field : type.fields) {
      add(field.type);
      text_ += static_cast<char>('0' + 2 * field.packed_size + (field.is_mutable ? 1 : 0));
    }
    text_ += ';';
    hash_.update(std::exchange(text_, {}));
  }

  std::string finish() {
    const auto bytes = hash_.final();
    return {bytes.begin(), bytes.end()};
  }

 private:
  void add_defined(Index type) {
    if (type >= earlier_.size()) {
      text_ += fmt::format("({})", type - earlier_.size());
    } else {
      text_.append("{").append(earlier_[type].digest.begin(), earlier_[type].digest.end());
    }
  }

  void add(ValueType value) {
    text_ += value.is_reference() ? (value.nullable ? '?' : '!') : letter_of(value.type);
    if (value.is_reference()) text_ += kHeapLetters[static_cast<int>(value.heap)];
    if (value.heap == Heap::Defined) add_defined(value.index);
  }

  const Types& earlier_;
  llvm::SHA256 hash_;
  std::string text_;
};

std::string digest_text(const DefinedType& type) {
  return fmt::format("{{{:02x}}}", fmt::join(type.digest, ""));
}

}  // namespace

Type Signature::result_type() const {
  if (results.size() > 1) return Type::Tuple;
  return results.empty() ? Type::None : results[0].type;
}

unsigned size_of(Type type) {
  switch (type) {
    case Type::None: return 0;
    case Type::I32:
    case Type::F32: return 4;
    case Type::I64:
    case Type::F64:
    case Type::Ref:
    case Type::Exn: return 8;
    case Type::V256: return 32;
    default: return 16;
  }
}

std::string_view name_of(Heap heap) { return kHeapNames[static_cast<int>(heap)]; }

const char* to_text(Type type) {
  switch (type) {
    case Type::None: return "none";
    case Type::I32: return "i32";
    case Type::I64: return "i64";
    case Type::F32: return "f32";
    case Type::F64: return "f64";
    case Type::V128: return "v128";
    case Type::Ref: return "ref";
    case Type::Exn: return "exn";
    case Type::I128: return "i128";
    case Type::V256: return "v256";
    case Type::Tuple: return "tuple";
  }
  return "";
}

char letter_of(Type type) { return "-iIfFvrewV-"[static_cast<int>(type)]; }

// ---- Equality ----

Index Types::add_group(std::vector<DefinedType> group) {
  GroupHash hash(*this);
  for (const DefinedType& type : group) hash.add(type);
  const auto [entry, is_new] = groups_.try_emplace(hash.finish(), size());
  if (!is_new) return entry->second;
  if (group.size() == 1) group[0].code_length = code_length_of(group[0]);
  for (DefinedType& type : group) {
    llvm::SHA256 member;
    member.update(entry->first + std::to_string(size() - entry->second));
    std::copy_n(member.final().begin(), type.digest.size(), type.digest.begin());
    types_.push_back(std::move(type));
  }
  return entry->second;
}

Index Types::add(Signature signature) { return add_group({DefinedType{std::move(signature)}}); }

// It stops growing where no module could be accepted, so that it cannot overflow.
std::uint64_t Types::code_length_of(const DefinedType& type) const {
  if (type.form != Heap::Func || !type.is_final || type.supertype != kNone) return 0;
  std::uint64_t length = 1;
  for (const auto* list : {&type.params, &type.results}) {
    for (const ValueType value : *list) {
      length += value.is_reference() && !value.nullable ? 2 : 1;
      if (value.heap != Heap::Defined) continue;
      if (value.index >= size() || types_[value.index].code_length == 0) return 0;
      length += types_[value.index].code_length + 1;
    }
  }
  return std::min<std::uint64_t>(length, UINT32_MAX);
}

// ---- Subtyping ----

bool Types::is_subtype(Index given, Index wanted) const {
  while (given != kNone && given > wanted) given = types_[given].supertype;
  return given == wanted;
}

Index Types::depth_of(Index type) const {
  Index depth = 0;
  while ((type = types_[type].supertype) != kNone) ++depth;
  return depth;
}

Heap Types::top_of(ValueType reference) const {
  switch (reference.heap == Heap::Defined ? types_[reference.index].form : reference.heap) {
    case Heap::Bottom: return Heap::Bottom;
    case Heap::Func:
    case Heap::NoFunc: return Heap::Func;
    case Heap::Extern:
    case Heap::NoExtern: return Heap::Extern;
    case Heap::Exn:
    case Heap::NoExn: return Heap::Exn;
    default: return Heap::Any;
  }
}

bool Types::matches(ValueType given, ValueType wanted) const {
  if (given == wanted || given.type == Type::None) return true;
  if (!given.is_reference() || !wanted.is_reference()) return false;
  if (given.nullable && !wanted.nullable) return false;
  if (given.heap == Heap::Bottom) return true;
  const Heap top = top_of(given);
  if (top != top_of(wanted)) return false;
  if (wanted.heap == top || is_bottom(given.heap)) return true;
  if (wanted.heap == Heap::Defined)
    return given.heap == Heap::Defined && is_subtype(given.index, wanted.index);
  const Heap form = given.heap == Heap::Defined ? types_[given.index].form : given.heap;
  return form == wanted.heap || (wanted.heap == Heap::Eq && form != Heap::Any);
}

bool Types::matches(std::span<const ValueType> given, std::span<const ValueType> wanted) const {
  return std::ranges::equal(given, wanted, [&](ValueType a, ValueType b) { return matches(a, b); });
}

bool Types::matches(const Field& given, const Field& wanted) const {
  return given.packed_size == wanted.packed_size && given.is_mutable == wanted.is_mutable &&
         (wanted.is_mutable ? given.type == wanted.type : matches(given.type, wanted.type));
}

bool Types::extends(const DefinedType& given, const DefinedType& wanted) const {
  return !wanted.is_final && given.form == wanted.form && matches(wanted.params, given.params) &&
         matches(given.results, wanted.results) && given.fields.size() >= wanted.fields.size() &&
         std::equal(wanted.fields.begin(), wanted.fields.end(), given.fields.begin(),
                    [&](const Field& above, const Field& below) { return matches(below, above); });
}

// ---- Spelling ----

// These two recurse no deeper than a code is long, which read/limits.h bounds.
void Types::append_code(std::string& text, ValueType type) const {
  if (type.is_reference() && !type.nullable) text += '!';
  if (type.heap != Heap::Defined) {
    text += type.is_reference() ? kHeapLetters[static_cast<int>(type.heap)] : letter_of(type.type);
    return;
  }
  const DefinedType& target = types_[type.index];
  if (target.code_length == 0) {
    text += target.form == Heap::Func ? 'c' : kHeapLetters[static_cast<int>(target.form)];
    text += digest_text(target);
    return;
  }
  text += '(';
  append_code(text, target);
  text += ')';
}

void Types::append_code(std::string& text, const Signature& signature) const {
  for (const ValueType type : signature.params) append_code(text, type);
  text += ':';
  for (const ValueType type : signature.results) append_code(text, type);
}

std::string Types::code(ValueType type) const {
  std::string text;
  append_code(text, type);
  return text;
}

std::string Types::code(const Signature& signature) const {
  std::string text;
  append_code(text, signature);
  return text;
}

std::string Types::code(const DefinedType& type) const {
  std::string text = type.code_length == 0 ? digest_text(type) : "";
  append_code(text, type);
  return text;
}

std::string Types::code(const Field& field) const {
  if (field.packed_size == 0) return code(field.type);
  return field.packed_size == 1 ? "b" : "h";
}

std::string Types::text(ValueType type) const {
  if (!type.is_reference()) return to_text(type.type);
  std::string heap(name_of(type.heap));
  if (type.heap == Heap::Defined) {
    const DefinedType& target = types_[type.index];
    heap = target.code_length != 0 ? "(" + code(target) + ")" : std::to_string(target.declared_as);
  } else if (type.nullable && !is_bottom(type.heap)) {
    return heap + "ref";
  }
  return (type.nullable ? "(ref null " : "(ref ") + heap + ")";
}

std::string Types::text(const Signature& signature) const {
  const auto list = [&](const std::string& keyword, const std::vector<ValueType>& types) {
    std::string words;
    for (const ValueType type : types) words += " " + text(type);
    return words.empty() ? words : " (" + keyword + words + ")";
  };
  return "(func" + list("param", signature.params) + list("result", signature.results) + ")";
}

}  // namespace smelt::ir
