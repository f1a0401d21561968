#include "translator/emit/wasm2c/glue.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/emit/names.h"
#include "translator/emit/unit.h"
#include "translator/emit/wasm2c/adapters.h"
#include "translator/emit/wasm2c/names.h"
#include "translator/ir/print.h"

namespace smelt::wasm2c {
namespace {

using ir::Index;
using ir::Kind;
using ir::quote;

constexpr std::string_view kLifetime = R"(
{instantiate} {{
  memset(instance, 0, sizeof *instance);
{before}  const smelt_extern imports[] = {{
{links}    {{SMELT_MISSING, {{.tag = NULL}}}},
  }};
  instance->smelt = smelt_w2c_create(&{description}, imports, __func__);
{open_views}  smelt_w2c_start(instance->smelt, {throwing});
}}

void {free}({instance}* instance) {{
{close_views}  smelt_w2c_destroy(instance->smelt);
  instance->smelt = NULL;
}}

wasm_rt_func_type_t {get_func_type}(uint32_t param_count, uint32_t result_count, ...) {{
  va_list types;
  va_start(types, result_count);
  wasm_rt_func_type_t found = smelt_w2c_find_type(&SMELT_W2C_TYPES, param_count, result_count, types);
  va_end(types);
  return found;
}}
)";

class GlueWriter {
 public:
  GlueWriter(emit::Unit& unit, const Interface& interface)
      : unit_(unit),
        module_(unit.module),
        interface_(interface),
        description_(interface.native + "_module") {}

  std::string write() {
    out_ = adapters(module_, interface_) + "\n";
    if (module_.imports.size() > interface_.imports.size()) {
      out_ += fmt::format("static char {}[{}];\n", interface_.hidden("tags"), module_.tags.size());
    }
    for (const Interface::Constant& constant : interface_.constants) {
      out_ += fmt::format("const {} {} = {}u;\n", constant.type, constant.symbol, constant.value);
    }
    for (const auto& [_, source] : interface_.sources) {
      before_ += fmt::format("  instance->{0} = {0};\n", source.member);
    }
    for (Index i = 0; i < module_.imports.size(); ++i)
      links_ += fmt::format("    {{{}}},\n", link(i));
    for (Index i = 0; i < module_.exports.size(); ++i) add_export(i);
    return out_ + fmt::format(kLifetime, fmt::arg("instantiate", interface_.instantiate_head()),
                              fmt::arg("before", before_), fmt::arg("links", links_),
                              fmt::arg("description", description_),
                              fmt::arg("open_views", open_views_),
                              fmt::arg("throwing", throwing(module_, interface_)),
                              fmt::arg("free", interface_.function("free")),
                              fmt::arg("instance", interface_.instance),
                              fmt::arg("close_views", close_views_),
                              fmt::arg("get_func_type", interface_.function("get_func_type")));
  }

 private:
  // ---- Imports ----

  [[nodiscard]] std::string own_tag(Index tag) const {
    return fmt::format("&{}[{}]", interface_.hidden("tags"), tag);
  }

  // The initialiser of an import's smelt_extern.
  std::string link(Index position) {
    const ir::Import& import = module_.imports[position];
    if (import.kind == Kind::Tag) {
      const bool is_own = position >= interface_.imports.size();
      return fmt::format("SMELT_TAG, {{.tag = smelt_w2c_tag({}, {})}}",
                         is_own ? own_tag(import.index) : interface_.imports[position].symbol,
                         quote(module_.types.code(module_.types[module_.tags[import.index].type])));
    }
    if (import.kind == Kind::Func) {
      return fmt::format("SMELT_FUNC, {{.func = {{{}, (smelt_code){}, instance, NULL}}}}",
                         quote(module_.types.code(module_.signature_of(import.index))),
                         import_function(position));
    }
    const Interface::Import& names = interface_.imports[position];
    const std::string object = "instance->" + names.member;
    before_ += fmt::format("  {} = {}({});\n", object, names.symbol,
                           interface_.sources.at(import.module).member);
    imported_objects_[{import.kind, import.index}] = object;
    if (import.kind == Kind::Memory) {
      return fmt::format("SMELT_MEMORY, {{.memory = smelt_w2c_import_memory({}, {}, {})}}", object,
                         module_.memories[import.index].shared, quote(names.label));
    }
    if (import.kind == Kind::Table) {
      const ir::Table& table = module_.tables[import.index];
      return fmt::format("SMELT_TABLE, {{.table = smelt_w2c_import_table({}, {}, {}, {})}}", object,
                         table.element == ir::kFuncRef, table.limits.is64, quote(names.label));
    }
    const ir::Global& global = module_.globals[import.index];
    return fmt::format("SMELT_GLOBAL, {{.global = {{{}, {}, {}}}}}", object,
                       quote(module_.types.code(global.type)), global.is_mutable);
  }

