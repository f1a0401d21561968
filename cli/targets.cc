// smelt targets.
#include "cli/commands.h"
#include "support/error.h"

namespace smelt::cli {

int targets_command(Parser& /*parser*/) { throw Error("this command is not built yet"); }

}  // namespace smelt::cli
