// The header that a stock host includes.
#pragma once

#include <string>

#include "translator/emit/wasm2c/interface.h"

namespace smelt::wasm2c {

std::string header(const ir::Module& module, const Interface& interface);

}  // namespace smelt::wasm2c
