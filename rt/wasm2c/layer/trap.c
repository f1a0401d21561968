// Traps as jumps to the host, and the failures that end the process.
#include <stdio.h>

#include "jump_buffer.h"
#include "layer.h"

// ---- Unwind targets ----

static _Thread_local wasm_rt_jmp_buf* unwind_target;
_Thread_local smelt_w2c_unwind_targets smelt_w2c_targets;

wasm_rt_jmp_buf* wasm_rt_get_unwind_target(void) { return unwind_target; }

void wasm_rt_set_unwind_target(wasm_rt_jmp_buf* target) { unwind_target = target; }

void smelt_w2c_forget_frames(const void* below) {
  wasm_rt_jmp_buf* target = wasm_rt_get_unwind_target();
  if (!target || target != smelt_w2c_targets.of_layer || (uintptr_t)target >= (uintptr_t)below)
    return;
  wasm_rt_set_unwind_target(smelt_w2c_targets.of_host);
  smelt_w2c_targets.of_layer = NULL;
}

// ---- Jumps ----

void smelt_w2c_arm(wasm_rt_jmp_buf* place) {
  place->initialized = true;
  place->entry = smelt_thread.entry;
  place->scan_end = smelt_thread.scan_end;
  place->unwind_target = wasm_rt_get_unwind_target();
}

// A host's signal handler may come here from the middle of guest code.
void smelt_w2c_jump_to(wasm_rt_jmp_buf* place, int value) {
  if (!place->initialized) {
    smelt_w2c_die("a trap with no wasm_rt_impl_try to return to: %s",
                  wasm_rt_strerror((wasm_rt_trap_t)value));
  }
  place->initialized = false;
  smelt_thread.entry = place->entry;
  if (place->entry) smelt_thread.bare_room = 0;
  smelt_thread.scan_end = place->scan_end;
  smelt_thread.in_guest = false;
  smelt_thread.exception = NULL;
  smelt_thread.tail_entry = NULL;
  SMELT_MASK_LONGJMP(place->buffer, value);
}

#ifdef WASM_RT_TRAP_HANDLER

void WASM_RT_TRAP_HANDLER(wasm_rt_trap_t trap);

void wasm_rt_trap(wasm_rt_trap_t trap) {
  smelt_w2c_forget_frames((const void*)UINTPTR_MAX);  // the handler may jump past any of them
  WASM_RT_TRAP_HANDLER(trap);
  smelt_w2c_die("WASM_RT_TRAP_HANDLER returned from a trap: %s", wasm_rt_strerror(trap));
}

#else

WASM_RT_THREAD_LOCAL wasm_rt_jmp_buf g_wasm_rt_jmp_buf;

void wasm_rt_trap(wasm_rt_trap_t trap) {
  wasm_rt_set_unwind_target(g_wasm_rt_jmp_buf.unwind_target);
  smelt_w2c_jump_to(&g_wasm_rt_jmp_buf, (int)trap);
}

#endif

// Hosts print these and scripts match them, so they are the strings that stock returns.
const char* wasm_rt_strerror(wasm_rt_trap_t trap) {
  static const char* const texts[] = {
      [WASM_RT_TRAP_NONE] = "No error",
      [WASM_RT_TRAP_OOB] = "Out-of-bounds access in linear memory or a table",
      [WASM_RT_TRAP_INT_OVERFLOW] = "Integer overflow on divide or truncation",
      [WASM_RT_TRAP_DIV_BY_ZERO] = "Integer divide by zero",
      [WASM_RT_TRAP_INVALID_CONVERSION] = "Conversion from NaN to integer",
      [WASM_RT_TRAP_UNREACHABLE] = "Unreachable instruction executed",
      [WASM_RT_TRAP_CALL_INDIRECT] = "Invalid call_indirect or return_call_indirect",
      [WASM_RT_TRAP_NULL_REF] = "Null reference",
      [WASM_RT_TRAP_UNCAUGHT_EXCEPTION] = "Uncaught exception",
      [WASM_RT_TRAP_UNALIGNED] = "Unaligned atomic memory access",
      [WASM_RT_TRAP_EXHAUSTION] = "Call stack exhausted",
  };
  return (unsigned)trap < sizeof texts / sizeof *texts ? texts[trap] : "invalid trap code";
}

// ---- Failures ----

void smelt_w2c_die(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)fputs("smelt: ", stderr);
  (void)vfprintf(stderr, format, arguments);
  (void)fputc('\n', stderr);
  va_end(arguments);
  abort();
}

void* smelt_w2c_allocate(size_t count, size_t size) {
  void* bytes = calloc(count, size);
  if (!bytes) smelt_w2c_die("out of memory");
  return bytes;
}

smelt_w2c_handle smelt_w2c_seal(void* object) {
  return (smelt_w2c_handle){object, (uintptr_t)object ^ (uintptr_t)UINT64_C(0x9e3779b97f4a7c15)};
}

bool smelt_w2c_is_sealed(smelt_w2c_handle handle) {
  return handle.seal == smelt_w2c_seal(handle.object).seal;
}

void* smelt_w2c_unseal(smelt_w2c_handle handle, const char* what) {
  if (!smelt_w2c_is_sealed(handle)) {
    smelt_w2c_die("%s comes neither from a wasm_rt_allocate_ function nor from a live instance",
                  what);
  }
  return handle.object;
}
