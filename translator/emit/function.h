// A function's IR as C: expressions, statements, labels and goto.
#pragma once

#include <string>
#include <string_view>

#include "translator/emit/unit.h"

namespace smelt::emit {

std::string function_definition(Unit& unit, Index function);

// A function of the module's own making, with at most one result. Its variables are its parameters.
std::string helper_definition(Unit& unit, std::string_view name, const ir::Body& body);

}  // namespace smelt::emit
