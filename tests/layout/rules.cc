// The arrows between folders, as docs/architecture.md draws them, and the search for cycles.
#include "tests/layout/rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>

#include "support/text.h"

namespace smelt::layout {
namespace {

// Files whose paths start with `part` may include each other, and paths that start with one of the
// words of `uses`. A file has the rights of every row that it matches.
struct Row {
  std::string_view part;
  std::string_view uses;
};

constexpr Row kRows[] = {
    {"cli/", "bench/ targets/ translator/ support/ rt/include/ rt/runner/"},
    {"bench/", "targets/ support/"},
    {"bench/embedding/", "rt/include/"},
    {"targets/", "translator/ support/ wasi/functions.def rt/runner/include/"},
    {"targets/program.cc", "rt/core/javascript.h"},
    {"support/", "rt/runner/quantity.h rt/runner/words.h"},

    {"translator/read/", "translator/translator.h translator/analysis/ translator/ir/"},
    {"translator/read/script", "wabt/"},
    {"translator/read/text", "wabt/"},
    {"translator/read/dwarf", "llvm/"},
    {"translator/read/demangle", "llvm/"},
    {"translator/passes/", "translator/translator.h translator/analysis/ translator/ir/"},
    {"translator/passes/", "translator/profile.h support/jobs.h"},
    {"translator/emit/", "translator/translator.h translator/analysis/ translator/ir/"},
    {"translator/emit/", "support/jobs.h"},
    {"translator/translator.h", "translator/profile.h translator/ir/"},
    {"translator/profile.h", "translator/ir/"},
    {"translator/analysis/", "translator/ir/"},
    {"translator/ir/", ""},
    {"translator/ir/types.cc", "llvm/"},
    {"translator/error.h", ""},

    {"rt/runner/", "wasi/ rt/include/"},
    {"rt/backtrace/", "rt/platform/c_library.h rt/include/"},
    {"rt/wasm2c/", "rt/include/"},
    {"wasi/", "rt/include/"},
    {"rt/gc/", "rt/core/internal.h rt/platform/ rt/include/"},
    {"rt/core/", "rt/platform/ rt/include/"},
    {"rt/platform/", "rt/include/smelt/platform.h rt/include/smelt/threading.h"},
    {"rt/platform/", "rt/include/smelt/freestanding.h"},
    {"rt/include/", ""},
};

bool allows(const Row& row, const std::string& from, const std::string& to) {
  if (!from.starts_with(row.part)) return false;
  if (to.starts_with(row.part)) return true;
  if (to == "translator/error.h" && from.starts_with("translator/")) return true;
  return std::ranges::any_of(split_words(row.uses),
                             [&](const std::string& part) { return to.starts_with(part); });
}

std::string unit_of(const fs::path& file) {
  return file.extension() == ".def" ? file : file.parent_path() / file.stem();
}

class CycleSearch {
 public:
  explicit CycleSearch(const Uses& uses) {
    for (const auto& [from, used] : uses) {
      for (const std::string& to : used) {
        if (unit_of(from) != unit_of(to)) graph_[unit_of(from)].insert(unit_of(to));
      }
    }
    for (const auto& entry : graph_) visit(entry.first);
  }

  [[nodiscard]] const std::vector<std::string>& found() const { return found_; }

 private:
  void visit(const std::string& unit) {
    if (const auto start = std::ranges::find(path_, unit); start != path_.end()) {
      found_.push_back(fmt::format("{} -> {}", fmt::join(start, path_.end(), " -> "), unit));
      return;
    }
    if (!graph_.contains(unit) || !seen_.insert(unit).second) return;
    path_.push_back(unit);
    for (const std::string& next : graph_.at(unit)) visit(next);
    path_.pop_back();
  }

  Uses graph_;
  std::set<std::string> seen_;
  std::vector<std::string> path_;
  std::vector<std::string> found_;
};

}  // namespace

std::vector<std::string> wrong_arrows(const Uses& includes) {
  std::vector<std::string> lines;
  for (const auto& entry : includes) {
    const std::string& from = entry.first;
    if (std::ranges::none_of(kRows, [&](const Row& row) { return from.starts_with(row.part); })) {
      lines.push_back(from + " is in no part that tests/layout/rules.cc knows");
      continue;
    }
    for (const std::string& to : entry.second) {
      if (std::ranges::none_of(kRows, [&](const Row& row) { return allows(row, from, to); })) {
        lines.push_back(fmt::format("{} may not include {}", from, to));
      }
    }
  }
  return lines;
}

std::vector<std::string> cycles(const Uses& uses) { return CycleSearch(uses).found(); }

}  // namespace smelt::layout
