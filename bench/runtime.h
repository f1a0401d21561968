// Runtimes as data: reading their descriptions, and turning those into commands.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/results.h"
#include "support/file.h"

namespace smelt::bench {

// The values of a command's {placeholders}. One that is a whole word may become any number of
// words; within a word, a list or {cc} becomes a quoted command line.
using Variables = std::map<std::string, Words, std::less<>>;

// One section of a runtimes file. docs/benchmarks.md explains the keys.
struct Runtime {
  std::string name;
  Words program;
  Words version;
  std::vector<Words> compile;
  Words run;
  Words options;
  Words environment;
  Words depends;
  Words builds;              // if empty, every WebAssembly build
  Words unsupported;         // phrases that mark an error as a feature that the runtime lacks
  Words lacks;               // features that explain a failed compile of a module that names them
  std::string peer;          // the runtime that this is another setting of
  std::string architecture;  // the only one that it runs on, as `uname -m` names it
  std::string note;
  unsigned warmup_ms = 0;
  bool batch = false;
  bool by_default = true;
};

// Adds the file's runtimes to `runtimes`; a section with a known name changes that runtime. Throws
// Error with the file and line.
void read_runtimes(const fs::path& path, std::vector<Runtime>& runtimes);

// Those that match a pattern, in their own order; the pattern "default", or no pattern at all,
// matches those that run by default. Throws UsageError for a pattern that matches none.
std::vector<Runtime> select_runtimes(std::vector<Runtime> runtimes, const Words& patterns);

Words expand(const Words& words, const Variables& variables);

bool mentions(const std::vector<Words>& commands, std::string_view placeholder);

// A runtime as found on this machine.
struct InstalledRuntime {
  Runtime description;
  RuntimeInfo info;
  Variables variables;   // the common ones, with {program}, {prefix} and {options}
  std::string identity;  // differs if the runtime might compile a module differently
};

// Finds the runtime's program and asks for its version. If it cannot, `info.verdict` says why.
InstalledRuntime find_runtime(const Runtime& runtime, Variables common);

// The first thing like 1.2.3 that the command prints, or else its first line. Throws Error.
std::string ask_version(const Words& command);

}  // namespace smelt::bench
