// Allocates from the bytes that the host has given, by the first fit. Free neighbours are joined
// when a search comes by. Small things are taken from the end of a free block, so that a linear
// memory finds room to grow where it is.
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

enum { UNIT = sizeof(heap_block), LEAST_LARGE = 65536 };

static heap_block* first_block;

void smelt_give_memory(void* bytes, size_t size) {
  size_t skipped = -(uintptr_t)bytes % UNIT;
  if (size < skipped + 2 * UNIT) return;
  heap_block* block = (heap_block*)((char*)bytes + skipped);
  *block = (heap_block){first_block, (size - skipped) / UNIT * UNIT, true};
  first_block = block;
}

// Makes the free blocks that follow this one a part of it.
static void join(heap_block* block) {
  while ((char*)block->next == (char*)block + block->size && block->next->is_free) {
    block->size += block->next->size;
    block->next = block->next->next;
  }
}

// Leaves the block `size` bytes. The rest, if there is any, is free. Returns that, or else the
// block.
static heap_block* split(heap_block* block, size_t size) {
  if (size == 0 || size == block->size) return block;
  heap_block* rest = (heap_block*)((char*)block + size);
  *rest = (heap_block){block->next, block->size - size, true};
  block->next = rest;
  block->size = size;
  return rest;
}

static bool resize(heap_block* block, size_t size) {
  size_t old_size = block->size;
  join(block);
  bool fits = size <= block->size;
  split(block, fits ? size : old_size);
  return fits;
}

void* smelt_reallocate(void* bytes, size_t size) {
  if (size > SIZE_MAX - 2 * UNIT) return NULL;
  size = (size + 2 * UNIT - 1) / UNIT * UNIT;
  heap_block* old = bytes ? (heap_block*)bytes - 1 : NULL;
  if (old && resize(old, size)) return bytes;
  for (heap_block* block = first_block; block; block = block->next) {
    if (!block->is_free) continue;
    join(block);
    if (block->size < size) continue;
    if (size < LEAST_LARGE) block = split(block, block->size - size);
    split(block, size);
    block->is_free = false;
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
