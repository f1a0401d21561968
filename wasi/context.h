// The inside of a WASI context.
#pragma once

#include <smelt/threading.h>
#include <smelt/wasi.h>
#include <stdatomic.h>

#include "wasi/abi.h"
#include "wasi/binding.h"
#include "wasi/calls.h"

// NUL-terminated strings end to end, as args_get and environ_get hand them out.
typedef struct wasi_strings {
  char* bytes;
  uint32_t size;
  uint32_t capacity;
  uint32_t count;
} wasi_strings;

struct smelt_wasi {
  smelt_provider provider;  // first: generated code uses it, and so need not link with WASI
  const smelt_memory* memory;
  wasi_strings arguments;
  wasi_strings variables;

  smelt_lock table_lock;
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
