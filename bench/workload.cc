// A suite's programs.txt has the line "smelt-bench-suite 1 BUILD...", then one line a program:
// "GROUP NAME MODULE loop|whole ['REASON']". A program with a reason is measured, but counts in no
// mean. The modules are BUILD/MODULE.wasm, or BUILD/MODULE if native. A build need not have them
// all.
#include "bench/workload.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/selection.h"
#include "support/error.h"
#include "support/text.h"

namespace smelt::bench {
namespace {

constexpr std::size_t kListSizeLimit = 1 << 20;

Module find_module(const fs::path& directory, const std::string& name, const Words& builds) {
  Module module = {name};
  for (const std::string& build : builds) {
    const fs::path file = directory / build / (is_native(build) ? name : name + ".wasm");
    if (fs::exists(file)) module.files[build] = fs::absolute(file);
  }
  return module;
}

}  // namespace

void read_suite(const fs::path& directory, Workload& workload) {
  const fs::path list = directory / "programs.txt";
  const std::string text = read_file(list, kListSizeLimit);
  const std::vector<std::string_view> lines = split(text, '\n');
  Words builds = split_words(lines[0]);
  if (builds.size() < 3 || builds[0] != "smelt-bench-suite" || builds[1] != "1") {
    throw Error(list.native() + ":1: expected `smelt-bench-suite 1 BUILD...`");
  }
  builds.erase(builds.begin(), builds.begin() + 2);
  std::erase_if(builds, [&](auto& build) { return !fs::is_directory(directory / build); });
  for (const std::string& build : builds) {
    if (!is_native(build) && std::ranges::count(workload.builds, build) == 0) {
      workload.builds.push_back(build);
    }
  }

  std::map<std::string, std::size_t> modules;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const Words words = split_words(lines[i]);
    if (words.empty()) continue;
    if (words.size() < 4 || words.size() > 5 || (words[3] != "loop" && words[3] != "whole")) {
      throw Error(fmt::format("{}:{}: expected `GROUP NAME MODULE loop|whole ['REASON']`",
                              list.native(), i + 1));
    }
    const auto [entry, is_new] = modules.emplace(words[2], workload.modules.size());
    if (is_new) workload.modules.push_back(find_module(directory, words[2], builds));
    workload.programs.push_back({.group = words[0],
                                 .name = words[1],
                                 .module = entry->second,
                                 .loops = words[3] == "loop",
                                 .uncounted = words.size() == 5 ? words[4] : ""});
  }
}

void select_programs(Workload& workload, const Words& patterns) {
  keep_matching(workload.programs, patterns, "program",
                [](const std::string& pattern, const Program& p) {
                  return matches(pattern, p.name) || matches(pattern, p.group);
                });
}

void select_builds(Workload& workload, const Words& patterns) {
  keep_matching(workload.builds, patterns, "build", matches);
}

}  // namespace smelt::bench
