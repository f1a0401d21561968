// Judges predefined macros by targets.def and extensions.def.
#include "targets/macros.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace smelt::targets {
namespace {

struct Extension {
  Architecture architecture;
  std::string_view name;
  std::string_view macro;
  std::string_view word;
  int bit;
};

constexpr Extension kExtensions[] = {
#define SMELT_EXTENSION(architecture, name, macro, word, bit) \
  {Architecture::architecture, name, macro, word, bit},
#include "targets/extensions.def"
};

// 101 is the earliest priority that a program may use.
constexpr std::string_view kCpuCheck = R"(#include <smelt/cpu.h>

__attribute__((constructor(101))) static void check_cpu(void) {{
  static const smelt_cpu_extension used[] = {{
{}  }};
  smelt_cpu_require(used, sizeof used / sizeof *used);
}}
)";

bool is_cpu_flag(std::string_view flag) {
  if (flag.starts_with("-march=") || flag.starts_with("-mcpu=")) return true;
  return flag.starts_with("-m") && std::ranges::any_of(kExtensions, [&](const Extension& known) {
           return flag.substr(2) == known.name;
         });
}

}  // namespace

Macros::Macros(std::string_view text) {
  constexpr std::string_view kDefine = "#define ";
  for (std::string_view line : split(text, '\n')) {
    if (!line.starts_with(kDefine)) continue;
    line.remove_prefix(kDefine.size());
    const std::string_view name = line.substr(0, line.find(' '));
    values_.emplace(name, trim(line.substr(name.size())));
  }
}

std::string Macros::mismatch(const Machine& machine) const {
  std::vector<std::string_view> conditions = split(machine.target->architecture_macros(), ' ');
  for (const std::string_view condition : split(machine.target->system_macros(), ' ')) {
    conditions.push_back(condition);
    if (machine.is_native) break;  // the kernel comes first, and any C library will do
  }
  for (const std::string_view condition : conditions) {
    if (condition.starts_with('!')) {
      if (defines(condition.substr(1))) return fmt::format("it defines {}", condition.substr(1));
      continue;
    }
    const std::vector<std::string_view> parts = split(condition, '=');
    const auto found = values_.find(parts[0]);
    if (found == values_.end()) return fmt::format("it does not define {}", parts[0]);
    if (parts.size() > 1 && found->second != parts[1]) {
      return fmt::format("it defines {} as {}", parts[0], found->second);
    }
  }
  return {};
}

std::string Macros::cpu_check_source(const Target& target) const {
  // Its only processor is its baseline.
  if (target.architecture == Architecture::Aarch64 && target.system == System::Macos) return {};
  std::string rows;
  for (const Extension& extension : kExtensions) {
    if (extension.architecture != target.architecture || !defines(extension.macro)) continue;
    rows += fmt::format("      {{\"{}\", SMELT_CPU_{}, {}}},\n", extension.name, extension.word,
                        extension.bit);
  }
  return rows.empty() ? rows : fmt::format(kCpuCheck, rows);
}

Words without_cpu_flags(const Words& flags) {
  Words kept = flags;
  std::erase_if(kept, is_cpu_flag);
  return kept;
}

}  // namespace smelt::targets
