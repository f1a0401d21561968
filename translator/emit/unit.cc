#include "translator/emit/unit.h"

#include <fmt/format.h>

#include <algorithm>

namespace smelt::emit {
namespace {

using ir::Type;

// Compilers inline a function of any size that has one caller. Past this size that saves nothing,
// and parts of LLVM take time that grows with the square of the result.
constexpr Index kLargestInlined = 600;

std::string pointer_to(bool imported, char letter, Index index) {
  return fmt::format("{}self->{}{}", imported ? "" : "&", letter, index);
}

// Tells the fault handler whose code the statements run. Every module does it, since a tail call
// can go on from one without guard pages to one with them.
std::string as_guest(bool in_guest, std::string_view statements) {
  return fmt::format("  smelt_thread.in_guest = {};\n{}  smelt_thread.in_guest = {};\n", in_guest,
                     statements, !in_guest);
}

}  // namespace

const char* c_type(Type type) {
  switch (type) {
    case Type::None: return "void";
    case Type::I32: return "u32";
    case Type::I64: return "u64";
    case Type::I128: return "u128";
    case Type::Exn: return "ref";
    default: return to_text(type);
  }
}

const char* c_type(const ir::Field& field) {
  if (field.packed_size == 0) return c_type(field.type.type);
  return field.packed_size == 1 ? "u8" : "u16";
}

const char* value_member(Type type) { return type == Type::Exn ? "ref" : to_text(type); }

std::string parameter_list(const ir::Signature& signature, const Locals& names) {
  std::string text;
  for (Index i = 0; i < signature.params.size(); ++i) {
    text += fmt::format(", {} {}", c_type(signature.params[i].type), names[i]);
  }
  return text;
}

std::string argument_list(const ir::Signature& signature) {
  std::string text;
  for (std::size_t i = 0; i < signature.params.size(); ++i) text += fmt::format(", l{}", i);
  return text;
}

std::string value_list(const std::vector<ir::ValueType>& types, std::string_view array) {
  std::string text;
  for (std::size_t i = 0; i < types.size(); ++i) {
    text += fmt::format(", {}[{}].{}", array, i, value_member(types[i].type));
  }
  return text;
}

std::string Unit::name(std::string_view what) const {
  return fmt::format("{}_{}", plan.options.name, what);
}

std::string Unit::name_for_function(std::string_view what, Index function) const {
  return fmt::format("{}_{}_{}", plan.options.name, what, plan.symbols.functions[function]);
}

std::string Unit::name_for_type(std::string_view what, Index type) const {
  return fmt::format("{}_{}_{}", plan.options.name, what, plan.symbols.types[type]);
}

// ---- The instance ----

std::string Unit::memory(Index index) const {
  return pointer_to(module.memories[index].imported, 'm', index);
}

std::string Unit::table(Index index) const {
  return pointer_to(module.tables[index].imported, 't', index);
}

std::string Unit::tag(Index index) const {
  return pointer_to(module.tags[index].imported, 'e', index);
}

// The first unit names every slot many times, and the others have few to name.
std::string Unit::func_member(Index function) const {
  return fmt::format("funcs[{}]", number_ == 0 ? name_for_function("slot", function)
                                               : std::to_string(plan.func_slot[function]));
}

std::string Unit::func_numbers() const {
  std::string text;
  for (Index f = 0; number_ == 0 && f < module.functions.size(); ++f) {
    if (plan.func_slot[f] != ir::kNone)
      text += fmt::format("  {},\n", name_for_function("slot", f));
  }
  return text.empty() ? text : "\nenum {\n" + text + "};\n";
}

std::string Unit::func(Index function) const { return "&self->" + func_member(function); }

std::string Unit::global(Index index) const {
  const std::string value = "self->" + plan.symbols.globals[index];
  return is_behind_pointer(module.globals[index]) ? "(*" + value + ")" : value;
}

std::string Unit::offset_of(ir::Kind kind, Index index) const {
  constexpr std::string_view kLetters = "ftmge";  // in the order of ir::Kind
  std::string member = fmt::format("{}{}", kLetters[static_cast<int>(kind)], index);
  if (kind == ir::Kind::Func) member = func_member(index);
  if (kind == ir::Kind::Global) member = plan.symbols.globals[index];
  return fmt::format("offsetof({}, {})", name("instance"), member);
}

std::string Unit::context_parameters() const {
  return name("instance* self") + (plan.passes_memory() ? ", u8* mem" : "");
}

std::string Unit::context_arguments() const { return plan.passes_memory() ? "self, mem" : "self"; }

std::string Unit::context_from_instance() const {
  return plan.passes_memory() ? fmt::format("self, ({})->base", memory(0)) : "self";
}

std::string Unit::instance_definition() const {
  std::string text = fmt::format(
      "typedef struct {0} {0};\nstruct {0} {{\n  smelt_instance common;\n", name("instance"));
  const auto slot = [&](std::string_view type, bool is_pointer, char letter, Index index) {
    text += fmt::format("  {}{} {}{};\n", type, is_pointer ? "*" : "", letter, index);
  };
  const auto array = [&](std::string_view type, std::string_view member, std::size_t count) {
    if (count > 0) text += fmt::format("  {} {}[{}];\n", type, member, count);
  };
  for (Index i = 0; i < module.globals.size(); ++i) {
    text += fmt::format("  {}{} {};\n", c_type(module.globals[i].type.type),
                        is_behind_pointer(module.globals[i]) ? "*" : "", plan.symbols.globals[i]);
  }
  for (Index i = 0; i < module.memories.size(); ++i) {
    slot("smelt_memory", module.memories[i].imported, 'm', i);
  }
  for (Index i = 0; i < module.tables.size(); ++i) {
    if (!module.tables[i].constant) slot("smelt_table", module.tables[i].imported, 't', i);
  }
  for (Index i = 0; i < module.tags.size(); ++i) slot("smelt_tag", module.tags[i].imported, 'e', i);
  if (module.callback_table != ir::kNone) text += "  u64 callee;\n";
  if (module.uses_gc()) text += "  smelt_allocator allocator;\n  const smelt_func* foreign;\n";
  array("smelt_func", "funcs", plan.func_slot_count);
  array("smelt_value", "tail_values", plan.tail_value_count);
  array("bool", "data_dropped", module.data.size());
  array("bool", "elements_dropped", module.elements.size());
  return text + "};\n" + func_numbers();
}

// ---- Types ----

std::string Unit::result_type(Index type) {
  const ir::Signature& signature = module.types[type];
  if (signature.result_type() != Type::Tuple) return c_type(signature.result_type());
  std::string tuple = tuple_name(signature);
  if (is_new(tuple)) sections_[kTypes] += tuple_definition(signature);
  return tuple;
}

// Only 32-bit x86 cares; see <smelt/without_x87.h>.
bool Unit::marks_result(Index type) const {
  const Type result = module.types[type].result_type();
  return module.portable && (result == Type::F32 || result == Type::F64);
}

std::string Unit::own_result_type(Index type) {
  return marks_result(type) ? fmt::format("SMELT_RESULT({})", result_type(type))
                            : result_type(type);
}

std::string Unit::call_func(Index type, std::string_view arguments) {
  const std::string call =
      fmt::format("(({})func->code)(func->context{})", external_pointer(type), arguments);
  return marks_result(type) ? fmt::format("SMELT_RECEIVED({}, {})", result_type(type), call) : call;
}

std::string Unit::results_from(Index type, std::string_view array) {
  const std::vector<ir::ValueType>& results = module.types[type].results;
  if (results.empty()) return "";
  const std::string list = value_list(results, array).substr(2);
  return results.size() == 1 ? list : fmt::format("({}){{{}}}", result_type(type), list);
}

std::string Unit::zero_results(Index type) {
  return module.types[type].results.empty() ? "" : fmt::format(" ({}){{0}}", result_type(type));
}

std::string Unit::keep_result(Index type, std::string_view call) {
  if (module.types[type].results.empty()) return fmt::format("  {};\n", call);
  return fmt::format("  {} result = {};\n", result_type(type), call);
}

std::string Unit::return_result(Index type) const {
  return module.types[type].results.empty() ? "" : "  return result;\n";
}

std::string Unit::store_result(Index type) const {
  const std::vector<ir::ValueType>& results = module.types[type].results;
  std::string text;
  for (std::size_t i = 0; i < results.size(); ++i) {
    text += fmt::format("  values[{}].{} = result{};\n", i, value_member(results[i].type),
                        results.size() > 1 ? fmt::format(".r{}", i) : "");
  }
  return text;
}

std::string Unit::shared_object(std::string_view type, const std::string& identifier) {
  if (is_new(identifier)) {
    sections_[kPrototypes] += fmt::format("extern SMELT_SHARED const {} {}[];\n", type, identifier);
  }
  return identifier;
}

std::string Unit::signature(Index type) {
  signatures_.insert(type);
  return shared_object("char", name_for_type("type", type));
}

std::string Unit::pointer_type(Index type, std::string_view kind, const std::string& result,
                               const std::string& parameters) {
  std::string pointer = name_for_type(kind, type);
  if (is_new(pointer))
    sections_[kTypes] += fmt::format("typedef {} (*{})({});\n", result, pointer, parameters);
  return pointer;
}

std::string Unit::internal_pointer(Index type) {
  return pointer_type(type, "code", own_result_type(type),
                      context_parameters() + parameter_list(module.types[type]));
}

std::string Unit::external_pointer(Index type) {
  return pointer_type(type, "extern", result_type(type),
                      "void* context" + parameter_list(module.types[type]));
}

std::string Unit::jump_pointer(Index type) {
  if (!plan.takes_words(type)) return internal_pointer(type);
  return pointer_type(type, "jump", own_result_type(type), context_parameters() + word_list());
}

void Unit::define_helper(const std::string& head, const std::string& statements) {
  sections_[kHelpers] += fmt::format("\n{} {{\n{}}}\n", head, statements);
}

std::string Unit::invoker(Index type) {
  std::string identifier = name_for_type("invoke", type);
  if (!is_new(identifier)) return identifier;
  const std::string call = call_func(type, value_list(module.types[type].params, "values"));
  define_helper(
      fmt::format("static void {}(const smelt_func* func, smelt_value* values)", identifier),
      keep_result(type, call) + store_result(type));
  return identifier;
}

// Other instances report exceptions by a jump, which a module that handles them has to stop.
std::string Unit::foreign_caller(Index type) {
  std::string identifier = name_for_type("foreign", type);
  if (!is_new(identifier)) return identifier;
  const ir::Signature& signature = module.types[type];
  std::string statements;
  if (module.uses_exceptions) {
    statements = fmt::format("  smelt_value values[{}] = {{0}};\n",
                             std::max(signature.params.size(), signature.results.size()) + 1);
    for (std::size_t i = 0; i < signature.params.size(); ++i) {
      statements +=
          fmt::format("  values[{0}].{1} = l{0};\n", i, value_member(signature.params[i].type));
    }
    statements +=
        as_guest(false, fmt::format("  smelt_call_catching({}, func, values);\n", invoker(type)));
    statements += fmt::format("  return {};\n", results_from(type, "values"));
  } else {
    const std::string call = call_func(type, argument_list(signature));
    statements = as_guest(false, keep_result(type, call)) + return_result(type);
  }
  define_helper(fmt::format("SMELT_HELPER {} {}(const smelt_func* func{})", own_result_type(type),
                            identifier, parameter_list(signature)),
                statements);
  return identifier;
}

std::string Unit::type_number(Index type) {
  std::string identifier = name_for_type("number", type);
  if (is_new(identifier))
    sections_[kTypes] +=
        fmt::format("enum {{ {} = {} }};\n", identifier, plan.type_number[type] + 1);
  return identifier;
}

// Code for a smelt_slot, which calls the smelt_func that the expression `func` gives.
std::string Unit::slot_adapter(Index type, std::string_view kind, std::string_view func) {
  std::string code = name_for_type(kind, type);
  const std::string call =
      fmt::format("{}({}{})", foreign_caller(type), func, argument_list(module.types[type]));
  define_helper(fmt::format("static {} {}({}{})", own_result_type(type), code, context_parameters(),
                            parameter_list(module.types[type])),
                keep_result(type, call) + return_result(type));
  return code;
}

std::string Unit::callback_slot(Index type) {
  std::string identifier = name_for_type("beyond", type);
  if (!is_new(identifier)) return identifier;
  const std::string code = slot_adapter(
      type, "host",
      fmt::format("callback_callee(&self->common, {}u, self->callee, {})",
                  module.tables[module.callback_table].limits.minimum, signature(type)));
  sections_[kHelpers] +=
      fmt::format("static const smelt_slot {} = {{(smelt_code){}, 0}};\n", identifier, code);
  return identifier;
}

// ---- Functions ----

std::string Unit::body_name(Index function) const {
  if (function == module.initializer) return name("initialize");
  const std::string& prefix = plan.options.name;
  const bool may_clash =
      plan.units.size() > 1 || plan.options.shares_file || name("").starts_with("fn_");
  return "fn_" + plan.symbols.functions[function] + (may_clash ? "__" + prefix : "");
}

std::string Unit::body_head(Index function, const Locals& names) {
  const ir::Function& code = module.functions[function];
  std::string_view attributes;
  if (code.large_frame != 0 || code.body.size() > kLargestInlined) attributes = "SMELT_NOINLINE ";
  if (code.tier != ir::Tier::Optimized) attributes = "SMELT_UNOPTIMIZED ";
  if (code.fallback_for != ir::kNone) attributes = "SMELT_FALLBACK ";
  return fmt::format("{} {}{} {}({}{})",
                     plan.is_static(function, number_) ? "static" : "SMELT_SHARED", attributes,
                     own_result_type(code.type), body_name(function), context_parameters(),
                     plan.makes_tail_calls[function] && plan.takes_words(code.type)
                         ? word_list()
                         : parameter_list(module.types[code.type], names));
}

std::string Unit::word_list() const {
  std::string text;
  for (std::size_t i = 0; i < plan.word_count; ++i) text += fmt::format(", ref w{}", i);
  return text;
}

std::string Unit::jump_arguments(Index type, std::vector<std::string> values) const {
  if (plan.takes_words(type)) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!module.types[type].params[i].is_reference())
        values[i] = fmt::format("(ref)(uintptr_t)({})", values[i]);
    }
    values.resize(plan.word_count, "NULL");
  }
  std::string text;
  for (const std::string& value : values) text += ", " + value;
  return text;
}

