// Calls both ways, and traps. It is C and C++.
#include "calls.h"

#include <math.h>
#include <signal.h>
#include <sys/time.h>

#include "show.h"

struct w2c_env {
  w2c_calls* calls;
  jmp_buf exit;
};

struct w2c_host__io {
  const char* prefix;
};

void w2c_host__io_log(struct w2c_host__io* io, u32 a, u64 b, f32 c, f64 d) {
  printf("%s %u %" PRId64 " %g %g\n", io->prefix, a, (s64)b, c, d);
}

struct wasm_multi_jf w2c_env_pair(struct w2c_env* env, u32 n) {
  struct wasm_multi_jf pair = {(u64)n << 32, 2.5F};
  return pair;
}

u32 w2c_env_again(struct w2c_env* env, u32 n) { return w2c_calls_down(env->calls, n); }

u32 w2c_env_fail(struct w2c_env* env, u32 code) { wasm_rt_trap((wasm_rt_trap_t)code); }

// Catches the trap of a call back in, and lets its own caller go on.
u32 w2c_env_guarded(struct w2c_env* env, u32 address) {
  wasm_rt_jmp_buf outer = g_wasm_rt_jmp_buf;
  SHOW(w2c_calls_down(env->calls, 2));
  g_wasm_rt_jmp_buf = outer;
  return address;
}

void w2c_env_leave(struct w2c_env* env) { longjmp(env->exit, 1); }

static void on_alarm(int number) { wasm_rt_trap(WASM_RT_TRAP_EXHAUSTION); }

static void spin_until_alarm(w2c_calls* calls) {
  struct itimerval timer = {{0, 0}, {0, 10000}};
  signal(SIGVTALRM, on_alarm);
  setitimer(ITIMER_VIRTUAL, &timer, NULL);
  w2c_calls_spin(calls);
}

int main(void) {
  SHOW(wasm_rt_is_initialized());
  wasm_rt_init();
  SHOW(wasm_rt_is_initialized());
  w2c_calls calls;
  struct w2c_env env = {&calls};
  struct w2c_host__io io = {"log"};
  wasm2c_calls_instantiate(&calls, &env, &io);

  SHOW(calls.w2c_env_instance == &env);
  SHOW(w2c_calls_add(&calls, 40, 2));
  struct wasm_multi_dfji mixed = w2c_calls_0x5Fmix0x2Eall_0x5F(&calls, 1, 2, 3.5F, 4.5);
  printf("%g %g %" PRIu64 " %u\n", mixed.d0, mixed.f1, mixed.j2, mixed.i3);
  SHOW(w2c_calls_pair(&calls, 1));
  SHOW(w2c_calls_same(&calls, &io) == &io);

  SHOW(w2c_calls_load(&calls, 65532));
  SHOW(w2c_calls_load(&calls, 65533));
  DO(w2c_calls_unreachable(&calls));
  SHOW(w2c_calls_divide(&calls, 1, 0));
  SHOW(w2c_calls_divide(&calls, 0x80000000, -1));
  SHOW(w2c_calls_truncate(&calls, NAN));
  SHOW(w2c_calls_truncate(&calls, 1e10));
  SHOW(w2c_calls_indirect(&calls, 0));
  SHOW(w2c_calls_indirect(&calls, 1));
  SHOW(w2c_calls_indirect(&calls, 2));
  SHOW(w2c_calls_indirect(&calls, 3));
  SHOW(w2c_calls_table_get(&calls, 3));
  SHOW(w2c_calls_forever(&calls, 0));
  for (u32 code = WASM_RT_TRAP_OOB; code <= WASM_RT_TRAP_EXHAUSTION; ++code) {
    SHOW(w2c_calls_fail(&calls, code));
  }

  SHOW(w2c_calls_down(&calls, 5));
  SHOW(*w2c_calls_steps(&calls));
  SHOW(w2c_calls_guarded(&calls, 0));
  SHOW(w2c_calls_guarded(&calls, 70000));

  if (!setjmp(env.exit)) w2c_calls_leave(&calls);
  SHOW(w2c_calls_load(&calls, 65533));
  DO(spin_until_alarm(&calls));
  DO(spin_until_alarm(&calls));
  SHOW(w2c_calls_load(&calls, 8));

  wasm2c_calls_free(&calls);
  wasm_rt_free();
  SHOW(wasm_rt_is_initialized());
  return 0;
}
