// The platform of a machine with no operating system: pages come from the heap and cannot be
// closed, and there is one thread.
#include <smelt/threading.h>

#include "c_library.h"
#include "pages.h"
#include "stack_extent.h"

#ifdef SMELT_FREESTANDING

size_t smelt_page_size(void) { return 16; }

uint8_t* smelt_map_pages(size_t size, bool open) { return (void)open, calloc(size, 1); }

void smelt_unmap_pages(uint8_t* base, size_t size) { (void)size, free(base); }

uint8_t* smelt_remap_pages(uint8_t* base, size_t size, size_t new_size) {
  uint8_t* moved = realloc(base, new_size);
  if (moved) memset(moved + size, 0, new_size - size);
  return moved;
}

bool smelt_open_pages(uint8_t* base, size_t size) { return (void)base, (void)size, true; }
bool smelt_close_pages(uint8_t* base, size_t size) { return (void)base, (void)size, false; }
bool smelt_replace_pages(uint8_t* base, size_t size) { return memset(base, 0, size), true; }
bool smelt_discard_pages(uint8_t* base, size_t size) { return smelt_replace_pages(base, size); }
bool smelt_is_mapped(uint8_t* base, size_t size) { return (void)base, (void)size, false; }

void smelt_enlarge_pages(uint8_t* base, size_t used, size_t size) {
  (void)base, (void)used, (void)size;
}

uint64_t smelt_address_space_limit(void) { return UINT64_MAX; }

// ---- The stack ----

static smelt_extent given_stack;

void smelt_give_stack(void* lowest, size_t size) {
  given_stack = (smelt_extent){(uintptr_t)lowest, size};
}

smelt_extent smelt_thread_stack(uintptr_t here) { return (void)here, given_stack; }
smelt_extent smelt_signal_stack(void) { return (smelt_extent){0}; }

// ---- The one thread ----

void smelt_lock_take(smelt_lock* lock) { (void)lock; }
void smelt_lock_leave(smelt_lock* lock) { (void)lock; }
void smelt_condition_init(smelt_condition* condition) { (void)condition; }
void smelt_condition_destroy(smelt_condition* condition) { (void)condition; }
void smelt_condition_signal(smelt_condition* condition) { (void)condition; }

// Nothing could signal, and there is no clock. So the time is up at once.
uint64_t smelt_condition_wait(smelt_condition* condition, smelt_lock* lock, uint64_t nanoseconds) {
  return (void)condition, (void)lock, (void)nanoseconds, UINT64_MAX;
}

void smelt_at_thread_end(smelt_farewell* farewell, void (*action)(void)) {
  (void)farewell, (void)action;
}

#endif
