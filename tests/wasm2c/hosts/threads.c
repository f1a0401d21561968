// Threads, each with its own instance and its own traps, and a memory that they share.
#include <pthread.h>

#include "show.h"
#include "worker.h"

enum { THREADS = 4, ROUNDS = 1000 };

struct w2c_env {
  wasm_rt_shared_memory_t shared;
};

wasm_rt_shared_memory_t* w2c_env_shared(struct w2c_env* env) { return &env->shared; }

static struct w2c_env env;

static wasm_rt_trap_t try_count(w2c_worker* worker, u32 address) {
  wasm_rt_trap_t trap = wasm_rt_impl_try();
  if (trap == WASM_RT_TRAP_NONE) w2c_worker_count(worker, address);
  return trap;
}

static void* work(void* traps) {
  wasm_rt_init_thread();
  w2c_worker worker;
  wasm2c_worker_instantiate(&worker, &env);
  for (int i = 0; i < ROUNDS; ++i) {
    try_count(&worker, 0);
    *(int*)traps += try_count(&worker, 2) == WASM_RT_TRAP_UNALIGNED;
    *(int*)traps += try_count(&worker, 1 << 30) == WASM_RT_TRAP_OOB;
    if (i % 100 == 0) w2c_worker_grow(&worker);
  }
  wasm2c_worker_free(&worker);
  wasm_rt_free_thread();
  return NULL;
}

int main(void) {
  wasm_rt_init();
  wasm_rt_allocate_memory_shared(&env.shared, 1, wasm2c_worker_max_env_shared, false,
                                 WASM_DEFAULT_PAGE_SIZE);
  pthread_t threads[THREADS];
  static int traps[THREADS];
  for (int i = 0; i < THREADS; ++i) pthread_create(&threads[i], NULL, work, &traps[i]);
  for (int i = 0; i < THREADS; ++i) pthread_join(threads[i], NULL);
  SHOW(traps[0] + traps[1] + traps[2] + traps[3]);
  SHOW(env.shared.data[0] + 256 * env.shared.data[1]);
  SHOW(wasm_rt_grow_memory_shared(&env.shared, 1));
  SHOW(env.shared.size);

  static w2c_worker worker;
  wasm2c_worker_instantiate(&worker, &env);
  wasm_rt_memory_t* wide = w2c_worker_wide(&worker);
  SHOW(wide->is64);
  SHOW(wide->max_pages);
  DO(w2c_worker_store_wide(&worker, 1 << 24));
  SHOW(w2c_worker_grow_wide(&worker, 256));
  DO(w2c_worker_store_wide(&worker, 1 << 24));
  SHOW(wide->data[1 << 24]);
  wasm2c_worker_free(&worker);
  wasm_rt_free_memory_shared(&env.shared);
  wasm_rt_free();
  return 0;
}
