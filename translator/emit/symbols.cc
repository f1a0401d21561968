#include "translator/emit/symbols.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "translator/emit/names.h"

namespace smelt::emit {
namespace {

using ir::Index;

std::string short_hash(std::uint64_t hash) { return fmt::format("{:06x}", hash >> 40); }

// Gives out stems that differ. Only of equal names does the order decide which gets which.
class Stems {
 public:
  std::string unique(const std::string& wanted) {
    std::string stem = wanted;
    while (uses_.contains(stem)) stem = fmt::format("{}_{}", wanted, ++uses_[wanted]);
    uses_[stem] = 1;
    return stem;
  }

  std::string for_name(std::string_view name) {
    const std::string stem = readable(name);
    if (stem.empty()) return unique(short_hash(ir::hash_of(name)));
    const bool is_vague =
        stem.size() >= kLongestReadableName || (uses_.contains(stem) && stem != name);
    return unique(is_vague ? stem + "_" + short_hash(ir::hash_of(name)) : stem);
  }

 private:
  std::map<std::string, Index> uses_;
};

std::vector<std::string> type_stems(const ir::Module& module) {
  constexpr std::size_t kLongest = 32;
  const ir::Types& types = module.types;
  Stems stems;
  std::vector<std::string> result;
  for (const ir::DefinedType& type : types) {
    const auto named = module.type_names.find(type.declared_as);
    if (type.code_length == 0 && named != module.type_names.end()) {
      result.push_back(stems.for_name(named->second));
      continue;
    }
    std::string code = types.code(type);
    const bool is_plain = code.size() <= kLongest && code.find_first_of("!({") == std::string::npos;
    if (code.starts_with(':')) code.insert(0, "void");
    if (code.ends_with(':')) code += "void";
    std::ranges::replace(code, ':', '_');
    result.push_back(stems.unique(is_plain ? code : short_hash(ir::hash_of(code))));
  }
  return result;
}

}  // namespace

Symbols::Symbols(const ir::Module& module, bool is_kept)
    : functions(module.functions.size()), types(type_stems(module)) {
  Stems stems;
  for (const ir::Import& import : module.imports) {
    if (import.kind == ir::Kind::Func) functions[import.index] = stems.for_name(import.name);
  }
  for (Index f = 0; f < functions.size(); ++f) {
    const ir::Function& function = module.functions[f];
    if (function.imported || !function.live || function.fallback_for != ir::kNone) continue;
    if (f == module.initializer) {
      functions[f] = stems.unique("instance");
    } else if (!function.name.empty()) {
      functions[f] = stems.for_name(function.name);
    } else if (function.code_size != 0) {
      functions[f] =
          stems.unique(is_kept ? short_hash(fingerprint_of(function)) : std::to_string(f));
    }
  }
  for (const auto& [type, caller] : module.pointer_callers)
    functions[caller] = stems.unique("pointer_" + types[type]);
  for (Index f = 0; f < functions.size(); ++f) {
    const Index original = module.functions[f].fallback_for;
    if (original != ir::kNone) functions[f] = functions[original] + "__fallback";
  }

  Stems of_globals;
  for (const ir::Global& global : module.globals) {
    globals.push_back(global.name.empty() ? fmt::format("g{}", globals.size())
                                          : "g_" + of_globals.for_name(global.name));
  }
}

Locals::Locals(const ir::Function& function) {
  Stems stems;
  for (const auto& [variable, name] : function.local_names)
    names_[variable] = "l_" + stems.for_name(name);
}

std::string Locals::operator[](Index variable) const {
  const auto found = names_.find(variable);
  return found != names_.end() ? found->second : "l" + std::to_string(variable);
}

}  // namespace smelt::emit
