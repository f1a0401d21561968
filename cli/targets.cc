// smelt targets: lists the machines, or prints the flags that generated C needs on one.
#include <fmt/format.h>

#include <optional>
#include <string>

#include "cli/commands.h"
#include "cli/options.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"
#include "targets/flags.h"
#include "targets/target.h"

namespace smelt::cli {
namespace {

using targets::Family;

Family family_named(const std::string& name) {
  if (name == "clang") return Family::Clang;
  if (name == "gcc") return Family::Gcc;
  if (name == "zig") return Family::Zig;
  throw UsageError("--cflags is clang, gcc or zig, not '" + printable(name) + "'");
}

std::string describe(std::string_view name, const targets::Target& target) {
  constexpr std::size_t kWidth = 100;
  constexpr std::string_view kRow = "{:<24}{:<6}{:<9}";
  std::string text;
  std::string line =
      fmt::format(kRow, name, target.tier, target.has_guard_pages() ? "guard" : "explicit");
  for (const targets::Cpu* cpu : target.cpus()) {
    if (line.size() + cpu->name.size() >= kWidth) {
      text += line + '\n';
      line = fmt::format(kRow, "", "", "");
    }
    line += fmt::format(" {}", cpu->name);
  }
  return text + line + '\n';
}

std::string list(const targets::Target* only) {
  std::string text = "TARGET                  TIER  BOUNDS    CPUS, THE BASELINE FIRST\n";
  if (only != nullptr) return text + describe(only->name, *only);
  for (const targets::Target& target : targets::all_targets())
    text += describe(target.name, target);
  return text + fmt::format("\nThe default is native: {}, with this machine's processor.\n",
                            targets::host_target().name);
}

}  // namespace

int targets_command(Parser& parser) {
  std::optional<Family> family;
  parser.option("--cflags", "clang|gcc|zig", "Print the flags that generated C needs instead",
                [&family](const std::string& name) { family = family_named(name); });
  TargetOptions options;
  options.add_to(parser);
  const std::vector<std::string> operands = parser.parse("");
  if (!operands.empty()) {
    throw UsageError(fmt::format("unexpected '{}'; name a target with --target", operands[0]));
  }
  const targets::Machine machine = targets::find_machine(options.target, options.cpu);
  if (!family) {
    write_standard_output(list(machine.is_native ? nullptr : machine.target));
    return 0;
  }
  write_standard_output(join_words(options.cflags(*family)) + '\n');
  return 0;
}

}  // namespace smelt::cli
