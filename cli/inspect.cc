// smelt inspect: what a module needs, offers and is made of.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "cli/assembler.h"
#include "cli/commands.h"
#include "cli/features.h"
#include "cli/input.h"
#include "support/text.h"
#include "targets/program.h"
#include "translator/translator.h"

namespace smelt::cli {
namespace {

using Lines = std::vector<std::string>;

std::string section(std::string_view heading, const Lines& lines) {
  std::string text = fmt::format("\n{}\n", heading);
  for (const std::string& line : lines) text += fmt::format("  {}\n", printable(line));
  return lines.empty() ? text + "  none\n" : text;
}

Lines imports(const ir::Module& module) {
  Lines lines;
  for (const ir::Import& import : module.imports) {
    lines.push_back(fmt::format(R"("{}" "{}" {}{})", import.module, import.name,
                                ir::describe(module, import.kind, import.index),
                                targets::is_provided(module, import) ? "" : ", not provided"));
  }
  return lines;
}

Lines exports(const ir::Module& module) {
  Lines lines;
  for (const ir::Export& item : module.exports) {
    lines.push_back(
        fmt::format(R"("{}" {})", item.name, ir::describe(module, item.kind, item.index)));
  }
  return lines;
}

Lines memories(const ir::Module& module) {
  Lines lines;
  for (ir::Index i = 0; i < module.memories.size(); ++i) {
    const ir::Memory& memory = module.memories[i];
    std::string limit = "no maximum";
    if (memory.limits.maximum) {
      ir::Memory largest = memory;
      largest.limits.minimum = *memory.limits.maximum;
      limit = "at most " + format_size(largest.minimum_bytes());
    }
    lines.push_back(fmt::format("{}: {} at first, {}", ir::describe(module, ir::Kind::Memory, i),
                                format_size(memory.minimum_bytes()), limit));
  }
  return lines;
}

Lines largest_functions(const ir::Module& module, std::size_t count) {
  std::vector<ir::Index> order;
  for (ir::Index i = 0; i < module.functions.size(); ++i) {
    if (!module.functions[i].imported) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater(),
                           [&](ir::Index i) { return module.functions[i].code_size; });
  order.resize(std::min(order.size(), count));
  Lines lines;
  for (const ir::Index i : order) {
    const ir::Function& function = module.functions[i];
    lines.push_back(fmt::format("{:>9}  function {}{}{}", format_size(function.code_size), i,
                                function.name.empty() ? "" : " ", function.name));
  }
  return lines;
}

std::string summary(const ir::Module& module) {
  std::uint64_t functions = 0;
  std::uint64_t code = 0;
  std::uint64_t data = 0;
  for (const ir::Function& function : module.functions) {
    functions += function.imported ? 0 : 1;
    code += function.code_size;
  }
  for (const ir::DataSegment& segment : module.data) data += segment.bytes.size();
  const std::size_t segments = module.data.size();
  return fmt::format("Code  {} in {} function{}\nData  {} in {} segment{}\n", format_size(code),
                     functions, functions == 1 ? "" : "s", format_size(data), segments,
                     segments == 1 ? "" : "s");
}

}  // namespace

int inspect_command(Parser& parser) {
  unsigned top = 10;
  parser.option("--top", "COUNT", "How many of the largest functions to list (default 10)", top);
  const Input input(only_module(parser.parse("MODULE")));
  ir::Module module;
  input.attribute_errors([&] { module = read_module(input.bytes(), read_options()); });
  write_standard_output(summary(module) + section("Features", features_of(module)) +
                        section("Imports", imports(module)) + section("Exports", exports(module)) +
                        section("Memories", memories(module)) +
                        section("Largest functions", largest_functions(module, top)));
  return 0;
}

}  // namespace smelt::cli
