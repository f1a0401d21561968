// What the two runs, on binaries and on text, have in common.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/temp_dir.h"
#include "tests/verdicts/judge.h"
#include "tests/verdicts/words.h"

namespace smelt::verdicts {

struct Options {
  std::uint64_t seed = 0;
  std::uint64_t binaries = 6000;
  std::uint64_t texts = 600;
  std::uint64_t family = 100;  // how many binaries come from one seed
  std::vector<std::filesystem::path> scripts;
};

class Run {
  TempDir temporary_;

 public:
  explicit Run(Options options);

  const Options options;
  const std::vector<Words> scripts;
  const std::filesystem::path directory;  // for the modules that fail
  const std::filesystem::path scratch;
  std::uint64_t passed = 0;
  std::uint64_t failed = 0;

  // Names the module that is saved if smelt crashes. It must last until the next call.
  static void watch(std::string_view module);

  void fail(std::uint64_t seed, std::string_view module, const std::string& why);

  // The verdict of `wasm-tools validate` on a binary or on text.
  [[nodiscard]] Verdict arbitrate(std::string_view module) const;
};

void run_binaries(Run& run);
void run_texts(Run& run);

}  // namespace smelt::verdicts
