// A host with handlers of its own, for a runtime that is compiled with WASM_RT_TRAP_HANDLER=on_trap
// and WASM_RT_GROW_FAILED_HANDLER=on_failed_growth.
#include "handlers.h"

#include <stdio.h>

struct w2c_env {
  u32 divisor;
};

u32* w2c_env_divisor(struct w2c_env* env) { return &env->divisor; }

static sigjmp_buf recovery;

void on_trap(wasm_rt_trap_t trap) {
  printf("handled: %s\n", wasm_rt_strerror(trap));
  siglongjmp(recovery, 1);
}

void on_failed_growth(void) { puts("growth failed"); }

int main(void) {
  wasm_rt_init();
  static w2c_handlers instance;
  static struct w2c_env env;
  if (!sigsetjmp(recovery, 1)) wasm2c_handlers_instantiate(&instance, &env);
  wasm2c_handlers_free(&instance);

  env.divisor = 4;
  wasm2c_handlers_instantiate(&instance, &env);
  if (!sigsetjmp(recovery, 1)) w2c_handlers_load(&instance, 65536);
  printf("%u\n", w2c_handlers_load(&instance, 0));
  printf("%d\n", (int)w2c_handlers_grow(&instance, 2));
  printf("%d\n", (int)w2c_handlers_grow(&instance, 1));
  wasm2c_handlers_free(&instance);
  wasm_rt_free();
  return 0;
}
