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

std::string main_source(const Words& run_options, ir::Index counter_count) {
  const bool counts = counter_count != 0;
  std::string options;
  for (const std::string& word : run_options) options += c_string(word) + ", ";
  return fmt::format(
      R"(#include <smelt/runner.h>

extern const smelt_module wasm_module;
{}
int main(int argc, char** argv) {{
  static const char* const options[] = {{{}0}};
{}  return smelt_runner_main(&wasm_module, options, argc, argv);
}}
)",
      counts ? fmt::format("SMELT_COUNTERS(wasm_counters, {});\n", counter_count) : "", options,
      counts ? "  smelt_runner_share_counters(wasm_counters, sizeof wasm_counters);\n" : "");
}

// The assembler looks for this name in the current directory first, and some compilers cache an
// object by its source alone. A hash of the data in the name keeps both from going wrong.
std::string data_file_name(const ir::Module& module) {
  std::string hashes;
  for (const ir::DataSegment& segment : module.data) hashes += content_hash(segment.bytes);
  return fmt::format("data-{}.bin", content_hash(hashes));
}

Program emit(const ir::Module& module, EmitOptions options) {
  options.data_file = data_file_name(module);
  Translation translation = emit_c(module, options);
  Program program = {.notes = std::move(translation.notes)};
  program.sources.data = {options.data_file, std::move(translation.data)};
  program.sources.header = {options.header_file, std::move(translation.header)};
  std::vector<SourceFile>& units = program.sources.units;
  for (std::size_t i = 0; i < translation.units.size(); ++i) {
    units.push_back({fmt::format("module-{}.c", i), std::move(translation.units[i]),
                     translation.is_unoptimized[i]});
  }
  if (!translation.object.empty()) program.sources.objects = {std::move(translation.object)};
  return program;
}

}  // namespace

bool is_provided(const ir::Module& module, const ir::Import& import) {
  if (import.kind != ir::Kind::Func) return import.kind == ir::Kind::Memory;
  const HostFunction* offered = find_host_function(import);
  const std::string signature = module.types.code(module.signature_of(import.index));
  if (offered != nullptr) return offered->signature == signature;
  return smelt_is_emscripten_stub(import.module.c_str(), import.name.c_str(), signature.c_str());
}

void check_imports(const ir::Module& module, bool trap_unknown_functions) {
  std::string list;
  std::size_t count = 0;
  bool needs_javascript = false;
  for (const ir::Import& import : module.imports) {
    if (is_provided(module, import)) continue;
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

Program emit_program(const ir::Module& module, std::size_t unit_size, const Words& run_options) {
  Program program = emit(module, {.unit_size = unit_size});
  program.sources.units.push_back({"main.c", main_source(run_options, module.counter_count)});
  return program;
}

Program emit_library(const ir::Module& module, std::size_t unit_size, const std::string& name,
                     const std::string& header_file) {
  return emit(module, {.name = name, .header_file = header_file, .unit_size = unit_size});
}

}  // namespace smelt::targets
