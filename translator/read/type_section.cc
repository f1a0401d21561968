#include "translator/read/type_section.h"

#include <fmt/format.h>

#include <utility>

#include "translator/read/limits.h"

namespace smelt::read {
namespace {

using ir::Heap;
using ir::Index;

std::vector<ir::ValueType> decode_types(Cursor& cursor, std::string_view what) {
  std::vector<ir::ValueType> types(cursor.count(what, limits::kParameters));
  for (ir::ValueType& type : types) type = cursor.value_type();
  return types;
}

ir::Field decode_field(Cursor& cursor) {
  ir::Field field = {{ir::Type::I32}};
  if (cursor.accept(0x78)) {
    field.packed_size = 1;
  } else if (cursor.accept(0x77)) {
    field.packed_size = 2;
  } else {
    field.type = cursor.value_type();
  }
  field.is_mutable = cursor.choice(1, "a field's mutability") == 1;
  return field;
}

DeclaredType decode_type(Cursor& cursor) {
  DeclaredType declared = {.offset = cursor.offset()};
  ir::DefinedType& type = declared.type;
  type.is_final = !cursor.accept(0x50);
  if (!type.is_final || cursor.accept(0x4f)) {
    declared.supertypes.resize(cursor.count("supertypes"));
    for (Index& supertype : declared.supertypes) supertype = cursor.u32("a supertype");
  }
  switch (const std::uint8_t form = cursor.byte("a type")) {
    case 0x60:
      type.params = decode_types(cursor, "parameters");
      type.results = decode_types(cursor, "results");
      break;
    case 0x5f:
    case 0x5e:
      type.form = form == 0x5f ? Heap::Struct : Heap::Array;
      type.fields.resize(form == 0x5f ? cursor.count("fields", limits::kFields) : 1);
      for (ir::Field& field : type.fields) field = decode_field(cursor);
      break;
    default:
      cursor.malformed(cursor.offset() - 1,
                       fmt::format("expected a function, struct or array type, not {:#04x}", form));
  }
  return declared;
}

ir::DefinedType resolve(Context& context, const DeclaredType& declared, Index own_index) {
  context.offset = declared.offset;
  ir::DefinedType type = declared.type;
  type.declared_as = own_index;
  for (ir::ValueType& param : type.params) param = context.resolve(param);
  for (ir::ValueType& result : type.results) result = context.resolve(result);
  for (ir::Field& field : type.fields) field.type = context.resolve(field.type);
  context.require(declared.supertypes.size() <= 1, "expected a type to have at most one supertype");
  for (const Index supertype : declared.supertypes) {
    if (supertype >= own_index) context.unknown("type", supertype, own_index);
    type.supertype = context.type_indices[supertype];
  }
  return type;
}

}  // namespace

std::vector<DeclaredType> decode_group(Cursor& cursor) {
  std::vector<DeclaredType> group;
  for (Index left = cursor.accept(0x4e) ? cursor.count("types", limits::kItems) : 1; left > 0;
       --left)
    group.push_back(decode_type(cursor));
  return group;
}

void add_group(Context& context, const std::vector<DeclaredType>& declared) {
  ir::Types& types = context.module.types;
  std::vector<Index>& indices = context.type_indices;
  const auto first = static_cast<Index>(indices.size());
  const auto count = static_cast<Index>(declared.size());
  limit(std::uint64_t{first} + count, limits::kItems, "types", context.offset);
  if (count != 1) context.use(ir::Feature::Gc);

  // The members may refer to each other, as if the group were new.
  std::vector<ir::DefinedType> group;
  group.reserve(count);
  for (Index k = 0; k < count; ++k) indices.push_back(types.size() + k);
  for (Index k = 0; k < count; ++k) group.push_back(resolve(context, declared[k], first + k));
  const Index found = types.add_group(std::move(group));

  for (Index k = 0; k < count; ++k) {
    indices[first + k] = found + k;
    context.offset = declared[k].offset;
    const std::uint64_t length = types[found + k].code_length;
    if (length == 0) context.use(ir::Feature::Gc);
    limit(length - (length > 0 ? 1 : 0), limits::kTypeSpelling, "types within one type",
          context.offset);
    limit(types.depth_of(found + k), limits::kSupertypes, "supertypes above a type",
          context.offset);
  }
  for (Index k = 0; k < count; ++k) {
    const ir::DefinedType& type = types[found + k];
    if (type.supertype == ir::kNone || types.extends(type, types[type.supertype])) continue;
    context.offset = declared[k].offset;
    context.invalid(fmt::format("type {} is not a subtype of type {}{}", first + k,
                                declared[k].supertypes[0],
                                types[type.supertype].is_final ? ", which is final" : ""));
  }
}

}  // namespace smelt::read
