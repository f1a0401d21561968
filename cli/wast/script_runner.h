// Runs a script through translated and compiled C.
#pragma once

#include <string_view>

#include "cli/wast/report.h"
#include "support/process.h"
#include "targets/toolchain.h"
#include "translator/translator.h"

namespace smelt::wast {

struct ScriptOptions {
  ReadOptions read;
  OptimizeOptions optimize;
  Seconds timeout{300};     // for the compiled script's run
  targets::Words emulator;  // the command that starts it, if it is for another machine
};

// If the compiler fails, that is a failure of the script in the report.
Report run_script(std::string_view text, const ScriptOptions& options,
                  targets::Toolchain& toolchain);

}  // namespace smelt::wast
