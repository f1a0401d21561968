// What the hosts share. They are written against stock wasm2c, and know nothing of smelt.
#pragma once

#include <inttypes.h>
#include <stdio.h>

#include "wasm-rt-exceptions.h"
#include "wasm-rt-impl.h"

// Prints an integer expression and its value, or the trap that it ends in.
#define SHOW(expression)                                                      \
  do {                                                                        \
    wasm_rt_trap_t trap = (wasm_rt_trap_t)wasm_rt_impl_try();                 \
    if (trap != WASM_RT_TRAP_NONE) {                                          \
      printf("%s: trap %d, %s\n", #expression, trap, wasm_rt_strerror(trap)); \
    } else {                                                                  \
      printf("%s: %" PRId64 "\n", #expression, (int64_t)(expression));        \
    }                                                                         \
  } while (0)

// The same for an expression with no value.
#define DO(expression) SHOW(((expression), 0))
