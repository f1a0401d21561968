// The inside of a WASI context, and checked access to its guest's memory.
#pragma once

#include <pthread.h>
#include <smelt/wasi.h>
#include <stdatomic.h>
#include <sys/uio.h>

#include "wasi/abi.h"
#include "wasi/calls.h"
#include "wasi/link.h"

// NUL-terminated strings end to end, as args_get and environ_get hand them out.
typedef struct wasi_strings {
  char* bytes;
  uint32_t size;
  uint32_t capacity;
  uint32_t count;
} wasi_strings;

// The context of an import.
typedef struct wasi_binding {
  smelt_wasi* wasi;
  const wasi_function* function;
  const smelt_memory* memory;  // the importing instance's; null for the context's
} wasi_binding;

// That of the call that this thread is in.
extern _Thread_local const smelt_memory* smelt_wasi_caller_memory;

struct smelt_wasi {
  smelt_provider provider;  // first: generated code uses it, and so need not link with WASI
  const smelt_memory* memory;
  wasi_strings arguments;
  wasi_strings variables;

  pthread_mutex_t table_lock;
  struct wasi_descriptor** table;  // indexed by the guest's number; null where that is free
  uint32_t table_size;
  uint32_t taken_below;  // no lower number is free
  uint32_t descriptor_limit;

  smelt_wasi_spawner spawner;
  void* spawner_user;
  int trace_fd;  // negative for none
  bool portable_resolver;
  _Atomic uint32_t exit_code;
  wasi_binding bindings[WASI_FUNCTION_COUNT];
};

// Returns from the calling function if `call` gives an error.
#define WASI_TRY(call)         \
  do {                         \
    uint32_t error_ = (call);  \
    if (error_) return error_; \
  } while (0)

// Finds `size` bytes of the guest's memory, or gives WASI_MISALIGNED or WASI_OUT_OF_BOUNDS. A call
// does so before it has any effect. An empty range is never followed, and so may lie anywhere.
uint32_t smelt_wasi_span(const smelt_wasi* wasi, uint32_t address, uint64_t size,
                         uint32_t alignment, uint8_t** bytes);

enum { WASI_MAX_VECTORS = 1024 };

typedef struct wasi_vectors {
  struct iovec items[WASI_MAX_VECTORS];
  int count;
} wasi_vectors;

// Translates a guest's scatter or gather list. What exceeds the host's limits on count and total
// size is left out, which the guest sees as a short read or write.
uint32_t smelt_wasi_load_vectors(const smelt_wasi* wasi, uint32_t address, uint32_t count,
                                 wasi_vectors* vectors);

enum { WASI_MAX_PATH = 4096 };  // with the NUL

// Copies a guest's string out of the reach of its other threads, and terminates it.
uint32_t smelt_wasi_load_path(const smelt_wasi* wasi, uint32_t address, uint32_t size,
                              char path[WASI_MAX_PATH]);
