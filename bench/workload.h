// What is to be measured: modules in several builds, and the programs in them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/results.h"
#include "support/file.h"

namespace smelt::bench {

// The builds with these names are executables. All others are WebAssembly.
inline constexpr std::string_view kNativeBuild = "native";
inline constexpr std::string_view kPortableBuild = "portable";

inline bool is_native(std::string_view build) {
  return build == kNativeBuild || build == kPortableBuild;
}

struct Module {
  std::string name;
  std::map<std::string, fs::path, std::less<>> files;  // by build; absolute; may be empty
};

struct Program {
  std::string group;
  std::string name;
  std::size_t module = 0;  // an index into Workload::modules
  // A looping program times itself, as guests/driver.c describes. Any other is timed as a whole
  // process, with `arguments`.
  bool loops = false;
  Words arguments;
  std::string uncounted;  // why it counts in no mean, if it does not
};

struct Workload {
  Words builds;  // the WebAssembly builds, in order
  std::vector<Module> modules;
  std::vector<Program> programs;
};

// Adds the suite in `directory`, which has programs.txt and a folder for each build. Throws Error.
void read_suite(const fs::path& directory, Workload& workload);

// These keep what matches one of the patterns, or all if there are none. Patterns are a shell's;
// a program is matched by its own name or its group's. They throw UsageError if one matches
// nothing.
void select_programs(Workload& workload, const Words& patterns);
void select_builds(Workload& workload, const Words& patterns);

}  // namespace smelt::bench
