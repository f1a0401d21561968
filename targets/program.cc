// What the runner offers a module, and the C that joins the two.
#include "targets/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

#include "rt/core/javascript.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"
#include "translator/translator.h"

namespace smelt::targets {
namespace {

struct HostFunction {
  std::string_view module;
  std::string_view name;
  std::string_view signature;
};

constexpr HostFunction kHostFunctions[] = {
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) {module, name, signature},
#include "wasi/functions.def"
#undef SMELT_WASI_IMPORT
};

const HostFunction* find_host_function(const ir::Import& import) {
  for (const HostFunction& function : kHostFunctions) {
    if (function.module == import.module && function.name == import.name) return &function;
  }
  return nullptr;
}

// Host functions take and return integers only.
std::string describe(const HostFunction& function) {
  ir::Signature signature;
  std::vector<ir::ValueType>* types = &signature.params;
  for (const char code : function.signature) {
    if (code == ':') {
      types = &signature.results;
    } else {
      types->push_back({ir::type_of_letter(code)});
    }
  }
  return ir::Types().text(signature);
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || c == '-' || c == '/' || c == '.') {
      literal += c;
    } else {
      literal += fmt::format("\\{:03o}", byte);
    }
  }
  return literal + '"';
}

std::string main_source(const Words& run_options, ir::Index counter_count,
                        std::span<const Preload> preloads) {
  std::string declarations;
  std::string links;
  for (std::size_t i = 0; i < preloads.size(); ++i) {
    declarations += fmt::format("extern const smelt_module preload{}_module;\n", i);
    links += fmt::format("{{{}, &preload{}_module}}, ", c_string(preloads[i].name), i);
  }
  if (counter_count != 0)
    declarations += fmt::format("SMELT_COUNTERS(wasm_counters, {});\n", counter_count);
  std::string options;
  for (const std::string& word : run_options) options += c_string(word) + ", ";
  return fmt::format(
      R"(#include <smelt/runner.h>

extern const smelt_module wasm_module;
{}
int main(int argc, char** argv) {{
  static const smelt_preload preloads[] = {{{}{{0, 0}}}};
  static const char* const options[] = {{{}0}};
{}  return smelt_runner_main_linked(&wasm_module, preloads, options, argc, argv);
}}
)",
      declarations, links, options,
      counter_count != 0 ? "  smelt_runner_share_counters(wasm_counters, sizeof wasm_counters);\n"
                         : "");
}

// The assembler looks for this name in the current directory first, and some compilers cache an
// object by its source alone. A hash of the data in the name keeps both from going wrong.
std::string data_file_name(const ir::Module& module) {
  std::string hashes;
  for (const ir::DataSegment& segment : module.data) hashes += content_hash(segment.bytes);
  return fmt::format("data-{}.bin", content_hash(hashes));
}

void add_units(Program& program, Translation& translation, std::string_view stem) {
  for (std::size_t i = 0; i < translation.units.size(); ++i) {
    program.sources.units.push_back({fmt::format("{}-{}.c", stem, i),
                                     std::move(translation.units[i]),
                                     translation.is_unoptimized[i]});
  }
  if (!translation.object.empty()) program.sources.objects.push_back(std::move(translation.object));
  program.notes.insert(program.notes.end(), translation.notes.begin(), translation.notes.end());
}

bool is_preloaded(const ir::Import& import, std::span<const Preload> preloads) {
  return std::ranges::any_of(preloads, [&](const Preload& preload) {
    return preload.name == import.module &&
           std::ranges::count(preload.module.exports, import.name, &ir::Export::name) != 0;
  });
}

}  // namespace

bool is_provided(const ir::Module& module, const ir::Import& import) {
  if (import.kind != ir::Kind::Func) return import.kind == ir::Kind::Memory;
  const HostFunction* offered = find_host_function(import);
  const std::string signature = module.types.code(module.signature_of(import.index));
  if (offered != nullptr) return offered->signature == signature;
  return smelt_is_emscripten_stub(import.module.c_str(), import.name.c_str(), signature.c_str());
}

void check_imports(const ir::Module& module, bool trap_unknown_functions,
                   std::span<const Preload> preloads) {
  std::string list;
  std::size_t count = 0;
  bool needs_javascript = false;
  for (const ir::Import& import : module.imports) {
    if (is_provided(module, import) || is_preloaded(import, preloads)) continue;
    const HostFunction* offered = find_host_function(import);
    if (import.kind == ir::Kind::Func && offered == nullptr && trap_unknown_functions) continue;
    ++count;
    list += fmt::format("\n  \"{}\" \"{}\" {}", printable(import.module), printable(import.name),
                        ir::describe(module, import.kind, import.index));
    if (offered != nullptr) list += ", which WASI provides as " + describe(*offered);
    needs_javascript |= smelt_is_javascript_import(import.module.c_str(), import.name.c_str());
  }
  if (needs_javascript) list += "\n" SMELT_NEEDS_JAVASCRIPT;
  if (count > 0) {
    throw Error(fmt::format("{} unresolved import{}:{}", count, count == 1 ? "" : "s", list));
  }
}

Program emit_library(const ir::Module& module, const EmitOptions& options) {
  EmitOptions with_data = options;
  with_data.data_file = data_file_name(module);
  Translation translation = emit_c(module, with_data);
  Program program;
  program.sources.uses_gc = module.uses_gc();
  program.sources.data = {with_data.data_file, std::move(translation.data)};
  program.sources.header = {options.header_file, std::move(translation.header)};
  add_units(program, translation, "module");
  return program;
}

Program emit_program(const ir::Module& module, const EmitOptions& options, const Words& run_options,
                     std::span<const Preload> preloads) {
  Program program = emit_library(module, options);
  for (std::size_t i = 0; i < preloads.size(); ++i) {
    EmitOptions own = options;
    own.name = fmt::format("preload{}", i);
    own.shares_file = true;
    Translation translation = emit_c(preloads[i].module, own);
    add_units(program, translation, own.name);
  }
  program.sources.units.push_back(
      {"main.c", main_source(run_options, module.counter_count, preloads)});
  return program;
}

}  // namespace smelt::targets