// They are the parameters, or else the elements of an array of smelt_values.
std::string Unit::body_arguments(Index function, std::string_view array) const {
  const ir::Signature& signature = module.signature_of(function);
  if (!plan.makes_tail_calls[function])
    return array.empty() ? argument_list(signature) : value_list(signature.params, array);
  std::vector<std::string> values;
  values.reserve(signature.params.size());
  for (std::size_t i = 0; i < signature.params.size(); ++i) {
    values.push_back(
        array.empty() ? fmt::format("l{}", i)
                      : fmt::format("{}[{}].{}", array, i, value_member(signature.params[i].type)));
  }
  return jump_arguments(module.functions[function].type, std::move(values));
}

std::string Unit::body(Index function) {
  std::string identifier = body_name(function);
  if (is_new(identifier)) sections_[kPrototypes] += body_head(function) + ";\n";
  return identifier;
}

std::string Unit::frame_check(Index function) const {
  const std::uint64_t bytes = module.functions[function].large_frame;
  return bytes == 0 ? "" : fmt::format("  SMELT_CHECK_STACK({});\n", bytes);
}

std::string Unit::callable(Index function) {
  const ir::Function& code = module.functions[function];
  if (!code.imported && code.large_frame == 0 && !plan.makes_tail_calls[function]) {
    return body(function);
  }
  std::string identifier = name_for_function("run", function);
  if (!is_new(identifier)) return identifier;
  const ir::Signature& signature = module.types[code.type];
  const std::string target = code.imported ? foreign_caller(code.type) : body(function);
  const std::string context = code.imported ? func(function) : context_arguments();
  std::string statements =
      frame_check(function) +
      keep_result(code.type, fmt::format("{}({}{})", target, context, body_arguments(function)));
  if (plan.makes_tail_calls[function]) {
    statements += fmt::format(
        "  if (smelt_thread.tail_entry) {{\n"
        "    SMELT_UNUSED smelt_value* values = smelt_run_tail_calls({});\n"
        "    return {};\n"
        "  }}\n",
        module.uses_exceptions, results_from(code.type, "values"));
  }
  define_helper(fmt::format("SMELT_HELPER {} {}({}{})", own_result_type(code.type), identifier,
                            context_parameters(), parameter_list(signature)),
                statements + return_result(code.type));
  return identifier;
}

