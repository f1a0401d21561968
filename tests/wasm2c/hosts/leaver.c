// An import leaves by a jump of its own, and a later exception finds the host's handler.
#include "leaver.h"

#include <setjmp.h>
#include <stdio.h>

#include "wasm-rt-exceptions.h"
#include "wasm-rt-impl.h"

static jmp_buf outside;
static w2c_leaver leaver;

void w2c_env_leave(struct w2c_env* env) {
  (void)env;
  longjmp(outside, 1);
}

__attribute__((noinline)) static void leave_from_far_down(void) {
  volatile char room[4096] = {0};
  w2c_leaver_leave(&leaver);
  (void)room[0];
}

__attribute__((noinline)) static void overwrite_the_stack(void) {
  volatile char room[16384];
  for (size_t i = 0; i < sizeof room; ++i) room[i] = 1;
}

int main(void) {
  wasm_rt_init();
  wasm2c_leaver_instantiate(&leaver, NULL);
  wasm_rt_trap_t trap = wasm_rt_impl_try();
  if (trap != WASM_RT_TRAP_NONE) return puts(wasm_rt_strerror(trap)) < 0;
  if (setjmp(outside) == 0) leave_from_far_down();
  puts("left");
  overwrite_the_stack();
  w2c_leaver_throw(&leaver);
  return 1;
}
