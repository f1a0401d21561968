// Collecting a profile: a quick build with counters, and one run of it.
#pragma once

#include "support/process.h"
#include "targets/toolchain.h"
#include "translator/translator.h"

namespace smelt::targets {

struct Training {
  Words run_options;
  Words arguments;
  Stream out = Stream::Inherit;  // the guest has this process's other two streams
};

struct Trained {
  Profile profile;
  ProcessResult run;
};

// `module` is as it was read. Throws Error if the program cannot be built, or does not get as far
// as running the guest.
Trained train(ir::Module module, OptimizeOptions optimization, CompilerOptions compiler,
              const Cache& cache, const Training& training);

}  // namespace smelt::targets
