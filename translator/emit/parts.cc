#include "translator/emit/parts.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/analysis/cost.h"

namespace smelt::emit {
namespace {

using ir::Op;

// An entry's number is its part's, and then in these bits its place among that part's entries.
constexpr unsigned kEntryBits = 12;
static_assert(analysis::kLongestPart + 2 < 1U << kEntryBits);

}  // namespace

Parts::Parts(const ir::Body& body, const analysis::LoopForest& loops, bool is_split,
             Index part_size) {
  if (!is_split) return;
  starts_ = analysis::choose_cuts(body, loops, part_size);
  starts_.insert(starts_.begin(), 0);
  label_positions_.resize(body.label_count);
  for (Index i = 0, part = 0; i < body.size(); ++i) {
    if (part + 1 < starts_.size() && starts_[part + 1] == i) ++part;
    part_of_.push_back(part);
    if (body[i].op == Op::Label || body[i].op == Op::Loop) label_positions_[body[i].label] = i;
  }

  std::vector<bool> is_entry(body.size());
  for (const Index start : starts_) is_entry[start] = true;
  label_entries_.resize(body.label_count);
  entered_labels_.resize(starts_.size());
  for (Index i = 0; i < body.size(); ++i) {
    for (Index label : body.targets(i)) {
      if (body[i].op == Op::Br) label = body[i].destination();
      const Index part = part_of_label(label);
      if (part == part_of_[i] || label_entries_[label] != 0) continue;
      entered_labels_[part].push_back(label);
      label_entries_[label] =
          entry_at_start(part) + static_cast<Index>(entered_labels_[part].size());
      is_entry[label_positions_[label]] = true;
    }
  }
  for (Index i = 0, count = 0; i < body.size(); ++i)
    entries_up_to_.push_back(count += is_entry[i] ? 1 : 0);
}

Index Parts::part_of_label(Index label) const {
  return is_split() ? part_of_[label_positions_[label]] : 0;
}

std::uint32_t Parts::entry_at_start(Index part) { return part << kEntryBits | 1; }

std::string Parts::go_to_entry(Index part) const {
  if (entered_labels_[part].empty()) return "";
  std::string text = "  switch (entry) {\n";
  for (const Index label : entered_labels_[part])
    text += fmt::format("    case {:#x}: goto L{};\n", label_entries_[label], label);
  return text + "  }\n";
}

std::string Parts::definitions(Unit& unit, Index function, const std::string& members,
                               const std::vector<std::string>& texts) {
  const std::string name = unit.body_name(function);
  const Index type = unit.module.functions[function].type;
  const ir::Signature& signature = unit.module.types[type];
  const bool has_result = !signature.results.empty();
  std::string text =
      fmt::format("\nstruct {}__frame {{\n  u32 entry;\n{}{}}};\n", name,
                  has_result ? "  " + unit.result_type(type) + " result;\n" : "", members);
  std::string cases;
  for (std::size_t part = 0; part < texts.size(); ++part) {
    text += fmt::format(
        "\nstatic SMELT_NOINLINE u32 {0}__part{1}({2}, struct {0}__frame f[static restrict 1], "
        "u32 entry) {{\n{3}}}\n",
        name, part, unit.context_parameters(), texts[part]);
    cases += fmt::format("      case {1}: f.entry = {0}__part{1}({2}, &f, f.entry); break;\n", name,
                         part, unit.context_arguments());
  }
  std::string parameters;
  const Locals locals(unit.module.functions[function]);
  for (Index i = 0; i < signature.params.size(); ++i)
    parameters += fmt::format(", .{0} = {0}", locals[i]);
  return text + fmt::format(
                    "\n{} {{\n"
                    "  struct {}__frame f = {{.entry = {}{}}};\n"
                    "  while (f.entry != 0) {{\n"
                    "    switch (f.entry >> {}) {{\n{}    }}\n"
                    "  }}\n{}}}\n",
                    unit.body_head(function, locals), name, entry_at_start(0), parameters,
                    kEntryBits, cases, has_result ? "  return f.result;\n" : "");
}

}  // namespace smelt::emit
