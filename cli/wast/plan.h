// The first half of running a script: settles what needs no compiler, translates the modules, and
// turns the other commands into requests for the host.
#pragma once

#include <string>
#include <vector>

#include "cli/wast/report.h"
#include "translator/ir/types.h"
#include "translator/read/script.h"
#include "translator/translator.h"

namespace smelt::wast {

struct Step {
  const read::ScriptCommand* command = nullptr;
  std::string request;  // see host/script_host.h; empty if it went with its thread's
  std::vector<ir::Type> result_types;
};

struct Plan {
  std::vector<std::string> modules;  // C that can be concatenated; the Nth defines mN_module
  std::vector<std::string> objects;  // their machine code
  std::vector<Step> steps;           // in the order of their answers
  std::size_t instance_count = 0;
  Report report;
};

// The plan points into `commands`.
Plan plan_script(const std::vector<read::ScriptCommand>& commands, const ReadOptions& reading,
                 const OptimizeOptions& options);

}  // namespace smelt::wast
