// A host that keeps the `data` of memories while they grow, as a sandboxing library does.
#include "growing.h"

#include "show.h"

int main(void) {
  wasm_rt_init();
  static w2c_growing guest;
  wasm2c_growing_instantiate(&guest);
  static wasm_rt_memory_t own;
  wasm_rt_allocate_memory(&own, 1, 20000, false, WASM_DEFAULT_PAGE_SIZE);
  uint8_t* guest_data = w2c_growing_memory(&guest)->data;
  uint8_t* own_data = own.data;

  SHOW(w2c_growing_grow(&guest, 9999));
  SHOW(wasm_rt_grow_memory(w2c_growing_memory(&guest), 10000));
  SHOW(wasm_rt_grow_memory(&own, 19999));
  SHOW(wasm_rt_grow_memory(&own, 1));
  SHOW(w2c_growing_memory(&guest)->data == guest_data);
  SHOW(own.data == own_data);

  enum { kLast = 20000 * WASM_DEFAULT_PAGE_SIZE - 1 };
  own_data[kLast] = guest_data[kLast] = guest_data[8];
  SHOW(w2c_growing_load(&guest, kLast));
  wasm_rt_free_memory(&own);
  wasm2c_growing_free(&guest);
  wasm_rt_free();
  return 0;
}
