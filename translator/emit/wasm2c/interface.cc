#include "translator/emit/wasm2c/interface.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/emit/wasm2c/names.h"
#include "translator/error.h"
#include "translator/ir/print.h"

namespace smelt::wasm2c {
namespace {

using ir::Kind;
using ir::quote;

[[noreturn]] void refuse(const std::string& cause) {
  throw ModuleError(ModuleError::Kind::Invalid, "", cause);
}

// In pages or elements. Where the module gives none, it is all that the addresses reach.
std::uint64_t maximum_of(const ir::Module& module, Kind kind, ir::Index index) {
  if (kind == Kind::Table) {
    return std::min<std::uint64_t>(module.tables[index].limits.maximum.value_or(UINT32_MAX),
                                   UINT32_MAX);
  }
  const ir::Memory& memory = module.memories[index];
  const std::uint64_t last_page =
      (memory.limits.is64 ? UINT64_MAX : UINT32_MAX) >> memory.page_size_log2;
  return memory.limits.maximum.value_or(last_page + (memory.page_size_log2 > 0 ? 1 : 0));
}

std::vector<ir::ValueType> value_types(const ir::Module& module, Kind kind, ir::Index index) {
  if (kind == Kind::Memory) return {};
  if (kind == Kind::Table) return {module.tables[index].element};
  if (kind == Kind::Global) return {module.globals[index].type};
  const ir::Signature& signature =
      kind == Kind::Func ? module.signature_of(index) : module.types[module.tags[index].type];
  std::vector<ir::ValueType> types = signature.params;
  types.insert(types.end(), signature.results.begin(), signature.results.end());
  return types;
}

}  // namespace

std::string object_type(const ir::Module& module, Kind kind, ir::Index index) {
  if (kind == Kind::Global) return stock_type(module.globals[index].type);
  if (kind == Kind::Memory) {
    return module.memories[index].shared ? "wasm_rt_shared_memory_t" : "wasm_rt_memory_t";
  }
  return module.tables[index].element == ir::kFuncRef ? "wasm_rt_funcref_table_t"
                                                      : "wasm_rt_externref_table_t";
}

Interface::Interface(const ir::Module& module, std::string_view module_name)
    : name(mangle_module(module_name)), instance("w2c_" + name), native("w2cn_" + name) {
  claim(instance, "the module's name " + quote(module_name), "");
  std::map<std::string, std::string> source_of_type;
  for (const ir::Import& import : module.imports) {
    if (sources.contains(import.module)) continue;
    const std::string tag = "w2c_" + mangle_module(import.module);
    if (const auto [other, is_new] = source_of_type.emplace(tag, import.module); !is_new) {
      refuse(fmt::format("the imported modules {} and {} are both {} in wasm2c's names",
                         quote(other->second), quote(import.module), tag));
    }
    sources[import.module] = {"struct " + tag, new_member(tag + "_instance")};
  }
  for (const ir::Import& import : module.imports) add_import(module, import);
  for (const ir::Export& exported : module.exports) add_export(module, exported);
}

std::string Interface::function(std::string_view what) const {
  return fmt::format("wasm2c_{}_{}", name, what);
}

std::string Interface::hidden(std::string_view what) const {
  return fmt::format("{}_w2c_{}", native, what);
}

std::string Interface::hidden_for_type(std::string_view what, ir::Index type) const {
  return hidden(fmt::format("{}_{}", what, type_stems[type]));
}

std::string Interface::instantiate_head() const {
  std::string head = fmt::format("void {}({}* instance", function("instantiate"), instance);
  for (const auto& [_, source] : sources)
    head += fmt::format(", {}* {}", source.type, source.member);
  return head + ")";
}

void Interface::add_import(const ir::Module& module, const ir::Import& import) {
  Import added = {
      .symbol = fmt::format("w2c_{}_{}", mangle_module(import.module), mangle_name(import.name)),
      .label = fmt::format("import {} {}", quote(import.module), quote(import.name))};
  check_form(module, {import.kind, import.index}, added.label);
  // One getter can serve imports that differ only in their limits.
  const bool has_getter = import.kind != Kind::Func && import.kind != Kind::Tag;
  added.repeats = !claim(added.symbol, added.label,
                         has_getter ? "a " + object_type(module, import.kind, import.index)
                                    : describe(module, import.kind, import.index));
  if (has_getter) added.member = new_member(added.symbol);
  if (!added.repeats) add_constants(module, import);
  imports.push_back(std::move(added));
}

void Interface::add_constants(const ir::Module& module, const ir::Import& import) {
  const auto add = [&](std::string_view type, std::string_view what, std::uint64_t value) {
    constants.push_back({type,
                         function(fmt::format("{}_{}_{}", what, mangle_module(import.module),
                                              mangle_name(import.name))),
                         value});
  };
  if (import.kind == Kind::Table) {
    add("u32", "min",
        std::min<std::uint64_t>(module.tables[import.index].limits.minimum, UINT32_MAX));
    add("u32", "max", maximum_of(module, import.kind, import.index));
  } else if (import.kind == Kind::Memory) {
    const ir::Memory& memory = module.memories[import.index];
    add("u64", "min", memory.limits.minimum);
    add("u64", "max", maximum_of(module, import.kind, import.index));
    add("u8", "is64", memory.limits.is64 ? 1 : 0);
    add("u32", "pagesize", std::uint64_t{1} << memory.page_size_log2);
  }
}

void Interface::add_export(const ir::Module& module, const ir::Export& exported) {
  const Item item = {exported.kind, exported.index};
  Export added = {.symbol = fmt::format("{}_{}", instance, mangle_name(exported.name)),
                  .label = "export " + quote(exported.name)};
  check_form(module, item, added.label);
  claim(added.symbol, added.label, describe(module, exported.kind, exported.index));
  if (exported.kind == Kind::Tag && module.tags[exported.index].imported) {
    refuse(added.label + " is an imported tag, which wasm2c's interface cannot pass on");
  }
  const bool needs_view =
      (exported.kind == Kind::Table && !module.tables[exported.index].imported) ||
      (exported.kind == Kind::Memory && !module.memories[exported.index].imported);
  if (needs_view && !views.contains(item)) {
    views[item] = {new_member("w2c_" + mangle_name(exported.name)),
                   maximum_of(module, exported.kind, exported.index)};
  }
  exports.push_back(std::move(added));
}

void Interface::check_form(const ir::Module& module, Item item, const std::string& label) {
  const auto [kind, index] = item;
  for (const ir::ValueType& type : value_types(module, kind, index)) {
    // The host would write a global through a pointer, unseen, in a form that guests cannot read.
    if (!has_stock_form(type) || (kind == Kind::Global && type == ir::kFuncRef)) {
      refuse(
          fmt::format("{} has the type {}, which `smelt wasm2c` cannot show to a host; "
                      "`smelt translate` can",
                      label, describe(module, kind, index)));
    }
    shows_funcref |= type == ir::kFuncRef;
  }
}

bool Interface::claim(const std::string& symbol, const std::string& label,
                      const std::string& type) {
  const auto [claimed, is_new] = claims_.emplace(symbol, std::pair(label, type));
  if (is_new) return true;
  const auto& [other_label, other_type] = claimed->second;
  if (other_label != label) {
    refuse(fmt::format("{} and {} are both {} in wasm2c's names", other_label, label, symbol));
  }
  if (other_type != type) {
    refuse(fmt::format("{} is both {} and {}, and wasm2c's names have one {} for the two", label,
                       other_type, type, symbol));
  }
  return false;
}

// Hosts reach members by name, but nothing links to one, so a clash is not an error.
std::string Interface::new_member(std::string wanted) {
  while (!members_.insert(wanted).second) wanted += fmt::format("_{}", members_.size());
  return wanted;
}

}  // namespace smelt::wasm2c
