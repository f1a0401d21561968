// Finds which of the product's files use which.
#pragma once

#include <map>
#include <set>
#include <string>

#include "support/file.h"

namespace smelt::layout {

// For each file, those that it uses. Paths are from the root of the tree.
using Uses = std::map<std::string, std::set<std::string>>;

// The #include lines of every folder that holds product code. Of the headers from outside the
// tree, only wabt's are kept, as "wabt/NAME".
Uses read_includes(const fs::path& root);

// The functions and variables that each object takes from another. `objects` is by source file.
Uses read_calls(const std::map<std::string, fs::path>& objects);

}  // namespace smelt::layout
