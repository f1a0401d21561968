// Reads sources for their includes, and asks nm about objects.
#include "tests/layout/uses.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/includes.h"
#include "support/process.h"
#include "support/text.h"

namespace smelt::layout {
namespace {

constexpr std::array<std::string_view, 2> kNotProduct = {"examples", "tests"};
constexpr std::array<std::string_view, 4> kExtensions = {".c", ".cc", ".def", ".h"};
constexpr std::array kIncludePath = {
    "",          "rt/include",        "rt/platform", "rt/backtrace",
    "rt/runner", "rt/runner/include", "wasi/include"};

bool holds_product(const fs::path& folder) {
  const std::string name = folder.filename();
  return fs::is_directory(folder) && !name.starts_with('.') && !name.starts_with("build") &&
         !fs::exists(folder / "CMakeCache.txt") && std::ranges::count(kNotProduct, name) == 0;
}

// The C that smelt writes is kept in raw strings, and has includes of its own.
std::string without_raw_strings(std::string text) {
  for (std::size_t at = 0; (at = text.find("R\"", at)) != std::string::npos; ++at) {
    const std::size_t open = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 2);
    if (open == std::string::npos || text[open] != '(') continue;
    const std::size_t close = text.find(')' + text.substr(at + 2, open - at - 2) + '"', open);
    if (close != std::string::npos) text.erase(open, close - open);
  }
  return text;
}

std::optional<std::string> resolve(const fs::path& root, const fs::path& from,
                                   std::string_view name) {
  if (name.starts_with("wabt/")) return std::string(name);
  std::vector<fs::path> folders = {from.parent_path()};
  folders.insert(folders.end(), kIncludePath.begin(), kIncludePath.end());
  for (const fs::path& folder : folders) {
    const fs::path file = (folder / name).lexically_normal();
    if (fs::is_regular_file(root / file)) return file.native();
  }
  return std::nullopt;
}

}  // namespace

Uses read_includes(const fs::path& root) {
  Uses uses;
  for (const fs::path& folder : children(root)) {
    if (!holds_product(folder)) continue;
    for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
      if (std::ranges::count(kExtensions, path.extension().native()) == 0) continue;
      const fs::path file = path.lexically_relative(root);
      std::set<std::string>& used = uses[file];
      const std::string text = without_raw_strings(read_file(path));
      for (const std::string_view name : included_names(text)) {
        if (const auto found = resolve(root, file, name)) used.insert(*found);
      }
    }
  }
  return uses;
}

Uses read_calls(const std::map<std::string, fs::path>& objects) {
  std::map<std::string, std::string> definers;
  std::multimap<std::string, std::string> users;
  for (const auto& [source, object] : objects) {
    const ProcessResult symbols = run_process({SMELT_NM, "-gP", object});
    if (!symbols.ok()) throw Error(object.native() + ": nm " + symbols.ending());
    for (const std::string_view line : split(symbols.out, '\n')) {
      const std::vector<std::string_view> fields = split(line, ' ');
      if (fields.size() < 2) continue;
      if (fields[1] == "U") {
        users.emplace(fields[0], source);
      } else if (fields[1].find_first_of("BDRT") == 0) {
        definers.emplace(fields[0], source);
      }
    }
  }
  Uses uses;
  for (const auto& [symbol, user] : users) {
    const auto definer = definers.find(symbol);
    if (definer != definers.end()) uses[user].insert(definer->second);
  }
  return uses;
}

}  // namespace smelt::layout
