// The lifetime of exceptions, by deferred reference counting.
//
// References from globals, tables and other exceptions are counted. Those in a guest's locals are
// not, so generated code pays nothing to copy them. Instead each stack holds one count on
// every exception that was made or read on it. Now and then it is scanned, and lets go of those
// that no word on it points into. Payloads never change, so there are no cycles.
#include <smelt/threading.h>

#include "internal.h"

enum { LEAST_CAPACITY = 64, STACK_BYTES_PER_HOLD = 256 };

typedef smelt_hold hold;

static size_t bytes_in_use;
static size_t byte_limit = (size_t)256 << 20;

void smelt_limit_exceptions(size_t bytes) {
  __atomic_store_n(&byte_limit, bytes, __ATOMIC_RELAXED);
}

static size_t size_of(uint32_t count, uint32_t nested_count) {
  return sizeof(smelt_exception) + ((size_t)count + nested_count) * sizeof(smelt_value);
}

void smelt_exception_retain(void* exception) {
  if (exception)
    __atomic_add_fetch(&((smelt_exception*)exception)->references, 1, __ATOMIC_RELAXED);
}

// Chains of nested exceptions can be long, so the dead wait in a list instead of on the stack.
static void drop(smelt_exception* exception, smelt_exception** dead) {
  if (!exception || __atomic_sub_fetch(&exception->references, 1, __ATOMIC_ACQ_REL) != 0) return;
  exception->next_dead = *dead;
  *dead = exception;
}

void smelt_exception_release(void* exception) {
  smelt_exception* dead = NULL;
  drop(exception, &dead);
  while (dead) {
    smelt_exception* current = dead;
    dead = current->next_dead;
    for (uint32_t i = 0; i < current->nested_count; ++i) {
      drop(current->values[current->count + i].ref, &dead);
    }
    __atomic_sub_fetch(&bytes_in_use, size_of(current->count, current->nested_count),
                       __ATOMIC_RELAXED);
    free(current);
  }
}

void smelt_exception_assign(void** slot, void* exception) {
  void* old = *slot;
  smelt_exception_retain(exception);
  *slot = exception;
  smelt_exception_release(old);
}

// ---- Scanning the stack ----

static int by_address(const void* a, const void* b) {
  uintptr_t first = (uintptr_t)((const hold*)a)->exception;
  uintptr_t second = (uintptr_t)((const hold*)b)->exception;
  return (first > second) - (first < second);
}

// Optimised code may keep only a pointer into the middle of an exception, or just past it.
static void mark(const smelt_holds* held, uintptr_t word) {
  size_t low = 0;
  size_t high = held->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if ((uintptr_t)held->holds[middle].exception <= word) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == 0) return;
  hold* candidate = &held->holds[low - 1];
  if (word <= (uintptr_t)(candidate->exception->values + candidate->exception->count)) {
    candidate->reached = true;
  }
}

// Returns how many bytes it scanned.
SMELT_NOINLINE __attribute__((no_sanitize("address", "thread"))) static size_t scan_stack(
    const smelt_holds* held) {
  const volatile uintptr_t* word = __builtin_frame_address(0);
  uintptr_t end = smelt_end_of_guests();
  size_t bytes = end - (uintptr_t)word;
  for (size_t i = 0; i < bytes / sizeof *word; ++i) mark(held, word[i]);
  return bytes;
}

// Leaves room for as many holds again, and more on a deep stack, so the cost of a hold is constant.
SMELT_NOINLINE static size_t collect(smelt_holds* held) {
  __builtin_unwind_init();  // puts the callee-saved registers on the stack
  qsort(held->holds, held->count, sizeof(hold), by_address);
  size_t stack_bytes = scan_stack(held);
  mark(held, (uintptr_t)smelt_thread.exception);
  size_t kept = 0;
  for (size_t i = 0; i < held->count; ++i) {
    if (held->holds[i].reached) {
      held->holds[kept++] = (hold){held->holds[i].exception, false};
    } else {
      smelt_exception_release(held->holds[i].exception);
    }
  }
  held->count = kept;
  return LEAST_CAPACITY + 2 * kept + stack_bytes / STACK_BYTES_PER_HOLD;
}

void smelt_prune_holds(void) {
  smelt_holds* held = smelt_stack_holds();
  if (held->count > 0) collect(held);
}

static void release_all(smelt_holds* held) {
  for (size_t i = 0; i < held->count; ++i) smelt_exception_release(held->holds[i].exception);
  free(held->holds);
  *held = (smelt_holds){0};
}

void smelt_stack_destroy(smelt_stack* stack) {
  if (!stack) return;
  smelt_holds held = smelt_stack_free(stack);
  release_all(&held);
}

static void release_own(void) { release_all(smelt_stack_holds()); }

static void make_room(smelt_holds* held) {
  if (held->count < held->capacity) return;
  size_t capacity = held->holds ? collect(held) : LEAST_CAPACITY;
  hold* holds = realloc(held->holds, capacity * sizeof(hold));
  if (!holds) smelt_trap(SMELT_TRAP_OUT_OF_MEMORY);
  held->holds = holds;
  held->capacity = capacity;
  static SMELT_THREAD_LOCAL smelt_farewell farewell;
  smelt_at_thread_end(&farewell, release_own);
}

static bool fits(size_t size) {
  return __atomic_load_n(&bytes_in_use, __ATOMIC_RELAXED) + size <=
         __atomic_load_n(&byte_limit, __ATOMIC_RELAXED);
}

// ---- For generated code ----

void* smelt_exception_hold(void* exception) {
  if (!exception) return NULL;
  smelt_exception_retain(exception);  // first, since collecting may free what it was read from
  smelt_holds* held = smelt_stack_holds();
  make_room(held);
  held->holds[held->count++] = (hold){exception, false};
  return exception;
}

smelt_value* smelt_throw(const smelt_tag* tag, uint32_t count, uint32_t nested_count) {
  smelt_holds* held = smelt_stack_holds();
  make_room(held);
  size_t size = size_of(count, nested_count);
  if (!fits(size)) collect(held);
  if (!fits(size) && smelt_collector_if_any()) smelt_collector_if_any()->collect();
  smelt_exception* exception = fits(size) ? smelt_allocate_values(size) : NULL;
  if (!exception) smelt_trap(SMELT_TRAP_OUT_OF_MEMORY);
  __atomic_add_fetch(&bytes_in_use, size, __ATOMIC_RELAXED);
  *exception = (smelt_exception){.tag = tag, .references = 1, .count = count};
  held->holds[held->count++] = (hold){exception, false};
  smelt_thread.exception = exception;
  return exception->values;
}

void smelt_throw_nested(void* exception) {
  smelt_exception* outer = smelt_thread.exception;
  smelt_exception_retain(exception);
  outer->values[outer->count + outer->nested_count++].ref = exception;
}
