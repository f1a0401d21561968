// Creating and destroying a context.
#include "wasi/system.h"

#include <stdlib.h>

#include "wasi/descriptor.h"
#include "wasi/functions.h"
#include "wasi/link.h"

static ptrdiff_t read_nothing(void* user, void* bytes, size_t size) {
  (void)user, (void)bytes, (void)size;
  return 0;
}

static ptrdiff_t discard(void* user, void* bytes, size_t size) {
  (void)user, (void)bytes;
  return (ptrdiff_t)size;
}

smelt_wasi* smelt_wasi_create(void) {
  smelt_wasi* wasi = calloc(1, sizeof *wasi);
  if (!wasi) return NULL;
  wasi->provider = smelt_wasi_provider;
  smelt_lock_init(&wasi->table_lock);
  wasi->descriptor_limit = SMELT_WASI_DEFAULT_DESCRIPTOR_LIMIT;
  wasi->trace_fd = -1;
  for (size_t i = 0; i < WASI_FUNCTION_COUNT; i++) {
    wasi->bindings[i] = (wasi_binding){wasi, &smelt_wasi_functions[i], NULL};
  }
  for (uint32_t fd = 0; fd < 3; fd++) {
    wasi_descriptor* stream = smelt_wasi_new_descriptor(WASI_STREAM, -1);
    if (stream) {
      stream->rights = (fd == 0 ? WASI_RIGHT_FD_READ : WASI_RIGHT_FD_WRITE) |
                       WASI_RIGHT_FD_FDSTAT_SET_FLAGS | WASI_RIGHT_FD_FILESTAT_GET |
                       WASI_RIGHT_POLL_FD_READWRITE;
      stream->callback = fd == 0 ? read_nothing : discard;
    }
    uint32_t number = 0;
    if (!stream || smelt_wasi_insert(wasi, stream, &number)) {
      smelt_wasi_destroy(wasi);
      return NULL;
    }
  }
  return wasi;
}

void smelt_wasi_destroy(smelt_wasi* wasi) {
  if (!wasi) return;
  for (uint32_t fd = 0; fd < wasi->table_size; fd++) smelt_wasi_release(wasi->table[fd]);
  smelt_lock_destroy(&wasi->table_lock);
  free((void*)wasi->table);
  free(wasi->arguments.bytes);
  free(wasi->variables.bytes);
  free(wasi);
}
