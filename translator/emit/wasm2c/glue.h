// The definitions of what the header declares, on the module's description and <smelt/rt.h>.
#pragma once

#include <string>

#include "translator/emit/unit.h"
#include "translator/emit/wasm2c/interface.h"

namespace smelt::wasm2c {

// The module has been optimised, and has an import for each tag of its own after the interface's.
std::string glue(emit::Unit& unit, const Interface& interface);

}  // namespace smelt::wasm2c
