// Checks pointers, and copies vectors and paths out of guest memory, reading each byte once.
#include "wasi/system.h"

#include <string.h>

#include "wasi/guest.h"

_Thread_local const smelt_memory* smelt_wasi_caller_memory;

uint32_t smelt_wasi_span(const smelt_wasi* wasi, uint32_t address, uint64_t size,
                         uint32_t alignment, uint8_t** bytes) {
  static uint8_t nothing[1];
  *bytes = nothing;
  if (size == 0) return WASI_OK;
  if (address & (alignment - 1)) return WASI_MISALIGNED;
  const smelt_memory* memory = smelt_wasi_caller_memory ? smelt_wasi_caller_memory : wasi->memory;
  *bytes = memory ? smelt_memory_span(memory, address, size) : NULL;
  return *bytes ? WASI_OK : WASI_OUT_OF_BOUNDS;
}

uint32_t smelt_wasi_load_vectors(const smelt_wasi* wasi, uint32_t address, uint32_t count,
                                 wasi_vectors* vectors) {
  uint8_t* list = NULL;
  WASI_TRY(smelt_wasi_span(wasi, address, (uint64_t)count * WASI_IOVEC_SIZE, 4, &list));
  uint32_t room = INT32_MAX;
  vectors->count = 0;
  for (uint32_t i = 0; i < count; i++, list += WASI_IOVEC_SIZE) {
    uint32_t size = wasi_load32(list + 4);
    if (size == 0) continue;
    uint8_t* bytes = NULL;
    WASI_TRY(smelt_wasi_span(wasi, wasi_load32(list), size, 1, &bytes));
    if (room == 0 || vectors->count == WASI_MAX_VECTORS) continue;
    if (size > room) size = room;
    room -= size;
    vectors->items[vectors->count++] = (struct iovec){bytes, size};
  }
  return WASI_OK;
}

uint32_t smelt_wasi_load_path(const smelt_wasi* wasi, uint32_t address, uint32_t size,
                              char path[WASI_MAX_PATH]) {
  uint8_t* bytes = NULL;
  WASI_TRY(smelt_wasi_span(wasi, address, size, 1, &bytes));
  if (size >= WASI_MAX_PATH) return WASI_ENAMETOOLONG;
  memcpy(path, bytes, size);
  path[size] = '\0';
  return strlen(path) == size ? WASI_OK : WASI_EINVAL;
}
