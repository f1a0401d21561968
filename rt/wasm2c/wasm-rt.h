// The runtime interface that hosts of stock wasm2c are written against, on smelt's own runtime.
// docs/wasm2c.md lists what differs.
#ifndef SMELT_WASM_RT_H
#define SMELT_WASM_RT_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "smelt/platform.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Settings ----

// With this, a 32-bit memory with the usual page size never moves, however its bounds are checked.
#if !defined(WASM_RT_USE_MMAP) && defined(WASM_RT_MEMCHECK_SIGNAL_HANDLER)
#define WASM_RT_USE_MMAP WASM_RT_MEMCHECK_SIGNAL_HANDLER
#elif !defined(WASM_RT_USE_MMAP)
#define WASM_RT_USE_MMAP (UINTPTR_MAX > UINT32_MAX)
#endif

// Any of these asks for a program without a fault handler. The host's memories then have no guard
// pages, and modules must be translated with --bounds=explicit.
#if !SMELT_HAS_GUARD_PAGES || !WASM_RT_USE_MMAP ||                               \
    (defined(WASM_RT_MEMCHECK_BOUNDS_CHECK) && WASM_RT_MEMCHECK_BOUNDS_CHECK) || \
    (defined(WASM_RT_MEMCHECK_SIGNAL_HANDLER) && !WASM_RT_MEMCHECK_SIGNAL_HANDLER)
#define SMELT_W2C_GUARD_PAGES 0
#else
#define SMELT_W2C_GUARD_PAGES 1
#endif

// Guard pages then stay, and their faults are the host's to handle.
#if defined(WASM_RT_SKIP_SIGNAL_RECOVERY) && WASM_RT_SKIP_SIGNAL_RECOVERY
#define SMELT_HOST_HANDLES_FAULTS
#endif

#define WASM_RT_MERGED_OOB_AND_EXHAUSTION_TRAPS 0
#define WASM_DEFAULT_PAGE_SIZE 65536
#define WASM_RT_NO_RETURN __attribute__((noreturn))
#define WASM_RT_THREAD_LOCAL __thread
#define wasm_rt_memcpy memcpy
#define wasm_rt_unreachable __builtin_unreachable

#if defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define WASM_RT_C11_AVAILABLE
#define SMELT_W2C_SHARED_BYTE _Atomic volatile uint8_t
#else
#define SMELT_W2C_SHARED_BYTE volatile uint8_t
#endif

#ifndef LIKELY
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef UNLIKELY
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#endif

// ---- The process and its threads ----

// smelt sets itself up on first use, so a host may leave out all five.
void wasm_rt_init(void);
void wasm_rt_free(void);
void wasm_rt_init_thread(void);
void wasm_rt_free_thread(void);
bool wasm_rt_is_initialized(void);

// ---- Traps ----

typedef enum {
  WASM_RT_TRAP_NONE,
  WASM_RT_TRAP_OOB,
  WASM_RT_TRAP_INT_OVERFLOW,
  WASM_RT_TRAP_DIV_BY_ZERO,
  WASM_RT_TRAP_INVALID_CONVERSION,
  WASM_RT_TRAP_UNREACHABLE,
  WASM_RT_TRAP_CALL_INDIRECT,
  WASM_RT_TRAP_NULL_REF,
  WASM_RT_TRAP_UNCAUGHT_EXCEPTION,
  WASM_RT_TRAP_UNALIGNED,
  WASM_RT_TRAP_EXHAUSTION
} wasm_rt_trap_t;

// Jumps to this thread's wasm_rt_impl_try, or calls WASM_RT_TRAP_HANDLER if the runtime was
// compiled with one.
WASM_RT_NO_RETURN void wasm_rt_trap(wasm_rt_trap_t trap);
const char* wasm_rt_strerror(wasm_rt_trap_t trap);

// A place that can be jumped to once. It may be copied.
typedef struct smelt_w2c_jump {
  bool initialized;
  jmp_buf buffer;
  long mask_room;  // a sigjmp_buf, which strict ISO C hides, is this much longer on some systems
  struct smelt_entry* entry;
  uintptr_t scan_end;
  struct smelt_w2c_jump* unwind_target;
} wasm_rt_jmp_buf;

void smelt_w2c_arm(wasm_rt_jmp_buf* place);
WASM_RT_NO_RETURN void smelt_w2c_jump_to(wasm_rt_jmp_buf* place, int value);

