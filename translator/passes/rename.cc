// Renames imports and exports. It changes no code.
#include <fmt/format.h>

#include <set>

#include "translator/ir/print.h"
#include "translator/translator.h"

namespace smelt {
namespace {

using ir::quote;

[[noreturn]] void refuse(const std::string& cause) {
  throw ModuleError(ModuleError::Kind::Invalid, "", cause);
}

// One import's own rule comes before its module's.
void rename_imports(std::vector<ir::Import>& imports, const std::vector<Renames::Import>& rules) {
  const std::vector<ir::Import> original = imports;
  for (const bool by_name : {false, true}) {
    for (const Renames::Import& rule : rules) {
      if (rule.name.has_value() != by_name) continue;
      bool is_used = false;
      for (std::size_t i = 0; i < imports.size(); ++i) {
        if (original[i].module != rule.module || (rule.name && original[i].name != *rule.name))
          continue;
        imports[i].module = rule.new_module;
        imports[i].name = rule.new_name.value_or(original[i].name);
        is_used = true;
      }
      if (is_used) continue;
      refuse(fmt::format(
          "there is no import {} to rename",
          rule.name ? quote(rule.module) + " " + quote(*rule.name) : "from " + quote(rule.module)));
    }
  }
}

}  // namespace

void rename(ir::Module& module, const Renames& renames) {
  if (!renames.imports.empty()) rename_imports(module.imports, renames.imports);
  if (renames.exports.empty()) return;
  std::map<std::string, std::string> rules;
  for (const auto& [from, to] : renames.exports) rules[from] = to;
  std::set<std::string> names;
  for (ir::Export& exported : module.exports) {
    if (const auto rule = rules.extract(exported.name)) exported.name = rule.mapped();
    if (!names.insert(exported.name).second)
      refuse("two exports would be named " + quote(exported.name));
  }
  if (!rules.empty()) refuse("there is no export " + quote(rules.begin()->first) + " to rename");
}

}  // namespace smelt
