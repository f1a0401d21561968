// Taking samples: running programs in one process, and judging what comes back.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bench/launcher.h"
#include "bench/runtime.h"
#include "bench/settings.h"
#include "bench/workload.h"
#include "support/temp_dir.h"

namespace smelt::bench {

// A module that is ready to run on a runtime.
struct Runnable {
  const InstalledRuntime* runtime;
  fs::path module;
  fs::path artifact;
};

struct Request {
  const Program* program;
  std::uint64_t iterations;
  std::string expected;  // the answer; empty if it is yet to be learnt
};

struct Observation {
  Verdict verdict;
  Sample sample;
  std::string answer;
};

// What the guest is started with to do these requests.
Words guest_arguments(std::span<const Request> requests, unsigned warmup_ms);

class Sampler {
 public:
  Sampler(const Settings& settings, const Launcher& launcher);

  // Returns an observation for each request. Several requests, all to loop, share one process.
  [[nodiscard]] std::vector<Observation> sample(const Runnable& runnable,
                                                std::span<const Request> requests,
                                                double timeout) const;

  [[nodiscard]] const fs::path& directory() const { return directory_; }

 private:
  const Settings* settings_;
  const Launcher* launcher_;
  TempDir scratch_;
  fs::path directory_;
};

}  // namespace smelt::bench
