// From a module to the C sources of a stand-alone program, whose main() is in rt/runner/, or of a
// library.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "targets/toolchain.h"
#include "translator/ir/module.h"

namespace smelt::targets {

// Enough for the compiler to inline across most calls, and little enough to keep it in a few
// hundred megabytes. It does not depend on the number of jobs, so neither does the output.
inline constexpr unsigned kDefaultUnitSize = 20'000;

// Whether the runner has something of this name and type.
bool is_provided(const ir::Module& module, const ir::Import& import);

// Throws Error with a line for each import that the runner does not provide with that type.
void check_imports(const ir::Module& module, bool trap_unknown_functions);

struct Program {
  Sources sources;
  std::vector<std::string> notes;  // from the translator, for -v
};

// The module must have been optimised. `run_options` are built in.
Program emit_program(const ir::Module& module, std::size_t unit_size, const Words& run_options);

// The same with a typed API in place of main(). `name` prefixes the C names.
Program emit_library(const ir::Module& module, std::size_t unit_size, const std::string& name,
                     const std::string& header_file);

}  // namespace smelt::targets
