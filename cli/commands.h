// The subcommands, one in each file of that name. Each declares its options, parses, does its job
// and returns the exit status. Failures are thrown, as Error or UsageError.
#pragma once

#include "cli/parser.h"

namespace smelt::cli {

int run_command(Parser& parser);
int build_command(Parser& parser);
int profile_command(Parser& parser);
int translate_command(Parser& parser);
int wasm2c_command(Parser& parser);
int inspect_command(Parser& parser);
int targets_command(Parser& parser);
int wast_command(Parser& parser);
int bench_command(Parser& parser);
int cache_command(Parser& parser);

}  // namespace smelt::cli
