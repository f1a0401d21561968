// Checked access to a guest's memory.
#pragma once

#include "wasi/system.h"

#include "wasi/context.h"

// The memory of the call that this thread is in.
extern _Thread_local const smelt_memory* smelt_wasi_caller_memory;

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
