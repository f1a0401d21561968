// The roots in guests' frames. Generated code keeps no record of them, so every word counts.
//
// A host function may switch to another fiber, and leave its guest's registers where only the host
// knows. So the words of a stack are copied when it is left, and are roots until it is resumed. A
// host that tells of the switch only afterwards is too late for that, and the heaps of the waiting
// guests are not collected meanwhile.
#include <smelt/threading.h>

#include "common.h"

typedef struct smelt_parked {
  struct smelt_parked *next, **link;
  bool is_too_late;  // the words are then the instances that are in a call
  size_t count;
  void* words[];
} smelt_parked;

static smelt_lock parked_lock = SMELT_UNLOCKED;
static smelt_parked* parked_stacks;

// Stands for a copy that could not be made. Nothing is collected while there is one.
static smelt_parked lost;
static size_t lost_count;

static bool is_in_call(void) { return smelt_thread.entry || smelt_thread.scan_end != 0; }

// False on a stack that the runtime was not told of, from where it cannot see the guests' frames.
static bool is_below_guests(void) {
  return smelt_end_of_guests() - (uintptr_t)__builtin_frame_address(0) <=
         smelt_thread.stack_room + SMELT_STACK_RESERVE;
}

typedef void (*visitor)(void* state, const void* start, size_t bytes);

SMELT_NOINLINE static void visit_frames(visitor visit, void* state) {
  const char* here = __builtin_frame_address(0);
  visit(state, here, smelt_end_of_guests() - (uintptr_t)here);
}

SMELT_NOINLINE static void visit_stack(visitor visit, void* state) {
  __builtin_unwind_init();  // puts the callee-saved registers on the stack
  visit_frames(visit, state);
  __asm__ volatile("");  // and keeps them there
}

// A module without GC may have put an externref in an exception, which no heap then lists.
static void add_holds(smelt_census* census) {
  const smelt_holds* held = smelt_stack_holds();
  for (size_t i = 0; i < held->count; ++i) smelt_census_add(census, held->holds[i].exception);
}

static void mark_words(void* marker, const void* start, size_t bytes) {
  smelt_mark_words(marker, start, bytes);
}

static void mark_parked(smelt_marker* marker, const smelt_parked* stack, const smelt_heap* heap) {
  if (!stack->is_too_late) smelt_mark_words(marker, stack->words, stack->count * sizeof(void*));
  for (size_t i = 0; stack->is_too_late && i < stack->count; ++i)
    marker->has_failed |= smelt_heap_with(stack->words[i]) == heap;
}

void smelt_mark_stacks(smelt_marker* marker, const smelt_heap* heap) {
  marker->has_failed |= is_in_call() && !is_below_guests();
  if (is_in_call() && !marker->has_failed) {
    smelt_prune_holds();
    visit_stack(mark_words, marker);
  }
  add_holds(&marker->census);
  smelt_lock_take(&parked_lock);
  marker->has_failed |= lost_count > 0;
  for (const smelt_parked* stack = parked_stacks; stack; stack = stack->next)
    mark_parked(marker, stack, heap);
  smelt_lock_leave(&parked_lock);
}

__attribute__((no_sanitize("address", "thread"))) static void copy_words(void* state,
                                                                         const void* start,
                                                                         size_t bytes) {
  smelt_parked** parked = (smelt_parked**)state;
  if (*parked == &lost) return;
  size_t count = *parked ? (*parked)->count : 0;
  smelt_parked* longer = realloc(*parked, sizeof *longer + count * sizeof(uintptr_t) + bytes);
  if (!longer) free(*parked);
  *parked = longer ? longer : &lost;
  if (!longer) return;
  void* const volatile* words = start;
  for (size_t i = 0; i < bytes / sizeof *words; ++i) longer->words[count++] = words[i];
  longer->count = count;
}

static void copy_roots(smelt_parked** parked) {
  visit_stack(copy_words, (void*)parked);
  smelt_census census = {0};
  add_holds(&census);
  smelt_census_finish(&census);
  for (size_t i = 0; i < census.all.count; ++i) {
    const smelt_exception* exception = smelt_census_at(&census, i);
    copy_words((void*)parked, exception->values, exception->count * sizeof(smelt_value));
  }
  if (census.has_failed && *parked != &lost) free(*parked);
  if (census.has_failed) *parked = &lost;
  smelt_census_destroy(&census);
}

void smelt_park_stack(smelt_parked** parked) {
  if (!is_in_call()) return;
  *parked = NULL;
  bool is_too_late = !is_below_guests();
  if (!is_too_late) copy_roots(parked);
  for (const smelt_entry* entry = smelt_thread.entry; is_too_late && entry; entry = entry->outer)
    copy_words((void*)parked, (const void*)&entry->instance, sizeof(void*));
  if (!*parked) return;
  smelt_lock_take(&parked_lock);
  if (*parked == &lost) {
    ++lost_count;
  } else {
    (*parked)->is_too_late = is_too_late;
    SMELT_LINK(&parked_stacks, *parked);
  }
  smelt_lock_leave(&parked_lock);
}

void smelt_unpark_stack(smelt_parked** parked) {
  if (!*parked) return;
  smelt_lock_take(&parked_lock);
  if (*parked == &lost) {
    --lost_count;
  } else {
    SMELT_UNLINK(*parked);
    free(*parked);
  }
  smelt_lock_leave(&parked_lock);
  *parked = NULL;
}
