// Exceptions between two modules and the host.
#include "catcher.h"
#include "show.h"
#include "thrower.h"

static char error_identity, unknown_identity;
const wasm_rt_tag_t w2c_env_error = &error_identity;

struct w2c_env {
  w2c_thrower* thrower;
};

struct oops {
  u32 first;
  f64 second;
  u32 third;
};

void w2c_env_visit(struct w2c_env* env, u32 action) {
  u64 error = 1234;
  switch (action) {
    case 1: w2c_thrower_throw(env->thrower, 77); break;
    case 2: wasm_rt_load_exception(w2c_env_error, sizeof error, &error); wasm_rt_throw();
    case 3: wasm_rt_load_exception(&unknown_identity, 6, "hello"); wasm_rt_throw();
    case 4: wasm_rt_trap(WASM_RT_TRAP_UNREACHABLE);
    case 5:
      wasm_rt_load_exception(w2c_thrower_oops, sizeof(struct oops), &(struct oops){55, 1.5, 3});
      wasm_rt_throw();
    case 6: w2c_thrower_churn(env->thrower, 1000); break;
    default: break;
  }
}

static void show_oops(void) {
  struct oops oops;
  memcpy(&oops, wasm_rt_exception(), sizeof oops);
  printf("oops %d, %u bytes: %u %g %u\n", wasm_rt_exception_tag() == w2c_thrower_oops,
         wasm_rt_exception_size(), oops.first, oops.second, oops.third);
}

static int caught_by_host(w2c_thrower* thrower) {
  WASM_RT_UNWIND_TARGET* outer = wasm_rt_get_unwind_target();
  WASM_RT_UNWIND_TARGET here;
  if (wasm_rt_try(here)) {
    wasm_rt_set_unwind_target(outer);
    return 1;
  }
  wasm_rt_set_unwind_target(&here);
  w2c_thrower_visit(thrower, 1);
  wasm_rt_set_unwind_target(outer);
  return 0;
}

int main(void) {
  wasm_rt_init();
  static w2c_thrower thrower;
  static w2c_catcher catcher;
  static struct w2c_env env = {&thrower};
  wasm2c_thrower_instantiate(&thrower, &env);
  wasm2c_catcher_instantiate(&catcher, &env, &thrower);

  DO(w2c_thrower_throw(&thrower, 5));
  show_oops();
  SHOW(caught_by_host(&thrower));
  show_oops();
  DO(w2c_thrower_visit(&thrower, 2));
  SHOW(wasm_rt_exception_tag() == w2c_env_error);
  for (u32 action = 0; action <= 6; ++action) SHOW(w2c_catcher_classify(&catcher, action));

  DO(w2c_catcher_rethrow(&catcher, 5));
  show_oops();
  DO(w2c_catcher_rethrow(&catcher, 3));
  printf("%d %s\n", wasm_rt_exception_tag() == &unknown_identity, (char*)wasm_rt_exception());

  wasm2c_catcher_free(&catcher);
  wasm2c_thrower_free(&thrower);
  wasm_rt_free();
  return 0;
}
