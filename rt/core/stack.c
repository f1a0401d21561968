// Which stack a guest is on, and how much of it the guest may use.
//
// Generated code compares the stack pointer with a limit wherever recursion can pass and before
// large frames, so exhaustion is an ordinary trap and needs no signal. The reserve below the limit
// holds the small frames between two checks, host functions, and the handling of a trap.
//
// A limit means nothing on another stack. So a call into a module also checks that it is not above
// the stack that the limit is for. If it is outside, we look for the stack that it is on. A guest
// never runs on one whose end is unknown.

#include "internal.h"
#include "signals.h"
#include "stack_extent.h"

enum {
  RESERVE = SMELT_STACK_RESERVE,
  LEAST_RESERVE = SMELT_LEAST_STACK_RESERVE,  // on a small stack
  LEAST_STACK = 128 << 10,  // what is assumed to be left where the system will not say
  NEARBY = 16 << 10,        // how far above its promise a host may call on such a stack
};

typedef struct {
  uintptr_t bottom, limit, top;
} span;

struct smelt_stack {
  span span;
  smelt_holds held;
  // The thread's state, while it is on another stack.
  smelt_entry* entry;
  uintptr_t scan_end;
  struct smelt_parked* parked;
};

static SMELT_THREAD_LOCAL smelt_stack own;
static SMELT_THREAD_LOCAL smelt_stack* fiber;  // null on the thread's own
static SMELT_THREAD_LOCAL span promised;  // by smelt_limit_stack, on a stack that nothing describes
static SMELT_THREAD_LOCAL span for_signals;

static smelt_stack* current(void) { return fiber ? fiber : &own; }

static bool holds(const span* stack, uintptr_t address) {
  return address - stack->bottom < stack->top - stack->bottom;
}

static span span_of(uintptr_t bottom, size_t size) {
  size_t reserve = size / 2 < RESERVE ? size / 2 : RESERVE;
  return (span){bottom, bottom + (reserve < LEAST_RESERVE ? LEAST_RESERVE : reserve),
                bottom + size};
}

// The stack that holds `here`, or null. A signal's is tried before the thread's own is looked up,
// which a handler cannot safely do.
static span* find_stack(uintptr_t here) {
  if (fiber && holds(&fiber->span, here)) return &fiber->span;
  if (holds(&own.span, here)) return &own.span;
  smelt_extent alternate = smelt_signal_stack();
  if (alternate.size > 0) {
    for_signals = span_of(alternate.bottom, alternate.size);
    return &for_signals;
  }
  smelt_prepare_for_faults();
  if (holds(&promised, here)) return &promised;
  smelt_extent extent = smelt_thread_stack(here);
  span found = span_of(extent.bottom, extent.size);
  if (!holds(&found, here)) return NULL;
  own.span = found;
  return &own.span;
}

// ---- Limits ----

static void adopt(const span* stack) {
  smelt_thread.typed_room = smelt_thread.bare_room = 0;
  smelt_thread.stack_limit = stack->limit;
  smelt_thread.stack_room = stack->limit < stack->top ? stack->top - stack->limit : 0;
}

void smelt_limit_stack(size_t bytes) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  promised = (span){0};
  span* stack = find_stack(here);
  if (!stack) {
    size_t size = bytes < LEAST_STACK || bytes > here ? LEAST_STACK : bytes;
    promised = span_of(here - size, size + NEARBY);
    stack = &promised;
  }
  *stack = span_of(stack->bottom, stack->top - stack->bottom);
  if (stack->limit < here && bytes < here - stack->limit) stack->limit = here - bytes;
  adopt(stack);
}

// The thread has one limit and one chain of entries, which that call will need back.
static bool is_calling_elsewhere(const span* stack) {
  const smelt_entry* entry = smelt_thread.entry;
  while (entry && holds(stack, (uintptr_t)entry)) entry = entry->outer;
  return entry || (smelt_thread.scan_end != 0 && !holds(stack, smelt_thread.scan_end));
}

void smelt_stack_ended(void) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  const span* stack = find_stack(here);
  if (!stack) {
    smelt_refuse_call(
        "call stack exhausted: this is not the thread's stack, and smelt_stack_switch has not "
        "named it");
  }
  if (stack->limit >= stack->top) {
    smelt_refuse_call("call stack exhausted: a guest needs a stack of at least 128 KiB");
  }
  if (stack->limit != smelt_thread.stack_limit && is_calling_elsewhere(stack)) {
    smelt_refuse_call("call stack exhausted: this thread is in a call on another stack");
  }
  adopt(stack);
  if (here < stack->limit) smelt_trap(SMELT_TRAP_STACK_EXHAUSTED);
}

// ---- Fibers ----

smelt_holds* smelt_stack_holds(void) { return &current()->held; }

smelt_stack* smelt_stack_create(void* lowest, size_t size) {
  smelt_stack* stack = calloc(1, sizeof *stack);
  if (stack) stack->span = span_of((uintptr_t)lowest, size);
  return stack;
}

smelt_holds smelt_stack_free(smelt_stack* stack) {
  if (stack == fiber) smelt_stack_switch(NULL);
  if (stack->parked) smelt_collector_if_any()->unpark(&stack->parked);
  smelt_holds held = stack->held;
  free(stack);
  return held;
}

void smelt_stack_switch(smelt_stack* next) {
  current()->entry = smelt_thread.entry;
  current()->scan_end = smelt_thread.scan_end;
  const smelt_collector* collector = smelt_collector_if_any();
  if (collector) collector->park(&current()->parked);
  fiber = next;
  if (collector) collector->unpark(&current()->parked);
  smelt_thread.entry = current()->entry;
  smelt_thread.scan_end = current()->scan_end;
  adopt(&current()->span);
  smelt_prepare_for_faults();
}
