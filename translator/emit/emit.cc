// Puts a module's C files together.
#include <fmt/format.h>

#include <stdexcept>

#include "translator/emit/api.h"
#include "translator/emit/description.h"
#include "translator/emit/function.h"
#include "translator/emit/plan.h"
#include "translator/ir/print.h"
#include "translator/translator.h"

namespace smelt {
namespace {

std::string functions_of(emit::Unit& unit, const std::vector<ir::Index>& functions) {
  std::string code;
  for (const ir::Index function : functions) code += emit::function_definition(unit, function);
  return code;
}

}  // namespace

Translation emit_c(const ir::Module& module, const EmitOptions& options) {
  if (module.initializer == ir::kNone) throw std::logic_error("emit_c needs optimize first");
  if (options.header_file.find_first_of("\"\r\n") != std::string::npos) {
    throw std::invalid_argument("a header's name cannot hold a quotation mark or a line break");
  }
  const emit::Plan plan(module, options);
  Translation translation;
  translation.units.resize(plan.units.size());

  std::set<ir::Index> signatures;
  for (ir::Index number = 1; number < plan.units.size(); ++number) {
    emit::Unit unit(plan, number);
    translation.units[number] = unit.text(functions_of(unit, plan.units[number]));
    signatures.insert(unit.signatures().begin(), unit.signatures().end());
  }

  emit::Unit first(plan, 0);
  std::string code = functions_of(first, plan.units[0]);
  code += emit::description(first);
  if (!options.header_file.empty()) {
    emit::Api api = emit::typed_api(first);
    first.require_header('"' + options.header_file + '"');
    translation.header = std::move(api.header);
    code += api.definitions;
  }
  signatures.insert(first.signatures().begin(), first.signatures().end());
  code += emit::signature_definitions(first, signatures);
  translation.units[0] = first.text(std::move(code));

  for (ir::Index i = 0; i < module.functions.size(); ++i) {
    if (!module.functions[i].is_giant || module.functions[i].fallback_for != ir::kNone) continue;
    translation.notes.push_back(
        fmt::format("function {} {} is too large to optimise in reasonable time; --disable-pass "
                    "giants optimises it anyway",
                    i, ir::quote(module.functions[i].name)));
  }
  if (!options.data_file.empty()) translation.data = emit::data_bytes(module);
  return translation;
}

}  // namespace smelt
