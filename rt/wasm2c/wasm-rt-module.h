// Begins each C file from `smelt wasm2c`, which first defines SMELT_W2C_TYPES and
// SMELT_W2C_NEEDS_GUARD_PAGES. The code that follows is what `smelt translate` writes, and this
// sends its few operations that a host can watch through the layer.
#ifndef SMELT_WASM_RT_MODULE_H
#define SMELT_WASM_RT_MODULE_H

#include <smelt/code.h>

#include "layer/layer.h"

#if SMELT_W2C_NEEDS_GUARD_PAGES && !SMELT_W2C_GUARD_PAGES
#error "this target or a WASM_RT_ setting rules out guard pages; translate with --bounds=explicit"
#endif

// <smelt/code.h> has defined u32, v128 and the rest.
#define WASM_RT_CORE_TYPES_DEFINED
#define WASM_RT_SIMD_TYPE_DEFINED

extern SMELT_SHARED const smelt_w2c_types SMELT_W2C_TYPES;

SMELT_HELPER ref smelt_w2c_table_get(const smelt_table* table, u64 index) {
  smelt_w2c_check_element(table, index);
  return table_get(table, index);
}

SMELT_HELPER ref smelt_w2c_table_callee(const smelt_table* table, u64 index,
                                        const char* signature) {
  smelt_w2c_check_element(table, index);
  return table_callee(table, index, signature);
}

#define table_get smelt_w2c_table_get
#define table_callee smelt_w2c_table_callee
#define smelt_table_grow(...) smelt_w2c_table_grow(&SMELT_W2C_TYPES, __VA_ARGS__)
#define smelt_table_fill(...) smelt_w2c_table_fill(&SMELT_W2C_TYPES, __VA_ARGS__)
#define smelt_table_copy(...) smelt_w2c_table_copy(&SMELT_W2C_TYPES, __VA_ARGS__)
#define smelt_table_load(...) smelt_w2c_table_load(&SMELT_W2C_TYPES, __VA_ARGS__)
#define smelt_memory_grow smelt_w2c_memory_grow

// The usual way through one then fits a line of the instruction cache.
#define SMELT_W2C_EXPORT __attribute__((aligned(64)))

// Most calls need no entry, since a trap leaves them by the host's own jump. One that is inside
// another's entry does need one, and so does one on a stack that has yet to be found.
#define SMELT_W2C_CAN_CALL_BARE() \
  (SMELT_HAS_BARE_CALLS &&        \
   SMELT_LIKELY(smelt_stack_pointer() - smelt_thread.stack_limit < smelt_thread.bare_room))

#endif
