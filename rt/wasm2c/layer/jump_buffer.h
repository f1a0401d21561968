// The place that traps jump to. Hosts get it from <wasm-rt-impl.h>.
#ifndef SMELT_W2C_JUMP_BUFFER_H
#define SMELT_W2C_JUMP_BUFFER_H

#include "../wasm-rt.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifndef WASM_RT_TRAP_HANDLER
// Where wasm_rt_trap jumps. To nest wasm_rt_impl_try, copy this and put it back afterwards.
extern WASM_RT_THREAD_LOCAL wasm_rt_jmp_buf g_wasm_rt_jmp_buf;
#endif

#ifdef __cplusplus
}
#endif

#endif
