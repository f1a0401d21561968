// Calls an export as a wasm2c host does. It is compiled against stock wasm2c and against smelt's
// layer, each with its own name for CALLS.
#include <stdbool.h>

#include "stock.h"

bool CALLS(uint32_t count);

// The stock build takes the host's.
__attribute__((weak)) uint32_t w2c_env_next(struct w2c_env* env, uint32_t value) {
  return (void)env, value + 1;
}

bool CALLS(uint32_t count) {
  static w2c_stock instance;
  static bool is_made;
  if (!is_made) wasm2c_stock_instantiate(&instance, NULL);
  is_made = true;
  for (uint32_t i = 0; i < count; ++i) {
    if (w2c_stock_add(&instance, i, 0) != i + 1) return false;
  }
  return true;
}
