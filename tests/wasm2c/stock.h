// Stock wasm2c, which these tests compare smelt with.
#pragma once

#include <optional>

#include "support/file.h"

namespace smelt {

struct Stock {
  fs::path wasm2c;
  fs::path wat2wasm;
  fs::path include;
  fs::path runtime;
};

// SMELT_STOCK_WASM2C, else the one on PATH, with the rest where wabt installs it.
std::optional<Stock> find_stock();

inline constexpr const char* kNoStock = "stock wasm2c and wat2wasm are not installed";

}  // namespace smelt
