// Running one command and measuring what it used.
#pragma once

#include <string>

#include "bench/results.h"
#include "support/process.h"
#include "support/temp_dir.h"

namespace smelt::bench {

struct Execution {
  ProcessResult process;
  Usage usage;
};

class Launcher {
 public:
  // `data` is the folder with the `launch` program. Throws Error if it is not there.
  explicit Launcher(const fs::path& data);

  // If `quiet`, the command is pinned to one core, with no address randomisation. Any thread may
  // call it.
  [[nodiscard]] Execution run(const Words& command, const ProcessOptions& options,
                              bool quiet = false) const;

 private:
  fs::path program_;
  TempDir reports_;
};

// Says why a command ended badly. `unsupported` has the phrases that mean a missing feature.
Verdict explain_failure(const ProcessResult& process, const Words& unsupported);

}  // namespace smelt::bench
