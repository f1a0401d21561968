// Throwing and catching WebAssembly exceptions, as hosts of stock wasm2c do.
#ifndef SMELT_WASM_RT_EXCEPTIONS_H
#define SMELT_WASM_RT_EXCEPTIONS_H

#include "wasm-rt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WASM_RT_UNWIND_TARGET wasm_rt_jmp_buf
#define WASM_EXN_MAX_SIZE 256

// Any address that stays the same and is not another tag's.
typedef const void* wasm_rt_tag_t;

// Each thread has a current exception. Its payload is laid out as a struct of the tag's parameters.
void wasm_rt_load_exception(wasm_rt_tag_t tag, uint32_t size, const void* payload);
wasm_rt_tag_t wasm_rt_exception_tag(void);
uint32_t wasm_rt_exception_size(void);
void* wasm_rt_exception(void);

// Throws it to a guest that is waiting for one, or to the target that the host last set.
WASM_RT_NO_RETURN void wasm_rt_throw(void);
WASM_RT_UNWIND_TARGET* wasm_rt_get_unwind_target(void);
void wasm_rt_set_unwind_target(WASM_RT_UNWIND_TARGET* target);

#ifdef __cplusplus
}
#endif

#endif
