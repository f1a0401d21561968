#include "translator/emit/wrapper.h"

#include <fmt/format.h>

#include <vector>

#include "translator/emit/names.h"

namespace smelt::emit {
namespace {

using ir::Kind;

constexpr std::string_view kWrapper = R"(
#if defined(__cplusplus) && __cplusplus >= 201703L
extern "C++" {{
#include <smelt/cxx.h>

// The exports of an instance, without owning it. Host functions are given one.
class {name}_Handle : public smelt::{base}<{name}_instance> {{
 public:
  using {base}::{base};
{exports}}};

// As {name}_imports. A function takes a {name}_Handle first, and may return a smelt::Result.
struct {name}_Imports {{
{imports}  std::function<smelt_extern(const smelt_import&)> resolve = {{}};
  struct smelt_wasi* wasi = nullptr;
}};

// Owns an instance and its imports.
class {name}_Instance : public smelt::Instance<{name}_Instance, {name}_Handle, {name}_Imports> {{
  friend Instance;
  static smelt_status link(State& state, const smelt_limits& limits) {{
    {name}_imports given = {{}};
{links}    return {name}_allocate(&state.complete(given), &limits, &state.instance);
  }}
}};
}}
#endif
)";

std::string call_method(std::string_view name, const std::string& method,
                        const ir::Signature& signature, const ParameterNames& names) {
  const std::size_t count = signature.results.size();
  std::string results;
  for (std::size_t i = 0; i < count; ++i) {
    results += count == 1 ? ", &result" : fmt::format(", &result.r{}", i);
  }
  const std::string type = public_result(signature);
  const std::string parameters = public_parameters(signature, names);
  std::string arguments;
  for (const std::string& argument : names) arguments += ", " + argument;
  return fmt::format(
      "\n  smelt::Result<{}> {}({}) const {{\n{}"
      "    return smelt::result_of({}_{}(get(){}{}){});\n  }}\n",
      type, method, parameters.empty() ? "" : parameters.substr(2),
      count == 0 ? "" : fmt::format("    {} result;\n", type), name, method, arguments, results,
      count == 0 ? "" : ", result");
}

std::string export_method(const ir::Module& module, std::string_view name,
                          const ir::Export& exported) {
  if (exported.kind == Kind::Func) {
    return call_method(name, "call_" + mangle(exported.name), module.signature_of(exported.index),
                       parameter_names(module, exported.index, name));
  }
  return fmt::format("\n  {0} get_{1}() const {{ return {2}_get_{1}(get()); }}\n",
                     exported.kind == Kind::Memory
                         ? "smelt::Memory"
                         : public_pointer(module, exported.kind, exported.index),
                     mangle(exported.name), name);
}

}  // namespace

std::string cxx_wrapper(const ir::Module& module, std::string_view name) {
  std::string exports;
  for (const ir::Export& exported : module.exports)
    exports += export_method(module, name, exported);

  std::string imports;
  std::string links;
  const std::vector<std::string> members = import_members(module);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const ir::Import& import = module.imports[i];
    if (import.kind != Kind::Func) {
      imports += fmt::format("  {} {} = nullptr;\n",
                             public_pointer(module, import.kind, import.index), members[i]);
      links += fmt::format("    given.{0} = state.imports.{0};\n", members[i]);
      continue;
    }
    const ir::Signature& signature = module.signature_of(import.index);
    imports += fmt::format(
        "  smelt::Function<{}({}_Handle{})> {} = {{}};\n", public_result(signature), name,
        public_parameters(signature, parameter_names(module, import.index, name)), members[i]);
    links += fmt::format("    state.bind<&{0}_Imports::{1}>(given.{1});\n", name, members[i]);
  }
  return fmt::format(kWrapper, fmt::arg("name", name),
                     fmt::arg("base", module.interruptible ? "InterruptibleHandle" : "Handle"),
                     fmt::arg("exports", exports), fmt::arg("imports", imports),
                     fmt::arg("links", links));
}

}  // namespace smelt::emit
