// All that one run of the harness measured, and its stored form. Times are in seconds.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/file.h"

namespace smelt::bench {

using Words = std::vector<std::string>;

enum class Status : std::uint8_t { Ok, Missing, Unsupported, Failed, WrongAnswer, TimedOut };

// "unsupported", "wrong answer".
std::string_view status_name(Status status);

struct Verdict {
  Status status = Status::Ok;
  std::string reason;

  [[nodiscard]] bool ok() const { return status == Status::Ok; }
};

struct Usage {
  double wall = 0;
  double cpu = 0;
  std::uint64_t peak_memory = 0;  // bytes
};

struct Sample {
  double time = 0;       // of one iteration, or of the whole process for a program with no loop
  Usage process;         // of the process that took the sample,
  unsigned sharers = 1;  // which sampled this many programs
};

// One runtime on one build.
struct Row {
  std::string runtime;
  std::string build;

  auto operator<=>(const Row&) const = default;
};

// One program on one row. `samples[i]` is from repetition i times the program's `stride`. A cell
// that is not ok has none.
struct Cell {
  Verdict verdict;
  std::vector<Sample> samples;
  bool by_median = false;  // its time is the median of the samples, not the least; see use_medians
};

struct ProgramResult {
  std::string group;  // programs are averaged within a group
  std::string name;
  std::uint64_t iterations = 0;  // in each sample; zero if the whole process is timed
  std::string answer;            // the baseline's
  std::string left_out;          // why it was not measured, if it was not
  std::map<Row, Cell> cells;
  std::string uncounted;  // why it counts in no mean, if its suite says so
  unsigned stride = 1;    // it is sampled in one of this many repetitions
};

struct RuntimeInfo {
  std::string name;
  std::string version;
  std::string note;
  Verdict verdict;      // ok or missing
  bool native = false;  // it runs a native build and no WebAssembly
  std::string peer;     // the runtime that this is another setting of, if any
};

struct Compilation {
  Row row;
  std::string module;
  Usage usage;
  std::uint64_t size = 0;  // of the artifact, in bytes
};

struct Results {
  std::map<std::string, std::string> context;  // the date, the machine, the compiler, the settings
  Row baseline;
  Words builds;                       // the WebAssembly builds, in order
  std::vector<RuntimeInfo> runtimes;  // in order
  std::vector<ProgramResult> programs;
  std::vector<Compilation> compilations;
  unsigned repetitions = 0;  // finished and kept
  double duration = 0;       // of the sampling
};

// The least time is best where noise only ever slows a program. Where a machine has rare fast
// spells, it is a matter of luck. The choice is kept in the context, and so is saved.
void use_medians(Results& results);
bool uses_medians(const Results& results);

std::string to_json(const Results& results);

// Throws Error, naming the file, unless it is one that to_json wrote.
Results read_results(const fs::path& path);

}  // namespace smelt::bench
