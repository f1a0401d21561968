// The options of `wasmtime run`, which the test runners of Go, Zig and Cargo pass.
#pragma once

#include "cli/options.h"
#include "cli/parser.h"

namespace smelt::cli {

// Call it after ProgramOptions::add_to.
void add_wasmtime_options(Parser& parser, ProgramOptions& options);

}  // namespace smelt::cli
