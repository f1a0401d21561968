#include "translator/emit/wasm2c/header.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/emit/wasm2c/names.h"

namespace smelt::wasm2c {
namespace {

using ir::Index;
using ir::Kind;

constexpr std::string_view kHeader =
    R"(// A WebAssembly module behind wasm2c's interface.
#ifndef {guard}
#define {guard}

#include "wasm-rt.h"

#ifndef SMELT_WASM_RT_H
#error "this wasm-rt.h is not smelt's; put `smelt wasm2c --runtime-dir` first on the include path"
#endif

#include "wasm-rt-exceptions.h"

#ifndef WASM_RT_CORE_TYPES_DEFINED
#define WASM_RT_CORE_TYPES_DEFINED
{core_types}#endif
{vector_type}
#ifdef __cplusplus
extern "C" {{
#endif
{structs}
// It must stay in one place from instantiation until it is freed.
typedef struct {instance} {{
{members}  struct smelt_instance* smelt;
}} {instance};

{instantiate};
void {free}({instance}* instance);

// Takes a wasm_rt_type_t for each parameter and result. Null if the module has no such type.
wasm_rt_func_type_t {get_func_type}(uint32_t param_count, uint32_t result_count, ...);
{declarations}
#ifdef __cplusplus
}}
#endif

#endif
)";

constexpr std::string_view kVectorType = R"(
#ifndef WASM_RT_SIMD_TYPE_DEFINED
#define WASM_RT_SIMD_TYPE_DEFINED
#include <simde/wasm/simd128.h>
typedef simde_v128_t v128;
#endif
)";

std::string core_types() {
  std::string text;
  for (const int bits : {8, 16, 32, 64}) {
    text += fmt::format("typedef uint{0}_t u{0};\ntypedef int{0}_t s{0};\n", bits);
  }
  return text + "typedef float f32;\ntypedef double f64;\n";
}

bool declares_vectors(const ir::Module& module) {
  const auto is_vector = [](const ir::ValueType& type) { return type.type == ir::Type::V128; };
  const auto has_vector = [&](const ir::Signature& signature) {
    return std::ranges::any_of(signature.params, is_vector) ||
           std::ranges::any_of(signature.results, is_vector);
  };
  return std::ranges::any_of(module.types, has_vector) ||
         std::ranges::any_of(module.globals, is_vector, &ir::Global::type);
}

// Also those that only a function reference or a tag's payload can show.
std::string structs(const ir::Module& module, const Interface& interface) {
  std::string text = interface.sources.empty() ? "" : "\n";
  for (const auto& [_, source] : interface.sources) text += source.type + ";\n";
  std::set<std::string> definitions;
  for (const ir::Signature& signature : module.types) {
    if (has_stock_form(signature)) definitions.insert(multi_definition(signature));
  }
  for (const ir::Tag& tag : module.tags) {
    const ir::Signature payload = {.results = module.types[tag.type].params};
    if (has_stock_form(payload)) definitions.insert(multi_definition(payload));
  }
  for (const std::string& definition : definitions) text += definition;
  return text;
}

std::string members(const ir::Module& module, const Interface& interface) {
  std::string text;
  for (const auto& [_, source] : interface.sources) {
    text += fmt::format("  {}* {};\n", source.type, source.member);
  }
  for (Index i = 0; i < module.imports.size(); ++i) {
    if (interface.imports[i].member.empty()) continue;
    text += fmt::format("  {}* {};\n",
                        object_type(module, module.imports[i].kind, module.imports[i].index),
                        interface.imports[i].member);
  }
  for (const auto& [item, view] : interface.views) {
    text += fmt::format("  {} {};\n", object_type(module, item.first, item.second), view.member);
  }
  return text;
}

std::string declaration(const ir::Module& module, Kind kind, Index index, const std::string& symbol,
                        const std::string& owner) {
  if (kind == Kind::Tag) return "extern const wasm_rt_tag_t " + symbol;
  if (kind != Kind::Func) {
    return fmt::format("{}* {}({}*)", object_type(module, kind, index), symbol, owner);
  }
  const ir::Signature& signature = module.signature_of(index);
  return fmt::format("{} {}({}*{})", stock_result(signature), symbol, owner,
                     stock_parameters(signature, false));
}

std::string declarations(const ir::Module& module, const Interface& interface) {
  std::string text;
  const auto add = [&](const auto& item, const auto& names, const std::string& owner) {
    text += fmt::format("\n// {}: {}\n{};\n", names.label, describe(module, item.kind, item.index),
                        declaration(module, item.kind, item.index, names.symbol, owner));
  };
  for (Index i = 0; i < module.imports.size(); ++i) {
    if (interface.imports[i].repeats) continue;
    add(module.imports[i], interface.imports[i],
        interface.sources.at(module.imports[i].module).type);
  }
  if (!interface.constants.empty()) text += "\n// What the imported tables and memories ask for.\n";
  for (const Interface::Constant& constant : interface.constants) {
    text += fmt::format("extern const {} {};\n", constant.type, constant.symbol);
  }
  for (Index i = 0; i < module.exports.size(); ++i) {
    add(module.exports[i], interface.exports[i], interface.instance);
  }
  return text;
}

}  // namespace

std::string header(const ir::Module& module, const Interface& interface) {
  return fmt::format(kHeader, fmt::arg("guard", interface.hidden("H_INCLUDED")),
                     fmt::arg("core_types", core_types()),
                     fmt::arg("vector_type", declares_vectors(module) ? kVectorType : ""),
                     fmt::arg("structs", structs(module, interface)),
                     fmt::arg("instance", interface.instance),
                     fmt::arg("members", members(module, interface)),
                     fmt::arg("instantiate", interface.instantiate_head()),
                     fmt::arg("free", interface.function("free")),
                     fmt::arg("get_func_type", interface.function("get_func_type")),
                     fmt::arg("declarations", declarations(module, interface)));
}

}  // namespace smelt::wasm2c
