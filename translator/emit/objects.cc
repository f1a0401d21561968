#include "translator/emit/objects.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "translator/ir/print.h"

namespace smelt::emit {
namespace {

using ir::Heap;

std::string name_of_type(const ir::Types& types, Index type) {
  if (type == ir::kNone) return "NULL";
  return ir::quote(types.code(ir::ValueType::reference(Heap::Defined, true, type)));
}

std::string what_it_may_be(ir::Cast cast) {
  std::vector<std::string_view> flags;
  if (cast.may_be_i31) flags.emplace_back("MAY_BE_I31");
  if (cast.may_be_null) flags.emplace_back("MAY_BE_NULL");
  if (cast.may_be_null && cast.null_passes) flags.emplace_back("NULL_PASSES");
  return flags.empty() ? "OBJECT" : fmt::format("{}", fmt::join(flags, " | "));
}

// A function type's text may be long, so all fields of that type share it.
std::string name_of_field_type(Unit& unit, const ir::Field& field, std::set<std::string>& shared,
                               std::string& out) {
  const ir::Types& types = unit.module.types;
  const ir::ValueType type = field.type;
  if (type.heap != Heap::Defined || types[type.index].form != Heap::Func)
    return ir::quote(types.code(field));
  std::string name = unit.name_for_type(type.nullable ? "nullable" : "reference", type.index);
  if (shared.insert(name).second)
    out += fmt::format("static const char {}[] = {};\n", name, ir::quote(types.code(field)));
  return name;
}

// Returns the name of their array.
std::string define_fields(Unit& unit, Index type, std::set<std::string>& shared, std::string& out) {
  const ir::DefinedType& defined = unit.module.types[type];
  if (defined.fields.empty()) return "NULL";
  std::string name = unit.name_for_type("fields", type);
  std::string rows;
  for (Index k = 0; k < defined.fields.size(); ++k) {
    const std::string offset =
        defined.form == Heap::Array
            ? "0"
            : fmt::format("offsetof({}, {})", unit.object(type), unit.field_member(type, k));
    rows +=
        fmt::format("  {{{}, {}, {}}},\n", name_of_field_type(unit, defined.fields[k], shared, out),
                    offset, defined.fields[k].is_mutable);
  }
  out += fmt::format("static const smelt_field {}[] = {{\n{}}};\n", name, rows);
  return name;
}

}  // namespace

// ---- Names, and what they need declared ----

// A subtype starts with its supertype's fields, so either's struct finds them.
std::string Unit::object(Index type) {
  std::string identifier = name_for_type("object", type);
  if (!is_new(identifier)) return identifier;
  std::string& text = sections_[kTypes];
  text += "typedef struct __attribute__((may_alias)) {\n  const smelt_type* type;\n";
  const std::vector<ir::Field>& fields = module.types[type].fields;
  for (Index k = 0; k < fields.size(); ++k) {
    text +=
        fmt::format("  {}{} {};\n", c_type(fields[k]),
                    fields[k].type.type == ir::Type::V128 ? "_element" : "", field_member(type, k));
  }
  text += fmt::format("}} {};\n", identifier);
  object_type(type);
  return identifier;
}

std::string Unit::object_type(Index type) {
  std::string identifier = name_for_type("object", type) + "__type";
  if (is_new(identifier))
    sections_[kPrototypes] +=
        fmt::format("extern SMELT_SHARED const smelt_type* {};\n", identifier);
  return identifier;
}

std::string Unit::field_member(Index type, Index field) const {
  const auto named = module.field_names.find({module.types[type].declared_as, field});
  const std::string stem = named == module.field_names.end() ? "" : readable(named->second);
  return fmt::format("f{}{}{}", field, stem.empty() ? "" : "_", stem);
}

std::string Unit::direct_list() { return shared_object("smelt_direct", name("direct_list")); }

std::string Unit::directs() {
  const std::string identifier = name("directs");
  if (is_new(identifier)) {
    const std::string members =
        plan.own_func_count == 0
            ? "0"
            : fmt::format("{}, &self->funcs[{}], {}", direct_list(),
                          plan.func_slot_count - plan.own_func_count, plan.own_func_count);
    define_helper(
        fmt::format("SMELT_HELPER smelt_directs {}({}* self)", identifier, name("instance")),
        fmt::format("  return (smelt_directs){{{}}};\n", members));
  }
  return identifier + "(self)";
}

std::string Unit::foreign_direct(Index type) {
  std::string identifier = name_for_type("outward", type);
  if (!is_new(identifier)) return identifier;
  const std::string code = slot_adapter(type, "leave", "self->foreign");
  sections_[kHelpers] +=
      fmt::format("static const smelt_direct {} = {{{{(smelt_code){}, 0}}, {{NULL, NULL}}}};\n",
                  identifier, code);
  return identifier;
}

// ---- Code ----

std::string subtype_arguments(Unit& unit, Index type) {
  return fmt::format("{}, {}, {}, {}", unit.directs(), unit.type_number(type),
                     unit.plan.subtype_count[type], unit.signature(type));
}

std::string test_expression(Unit& unit, const ir::Inst& test, const std::string& operand) {
  const std::string common = operand + ", " + what_it_may_be(test.cast);
  switch (test.cast.heap) {
    case Heap::I31: return fmt::format("is_i31({})", common);
    case Heap::Eq: return fmt::format("is_eq({})", common);
    case Heap::Struct: return fmt::format("is_of_form({}, SMELT_FORM_STRUCT)", common);
    case Heap::Array: return fmt::format("is_of_form({}, SMELT_FORM_ARRAY)", common);
    default: break;
  }
  const ir::DefinedType& type = unit.module.types[test.object];
  if (type.form == Heap::Func)
    return fmt::format("is_function({}, {})", common, subtype_arguments(unit, test.object));
  if (type.is_final)
    return fmt::format("is_exactly({}, {})", common, unit.object_type(test.object));
  return fmt::format("is_below({}, {}, {})", common, unit.object_type(test.object),
                     unit.module.types.depth_of(test.object));
}

// ---- The description ----

// The collector is installed as the program starts, so that it also sees the instances without GC
// that come before this module's first.
std::string heap_description(Unit& unit) {
  const ir::Types& types = unit.module.types;
  std::string out = "\n";
  std::string records;
  std::set<std::string> shared;
  Index count = 0;
  for (Index type = 0; type < types.size(); ++type) {
    if (types[type].code_length != 0) continue;
    out += fmt::format("const smelt_type* {};\n", unit.object_type(type));
    const std::string fields = define_fields(unit, type, shared, out);
    records += fmt::format("  {{&{}, {}, {}, {}, {}}},\n", unit.object_type(type),
                           name_of_type(types, type), name_of_type(types, types[type].supertype),
                           fields, types[type].fields.size());
    ++count;
  }
  if (count > 0) {
    out += fmt::format("\nstatic const smelt_type_record {}[] = {{\n{}}};\n", unit.name("records"),
                       records);
  }
  return out + fmt::format(
                   "\nstatic const smelt_module_heap {} = {{\n"
                   "  smelt_prepare_heap, {}, {}, offsetof({}, allocator), {}}};\n"
                   "\n__attribute__((constructor)) static void {}(void) {{ "
                   "smelt_install_collector(); }}\n",
                   unit.name("heap"), count > 0 ? unit.name("records") : "NULL", count,
                   unit.name("instance"), unit.module.collects_always, unit.name("install"));
}

}  // namespace smelt::emit
