// Where smelt is installed. Its files are found from the executable, so a prefix can be moved.
#pragma once

#include <string>

#include "support/file.h"

namespace smelt {

// The directory that holds bin/smelt.
fs::path install_prefix();

// The path of the C compiler that built smelt and its runtime archive. Empty in a package, which
// is for other machines.
std::string built_with_compiler();

}  // namespace smelt
