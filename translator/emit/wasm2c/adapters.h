// For each function type, C functions that turn a call with stock's types into one with smelt's,
// and the reverse; and the table of types, through which function references find them.
#pragma once

#include <string>

#include "translator/emit/wasm2c/interface.h"

namespace smelt::wasm2c {

std::string adapters(const ir::Module& module, const Interface& interface);

// The names of one type's two adapters. See smelt_w2c_type in rt/wasm2c/layer/layer.h.
std::string to_guest(const Interface& interface, ir::Index type);
std::string to_host(const Interface& interface, ir::Index type);

// The runtime's argument that says whether a call can end in an exception.
std::string throwing(const ir::Module& module, const Interface& interface);

}  // namespace smelt::wasm2c