std::string Unit::guest_call(Index function) {
  const ir::Function& code = module.functions[function];
  std::string call =
      keep_result(code.type, fmt::format("{}({}{})", callable(function), context_from_instance(),
                                         argument_list(module.types[code.type])));
  if (code.may_throw) call += "  if (smelt_thread.exception) smelt_propagate();\n";
  return (module.interruptible ? "  SMELT_CHECK_INTERRUPT();\n" : "") + as_guest(true, call);
}

std::string Unit::entry(Index function) {
  std::string identifier = name_for_function("enter", function);
  if (!is_new(identifier)) return identifier;
  const ir::Function& code = module.functions[function];
  const ir::Signature& signature = module.types[code.type];
  const std::string statements =
      fmt::format("  {}* self = context;\n  SMELT_FIND_STACK();\n", name("instance")) +
      guest_call(function) +
      (marks_result(code.type)
           ? fmt::format("  return SMELT_SENT({}, result);\n", result_type(code.type))
           : return_result(code.type));
  define_helper(fmt::format("SMELT_NOINLINE static {} {}(void* context{})", result_type(code.type),
                            identifier, parameter_list(signature)),
                statements);
  return identifier;
}

std::string Unit::tail_entry(Index function) {
  std::string identifier = name_for_function("bounce", function);
  if (!is_new(identifier)) return identifier;
  const Index type = module.functions[function].type;
  const std::string call = fmt::format("{}({}{})", body(function), context_from_instance(),
                                       body_arguments(function, "values"));
  define_helper(fmt::format("SMELT_HELPER void {}(void* context, smelt_value* values)", identifier),
                fmt::format("  {}* self = context;\n", name("instance")) + frame_check(function) +
                    keep_result(type, call) + "  if (smelt_thread.tail_entry) return;\n" +
                    store_result(type));
  return identifier;
}