  std::string import_function(Index position) {
    const ir::Import& import = module_.imports[position];
    const Index type = module_.functions[import.index].type;
    const ir::Signature& signature = module_.types[type];
    std::string name = interface_.hidden(fmt::format("import{}", position));
    out_ += fmt::format(
        "\nstatic {} {}(void* instance{}) {{\n"
        "  wasm_rt_funcref_t callee = {{NULL, (wasm_rt_function_ptr_t){}, {{NULL}}, "
        "(({}*)instance)->{}}};\n"
        "  {}{}(&callee{});\n}}\n",
        emit::public_result(signature), name, emit::public_parameters(signature),
        interface_.imports[position].symbol, interface_.instance,
        interface_.sources.at(import.module).member, signature.results.empty() ? "" : "return ",
        to_host(interface_, type), emit::argument_list(signature));
    return name;
  }

  // ---- Exports ----

  // Whether stock and smelt pass its values alike, and no exception needs an entry to stop it.
  [[nodiscard]] bool can_be_bare(Index function) const {
    const ir::Signature& signature = module_.signature_of(function);
    return !module_.uses_exceptions && signature.results.size() < 2 &&
           std::ranges::count(signature.params, ir::kFuncRef) == 0 &&
           std::ranges::count(signature.results, ir::kFuncRef) == 0;
  }

  void add_call(Index function, const std::string& symbol) {
    const Index type = module_.functions[function].type;
    const ir::Signature& signature = module_.types[type];
    const std::string adapted = fmt::format("{}({}{})", to_guest(interface_, type),
                                            unit_.func(function), emit::argument_list(signature));
    const bool is_void = signature.results.empty();
    std::string statements = fmt::format("  {}{};\n", is_void ? "" : "return ", adapted);
    if (can_be_bare(function)) {
      statements = fmt::format("  if (!SMELT_W2C_CAN_CALL_BARE()) {{\n  {}{}  }}\n{}{}", statements,
                               is_void ? "    return;\n" : "", unit_.guest_call(function),
                               unit_.return_result(type));
    }
    out_ += fmt::format(
        "\nSMELT_W2C_EXPORT {0} {1}({2}* instance{3}) {{\n  {4}* self = "
        "({4}*)instance->smelt;\n{5}}}\n",
        stock_result(signature), symbol, interface_.instance, stock_parameters(signature, true),
        unit_.name("instance"), statements);
  }

  void add_export(Index position) {
    const ir::Export& exported = module_.exports[position];
    const std::string& symbol = interface_.exports[position].symbol;
    const std::string arguments =
        fmt::format("instance->smelt, &{}.exports[{}]", description_, position);
    if (exported.kind == Kind::Tag) {
      out_ += fmt::format("\nconst wasm_rt_tag_t {} = {};\n", symbol, own_tag(exported.index));
    } else if (exported.kind == Kind::Func) {
      add_call(exported.index, symbol);
    } else {
      out_ += fmt::format("\n{}* {}({}* instance) {{ return {}; }}\n",
                          object_type(module_, exported.kind, exported.index), symbol,
                          interface_.instance,
                          object({exported.kind, exported.index},
                                 fmt::format("smelt_instance_export({}).as", arguments)));
    }
  }

  // A pointer to a table, memory or global, in stock's form. `native` is its smelt_extern's union.
  std::string object(Interface::Item item, const std::string& native) {
    if (const auto imported = imported_objects_.find(item); imported != imported_objects_.end()) {
      return imported->second;
    }
    const auto [kind, index] = item;
    if (kind == Kind::Global) return native + ".global.value";

    const Interface::View& view = interface_.views.at(item);
    std::string pointer = "&instance->" + view.member;
    if (!opened_.insert(item).second) return pointer;
    const char* what = kind == Kind::Memory ? "memory" : "table";
    open_views_ += fmt::format("  smelt_w2c_export_{0}({1}, {2}.{0}, {3}u);\n", what, pointer,
                               native, view.maximum);
    std::string_view freed;
    if (kind == Kind::Memory) {
      freed = module_.memories[index].shared ? "memory_shared" : "memory";
    } else {
      freed = module_.tables[index].element == ir::kFuncRef ? "funcref_table" : "externref_table";
    }
    close_views_ += fmt::format("  wasm_rt_free_{}({});\n", freed, pointer);
    return pointer;
  }

  emit::Unit& unit_;
  const ir::Module& module_;
  const Interface& interface_;
  std::string description_;
  std::map<Interface::Item, std::string> imported_objects_;
  std::set<Interface::Item> opened_;
  std::string out_, before_, links_, open_views_, close_views_;
};

}  // namespace

std::string glue(emit::Unit& unit, const Interface& interface) {
  return GlueWriter(unit, interface).write();
}

}  // namespace smelt::wasm2c
