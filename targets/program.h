// From a module to the C sources of a stand-alone program, whose main() is in rt/runner/, or of a
// library.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "targets/toolchain.h"
#include "translator/translator.h"

namespace smelt::targets {

// Enough for the compiler to inline across most calls, and little enough to keep it in a few
// hundred megabytes. It does not depend on the number of jobs, so neither does the output.
inline constexpr unsigned kDefaultUnitSize = 20'000;

// Whether the runner has something of this name and type.
bool is_provided(const ir::Module& module, const ir::Import& import);

// A module whose exports later ones import under its name.
struct Preload {
  std::string name;
  ir::Module module;
};

// Throws Error with a line for each import that no preload exports, and that the runner does not
// provide with that type.
void check_imports(const ir::Module& module, bool trap_unknown_functions,
                   std::span<const Preload> preloads = {});

struct Program {
  Sources sources;
  std::vector<std::string> notes;  // from the translator, for -v
};

// The modules must have been optimised. `run_options` are built in. Of `options`, these take the
// size of a unit and the lines, and a library its names too.
Program emit_program(const ir::Module& module, const EmitOptions& options, const Words& run_options,
                     std::span<const Preload> preloads = {});

// The same with a typed API in place of main().
Program emit_library(const ir::Module& module, const EmitOptions& options);

}  // namespace smelt::targets
