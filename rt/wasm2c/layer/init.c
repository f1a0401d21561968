// Setting up and tearing down. The native runtime needs neither, so there is little to do.
#include "layer.h"

static bool host_called_init;

void wasm_rt_init(void) { __atomic_store_n(&host_called_init, true, __ATOMIC_RELAXED); }

void wasm_rt_free(void) {
  __atomic_store_n(&host_called_init, false, __ATOMIC_RELAXED);
  wasm_rt_free_thread();
}

bool wasm_rt_is_initialized(void) { return __atomic_load_n(&host_called_init, __ATOMIC_RELAXED); }

void wasm_rt_init_thread(void) {}

void wasm_rt_free_thread(void) { smelt_w2c_drop_exception(); }
