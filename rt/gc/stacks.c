// The roots in guests' frames. Generated code keeps no record of them, so every word counts.
//
// A host function may switch to another fiber, and leave its guest's registers where only the host
// knows. So the words of a stack are copied when it is left, and are roots until it is resumed.
#include <smelt/threading.h>

#include "collector.h"

typedef struct smelt_parked {
  struct smelt_parked *next, **link;
  size_t count;
  uintptr_t words[];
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

// A module without GC may have put an externref in an exception.
SMELT_NOINLINE static void visit_stack(visitor visit, void* state) {
  __builtin_unwind_init();  // puts the callee-saved registers on the stack
  visit_frames(visit, state);
  const smelt_holds* held = smelt_stack_holds();
  for (size_t i = 0; i < held->count; ++i) {
    const smelt_exception* exception = held->holds[i].exception;
    visit(state, exception->values, exception->count * sizeof(smelt_value));
  }
}

static void mark_words(void* marker, const void* start, size_t bytes) {
  smelt_mark_words(marker, start, bytes);
}

void smelt_mark_stacks(smelt_marker* marker) {
  marker->has_failed |= is_in_call() && !is_below_guests();
  if (is_in_call() && !marker->has_failed) visit_stack(mark_words, marker);
  smelt_lock_take(&parked_lock);
  marker->has_failed |= lost_count > 0;
  for (const smelt_parked* stack = parked_stacks; stack; stack = stack->next)
    smelt_mark_words(marker, stack->words, stack->count * sizeof(uintptr_t));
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
  const volatile uintptr_t* words = start;
  for (size_t i = 0; i < bytes / sizeof *words; ++i) longer->words[count++] = words[i];
  longer->count = count;
}

void smelt_park_stack(smelt_parked** parked) {
  if (!is_in_call()) return;
  *parked = is_below_guests() ? NULL : &lost;
  if (!*parked) visit_stack(copy_words, (void*)parked);
  smelt_lock_take(&parked_lock);
  if (*parked == &lost) {
    ++lost_count;
  } else {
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
