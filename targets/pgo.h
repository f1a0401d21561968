// Profile-guided builds: build with counters, run, and build again with what was counted.
#pragma once

#include "targets/toolchain.h"

namespace smelt::targets {

// As Toolchain::build. The training run gets `arguments` and
// this process's standard input. Throws Error if it does not exit with status 0.
fs::path build_with_profile(Toolchain& toolchain, const Sources& sources, BuildOptions options,
                            const Words& arguments, const fs::path& work);

}  // namespace smelt::targets
