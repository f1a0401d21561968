// The rules that keep dependencies pointing one way. Each function returns a line for each breach.
#pragma once

#include <string>
#include <vector>

#include "tests/layout/uses.h"

namespace smelt::layout {

// Includes that the table of folders in rules.cc does not allow, and files that it has no row for.
std::vector<std::string> wrong_arrows(const Uses& includes);

// Files that use each other in a circle. A source file and the header of its name count as one.
std::vector<std::string> cycles(const Uses& uses);

}  // namespace smelt::layout
