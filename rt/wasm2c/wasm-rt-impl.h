// Catching traps, as hosts of stock wasm2c do.
#ifndef SMELT_WASM_RT_IMPL_H
#define SMELT_WASM_RT_IMPL_H

#include "layer/jump_buffer.h"
#include "wasm-rt-exceptions.h"

// Gives zero, and gives a wasm_rt_trap_t later if this thread traps while the calling function is
// still running.
#define wasm_rt_impl_try() \
  (wasm_rt_set_unwind_target(&g_wasm_rt_jmp_buf), WASM_RT_SETJMP(g_wasm_rt_jmp_buf))

// smelt measures the stack, and has no count of calls to save.
#define WASM_RT_SAVE_STACK_DEPTH() ((void)0)

#endif
