#include "tests/wasm2c/stock.h"

namespace smelt {

std::optional<Stock> find_stock() {
  const auto wasm2c = find_program(environment_variable("SMELT_STOCK_WASM2C").value_or("wasm2c"));
  const auto wat2wasm = find_program("wat2wasm");
  if (!wasm2c || !wat2wasm) return std::nullopt;
  const fs::path prefix = fs::canonical(*wasm2c).parent_path().parent_path();
  Stock stock = {*wasm2c, *wat2wasm, prefix / "include", prefix / "share/wabt/wasm2c"};
  if (!fs::exists(stock.runtime / "wasm-rt-impl.c")) return std::nullopt;
  return stock;
}

}  // namespace smelt