// The first restores the signal mask, so that a host's signal handler can call wasm_rt_trap.
#define WASM_RT_SETJMP(place) (smelt_w2c_arm(&(place)), SMELT_MASK_SETJMP((place).buffer, 1))
#define WASM_RT_SETJMP_EXN(place) (smelt_w2c_arm(&(place)), SMELT_MASK_SETJMP((place).buffer, 0))
#define WASM_RT_LONGJMP(place, value) smelt_w2c_jump_to(&(place), value)
#define wasm_rt_try(place) WASM_RT_SETJMP_EXN(place)

// ---- References ----

typedef enum {
  WASM_RT_I32,
  WASM_RT_I64,
  WASM_RT_F32,
  WASM_RT_F64,
  WASM_RT_V128,
  WASM_RT_FUNCREF,
  WASM_RT_EXTERNREF,
  WASM_RT_EXNREF
} wasm_rt_type_t;

typedef const char* wasm_rt_func_type_t;  // from wasm2c_M_get_func_type
typedef void (*wasm_rt_function_ptr_t)(void);

// Never called: a tail call to a host function is an ordinary call.
typedef struct wasm_rt_tailcallee_t {
  void (*fn)(void**, void*, struct wasm_rt_tailcallee_t*);
} wasm_rt_tailcallee_t;

// To call one, cast `func` to its real type and pass `module_instance` first. For a guest's
// function both are opaque.
typedef struct {
  wasm_rt_func_type_t func_type;
  wasm_rt_function_ptr_t func;
  wasm_rt_tailcallee_t func_tailcallee;
  void* module_instance;
} wasm_rt_funcref_t;

typedef void* wasm_rt_externref_t;

#define wasm_rt_funcref_null_value ((wasm_rt_funcref_t){NULL, NULL, {NULL}, NULL})
#define wasm_rt_externref_null_value ((wasm_rt_externref_t)NULL)

// ---- Memories and tables ----

// Each of the structs below is a view of a smelt_memory or smelt_table, and growth keeps it
// current. A host may lower its maximum and write what `data` points to, and changes nothing else.
typedef struct {
  void* object;
  uintptr_t seal;  // tells a view from a struct that the host filled in, or left uninitialised
} smelt_w2c_handle;

typedef struct {
  uint8_t* data;
  uint8_t* data_end;
  uint32_t page_size;
  uint64_t pages;
  uint64_t max_pages;
  uint64_t size;
  bool is64;
  smelt_w2c_handle smelt;
} wasm_rt_memory_t;

typedef struct {
  SMELT_W2C_SHARED_BYTE* data;
  SMELT_W2C_SHARED_BYTE* data_end;
  uint32_t page_size;
  uint64_t pages;
  uint64_t max_pages;
  uint64_t size;
  bool is64;
  smelt_w2c_handle smelt;
} wasm_rt_shared_memory_t;

typedef struct {
  wasm_rt_funcref_t* data;
  uint32_t max_size;
  uint32_t size;
  smelt_w2c_handle smelt;
} wasm_rt_funcref_table_t;

typedef struct {
  wasm_rt_externref_t* data;
  uint32_t max_size;
  uint32_t size;
  smelt_w2c_handle smelt;
} wasm_rt_externref_table_t;

// Allocation ends the process, with a message, if it fails. Growth returns the old size, or all
// ones if it fails.
void wasm_rt_allocate_memory(wasm_rt_memory_t* memory, uint64_t pages, uint64_t max_pages,
                             bool is64, uint32_t page_size);
uint64_t wasm_rt_grow_memory(wasm_rt_memory_t* memory, uint64_t pages);
void wasm_rt_free_memory(wasm_rt_memory_t* memory);

void wasm_rt_allocate_memory_shared(wasm_rt_shared_memory_t* memory, uint64_t pages,
                                    uint64_t max_pages, bool is64, uint32_t page_size);
uint64_t wasm_rt_grow_memory_shared(wasm_rt_shared_memory_t* memory, uint64_t pages);
void wasm_rt_free_memory_shared(wasm_rt_shared_memory_t* memory);

void wasm_rt_allocate_funcref_table(wasm_rt_funcref_table_t* table, uint32_t size,
                                    uint32_t max_size);
uint32_t wasm_rt_grow_funcref_table(wasm_rt_funcref_table_t* table, uint32_t count,
                                    wasm_rt_funcref_t fill);
void wasm_rt_free_funcref_table(wasm_rt_funcref_table_t* table);

void wasm_rt_allocate_externref_table(wasm_rt_externref_table_t* table, uint32_t size,
                                      uint32_t max_size);
uint32_t wasm_rt_grow_externref_table(wasm_rt_externref_table_t* table, uint32_t count,
                                      wasm_rt_externref_t fill);
void wasm_rt_free_externref_table(wasm_rt_externref_table_t* table);

#ifdef __cplusplus
}
#endif

#endif
