// Allocates from the bytes that the host has given, by the first fit. Free neighbours are joined
// when a search comes by.
#include "c_library.h"

#ifdef SMELT_FREESTANDING

#include <stdbool.h>
#include <stdint.h>

// It stands before its bytes. The size includes it.
typedef struct __attribute__((aligned(16))) heap_block {
  struct heap_block* next;
  size_t size;
  bool is_free;
} heap_block;

enum { UNIT = sizeof(heap_block) };

static heap_block* first_block;

void smelt_give_memory(void* bytes, size_t size) {
  size_t skipped = -(uintptr_t)bytes % UNIT;
  if (size < skipped + 2 * UNIT) return;
  heap_block* block = (heap_block*)((char*)bytes + skipped);
  *block = (heap_block){first_block, (size - skipped) / UNIT * UNIT, true};
  first_block = block;
}

// Gives the block exactly `size` bytes, if it and the free ones after it have them.
static bool fit(heap_block* block, size_t size) {
  size_t room = block->size;
  heap_block* next = block->next;
  for (; (char*)next == (char*)block + room && next->is_free; next = next->next) room += next->size;
  if (room < size) return false;
  if (room > size) {
    heap_block* rest = (heap_block*)((char*)block + size);
    *rest = (heap_block){next, room - size, true};
    next = rest;
  }
  *block = (heap_block){next, size, false};
  return true;
}

void* smelt_reallocate(void* bytes, size_t size) {
  if (size > SIZE_MAX - 2 * UNIT) return NULL;
  size = (size + 2 * UNIT - 1) / UNIT * UNIT;
  heap_block* old = bytes ? (heap_block*)bytes - 1 : NULL;
  if (old && fit(old, size)) return bytes;
  for (heap_block* block = first_block; block; block = block->next) {
    if (!block->is_free || !fit(block, size)) continue;
    if (old) memcpy(block + 1, bytes, old->size - UNIT);
    smelt_free(bytes);
    return block + 1;
  }
  return NULL;
}

void* smelt_allocate_zeros(size_t count, size_t size) {
  size_t total = 0;
  void* bytes = __builtin_mul_overflow(count, size, &total) ? NULL : malloc(total);
  return bytes ? memset(bytes, 0, total) : NULL;
}

void smelt_free(void* bytes) {
  if (bytes) ((heap_block*)bytes - 1)->is_free = true;
}

#endif