// ---- Constant data ----

std::string Unit::slots(Index table) {
  const std::string identifier = name(fmt::format("table{}", table));
  if (!declared_.contains(identifier)) {
    const auto& functions = module.tables[table].constant;
    sections_[kTypes] +=
        fmt::format("enum {{ {}_stored = {} }};\n", identifier, functions ? functions->size() : 0);
  }
  return shared_object("smelt_slot", identifier);
}

std::string Unit::constant_table(Index table) {
  return shared_object("smelt_constant_table", name(fmt::format("table{}_whole", table)));
}

std::string Unit::debug_data() { return shared_object("char", name("debug_data")); }

std::string Unit::tail_slots(Index table) {
  return shared_object("smelt_tail_slot", name(fmt::format("tail_table{}", table)));
}

std::string Unit::data() { return shared_object("char", name("data")); }

std::string Unit::data_segments() { return shared_object("smelt_data_segment", name("segments")); }

std::string Unit::counters() {
  std::string identifier = name("counters");
  if (is_new(identifier))
    sections_[kPrototypes] += fmt::format("extern SMELT_SHARED u64 {}[];\n", identifier);
  return identifier;
}

std::string Unit::element_items(Index segment) {
  std::string identifier = name(fmt::format("elements{}", segment));
  if (!is_new(identifier)) return identifier;
  std::string& text = sections_[kHelpers];
  text += fmt::format("\nstatic const int32_t {}[] = {{\n", identifier);
  for (const ir::ConstStep& item : module.elements[segment].items) {
    const auto index = static_cast<Index>(item.bits);
    if (item.op == ir::Op::RefFunc) {
      text += fmt::format("  {},\n", offset_of(ir::Kind::Func, index));
    } else if (item.op == ir::Op::GlobalGet) {
      text += fmt::format("  -(int32_t){},\n", offset_of(ir::Kind::Global, index));
    } else {
      text += "  0,\n";
    }
  }
  text += "  0};\n";
  return identifier;
}

std::string Unit::text(std::string code) const {
  std::string file = banner(plan.options.origin);
  if (module.portable) file += "#define SMELT_PORTABLE\n";
  if (module.unchecked_stack != ir::kUsualUncheckedStack)
    file += fmt::format("#define SMELT_UNCHECKED_STACK {}\n", module.unchecked_stack);
  file += module.uses_gc() ? "#include <smelt/objects.h>\n" : "#include <smelt/code.h>\n";
  for (const std::string& header : headers_) file += fmt::format("#include {}\n", header);
  file += "\n" + instance_definition();
  for (const std::string& section : sections_) {
    if (!section.empty()) file += (section.starts_with('\n') ? "" : "\n") + section;
  }
  // The code can be hundreds of megabytes, and most often has room to spare.
  code.insert(0, file);
  return code;
}

}  // namespace smelt::emit
