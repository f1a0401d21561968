// Finds in a module's text what the validator found in its binary.
#pragma once

#include <wabt/ir.h>

#include <optional>
#include <string>

#include "translator/read/context.h"

namespace smelt::read {

// "LINE:COLUMN".
std::string place_of(const wabt::Location& location);

// It recurses on nesting, as wabt's parser does.
std::optional<wabt::Location> locate(const wabt::Module& module, Site site);

}  // namespace smelt::read
