// The way from a guest into a call and back: it logs the call if asked to, and traps on a bad
// pointer. That happens here, after the call has returned, so the trap skips no cleanup.
#include "wasi/system.h"

#include <stdio.h>
#include <string.h>

#include "wasi/entry.h"
#include "wasi/functions.h"
#include "wasi/guest.h"
#include "wasi/trace.h"

__attribute__((noreturn, noinline)) static void trap(const wasi_binding* call, uint32_t result) {
  if (result == WASI_INTERRUPTED) smelt_raise(SMELT_TRAP_INTERRUPTED, NULL);
  char message[80];
  snprintf(message, sizeof message, "%s memory access by %s",
           result == WASI_MISALIGNED ? "misaligned" : "out of bounds",
           smelt_wasi_text(call->function->name));
  smelt_raise(SMELT_TRAP_MEMORY_BOUNDS, message);
}

// Whether the call is logged.
static bool begin(smelt_line* line, const wasi_binding* call, const uint64_t* values,
                  size_t count) {
  smelt_wasi_caller_memory = call->memory;
  if (call->wasi->trace_fd < 0) return false;
  smelt_wasi_trace_call(line, call, values, count);
  return true;
}

// `line` is null unless the call is logged.
static uint32_t end(smelt_line* line, const wasi_binding* call, uint32_t result) {
  if (line) smelt_wasi_trace_result(line, call, result);
  if (result >= WASI_OUT_OF_BOUNDS) trap(call, result);
  return result;
}

static void enter_exit(void* context, uint32_t status) {
  const wasi_binding* call = context;
  smelt_line line;
  if (begin(&line, call, &(uint64_t){status}, 1)) smelt_line_write(&line, call->wasi->trace_fd);
  smelt_wasi_proc_exit(call->wasi, status);
}

static uint32_t enter_yield(void* context) {
  const wasi_binding* call = context;
  smelt_line line;
  bool logged = begin(&line, call, NULL, 0);
  return end(logged ? &line : NULL, call, smelt_wasi_sched_yield(call->wasi));
}

// Its result is a thread's identifier, and no error number.
static uint32_t enter_spawn(void* context, uint32_t argument) {
  const wasi_binding* call = context;
  smelt_line line;
  bool logged = begin(&line, call, &(uint64_t){argument}, 1);
  uint32_t id = smelt_wasi_thread_spawn(call->wasi, argument);
  if (logged) {
    smelt_line_add(&line, " = %d", (int)id);
    smelt_line_write(&line, call->wasi->trace_fd);
  }
  return id;
}

// The other functions need one wrapper for each list of parameter types.
typedef uint32_t i32;
typedef uint64_t i64;
// clang-format off
#define SHAPES(X)                                                                          \
  X(i, (i32 a), a)                                                                         \
  X(ii, (i32 a, i32 b), a, b)                                                              \
  X(iI, (i32 a, i64 b), a, b)                                                              \
  X(iii, (i32 a, i32 b, i32 c), a, b, c)                                                   \
  X(iIi, (i32 a, i64 b, i32 c), a, b, c)                                                   \
  X(iII, (i32 a, i64 b, i64 c), a, b, c)                                                   \
  X(iiii, (i32 a, i32 b, i32 c, i32 d), a, b, c, d)                                        \
  X(iIii, (i32 a, i64 b, i32 c, i32 d), a, b, c, d)                                        \
  X(iIIi, (i32 a, i64 b, i64 c, i32 d), a, b, c, d)                                        \
  X(iiiii, (i32 a, i32 b, i32 c, i32 d, i32 e), a, b, c, d, e)                             \
  X(iiiIi, (i32 a, i32 b, i32 c, i64 d, i32 e), a, b, c, d, e)                             \
  X(iiiiii, (i32 a, i32 b, i32 c, i32 d, i32 e, i32 f), a, b, c, d, e, f)                  \
  X(iiiiiii, (i32 a, i32 b, i32 c, i32 d, i32 e, i32 f, i32 g), a, b, c, d, e, f, g)       \
  X(iiiiIIi, (i32 a, i32 b, i32 c, i32 d, i64 e, i64 f, i32 g), a, b, c, d, e, f, g)       \
  X(iiiiiIIii, (i32 a, i32 b, i32 c, i32 d, i32 e, i64 f, i64 g, i32 h, i32 i),            \
    a, b, c, d, e, f, g, h, i)
// clang-format on

#define WITH_CONTEXT(...) (void* context, __VA_ARGS__)
#define DEFINE_WRAPPER(shape, parameters, ...)                                          \
  static uint32_t enter_##shape WITH_CONTEXT parameters {                               \
    const wasi_binding* call = context;                                                 \
    const uint64_t values[] = {__VA_ARGS__};                                            \
    __typeof__(enter_##shape)* code = (__typeof__(enter_##shape)*)call->function->code; \
    smelt_line line;                                                                    \
    bool logged = begin(&line, call, values, sizeof values / sizeof *values);           \
    return end(logged ? &line : NULL, call, code(call->wasi, __VA_ARGS__));             \
  }
SHAPES(DEFINE_WRAPPER)

static smelt_code wrapper_for(size_t index) {
  const char* name = smelt_wasi_text(smelt_wasi_functions[index].name);
  if (strcmp(name, "proc_exit") == 0) return (smelt_code)enter_exit;
  if (strcmp(name, "thread-spawn") == 0) return (smelt_code)enter_spawn;
  const char* signature = smelt_wasi_text(smelt_wasi_functions[index].signature);
#define MATCH_WRAPPER(shape, ...) \
  if (strcmp(signature, #shape ":i") == 0) return (smelt_code)enter_##shape;
  SHAPES(MATCH_WRAPPER)
  return (smelt_code)enter_yield;
}

smelt_func smelt_wasi_entry(wasi_binding* bindings, size_t index) {
  return (smelt_func){smelt_wasi_text(smelt_wasi_functions[index].signature), wrapper_for(index),
                      &bindings[index], NULL};
}
