// Entries into guest code, and the ways of leaving it early.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

_Thread_local smelt_thread_state smelt_thread = {.stack_limit = UINTPTR_MAX};

static _Thread_local smelt_status last_status;
static _Thread_local char last_message[256];
static smelt_trap_observer trap_observer;

const char* smelt_status_text(smelt_status status) {
  switch (status) {
    case SMELT_OK: return "ok";
    case SMELT_TRAP_UNREACHABLE: return "unreachable";
    case SMELT_TRAP_MEMORY_BOUNDS: return "out of bounds memory access";
    case SMELT_TRAP_TABLE_BOUNDS: return "out of bounds table access";
    case SMELT_TRAP_UNDEFINED_ELEMENT: return "undefined element";
    case SMELT_TRAP_UNINITIALIZED_ELEMENT: return "uninitialized element";
    case SMELT_TRAP_CALL_TYPE: return "indirect call type mismatch";
    case SMELT_TRAP_DIVIDE_BY_ZERO: return "integer divide by zero";
    case SMELT_TRAP_INTEGER_OVERFLOW: return "integer overflow";
    case SMELT_TRAP_INVALID_CONVERSION: return "invalid conversion to integer";
    case SMELT_TRAP_STACK_EXHAUSTED: return "call stack exhausted";
    case SMELT_TRAP_NULL_REFERENCE: return "null reference";
    case SMELT_TRAP_NULL_FUNCTION: return "null function reference";
    case SMELT_TRAP_NULL_EXCEPTION: return "null exception reference";
    case SMELT_TRAP_UNALIGNED_ATOMIC: return "unaligned atomic";
    case SMELT_TRAP_UNSHARED_WAIT: return "expected shared memory";
    case SMELT_TRAP_UNCAUGHT_EXCEPTION: return "uncaught exception";
    case SMELT_TRAP_OUT_OF_MEMORY: return "out of memory";
    case SMELT_TRAP_HOST: return "host function failed";
    case SMELT_EXITED: return "exited";
    case SMELT_ERROR_LINK: return "link error";
    case SMELT_ERROR_RESOURCES: return "resources exhausted";
    case SMELT_TRAP_INTERRUPTED: return "interrupted";
  }
  return "unknown status";
}

const char* smelt_last_message(void) {
  return last_message[0] ? last_message : smelt_status_text(last_status);
}

smelt_status smelt_fail(smelt_status status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(last_message, sizeof last_message, format, arguments);
  va_end(arguments);
  return last_status = status;
}

void smelt_observe_traps(smelt_trap_observer observer) {
  __atomic_store_n(&trap_observer, observer, __ATOMIC_RELEASE);
}

SMELT_NORETURN static void resume(smelt_entry* entry, smelt_status status) {
  last_status = status;
  smelt_thread.entry = entry->outer;
  smelt_thread.in_guest = entry->for_exceptions;
  smelt_thread.tail_entry = NULL;
  entry->resume(entry);
  abort();
}

// These two may run in the fault handler.
static void keep_message(const char* message) {
  size_t length = 0;
  for (; message && message[length] && length + 1 < sizeof last_message; ++length) {
    last_message[length] = message[length];
  }
  last_message[length] = '\0';
}

SMELT_NORETURN static void unwind(smelt_status status, const char* message, const void* fault_pc) {
  keep_message(message);
  smelt_trap_observer observer = __atomic_load_n(&trap_observer, __ATOMIC_ACQUIRE);
  if (observer) observer(status, fault_pc);

  smelt_entry* entry = smelt_thread.entry;
  while (entry && entry->for_exceptions) entry = entry->outer;
  if (!entry) {
    (void)fprintf(stderr, "smelt: trap outside smelt_protect: %s\n", smelt_status_text(status));
    abort();
  }
  smelt_thread.exception = NULL;
  resume(entry, status);
}

void smelt_raise(smelt_status status, const char* message) {
  unwind(status == SMELT_OK ? SMELT_TRAP_HOST : status, message, NULL);
}

void smelt_trap(smelt_status status) { unwind(status, NULL, NULL); }

void smelt_trap_at(smelt_status status, const void* fault_pc) { unwind(status, NULL, fault_pc); }

void smelt_refuse_call(const char* message) {
  smelt_entry* entry = smelt_thread.entry;
  while (entry && entry->for_exceptions) entry = entry->outer;
  if (!entry) unwind(SMELT_TRAP_STACK_EXHAUSTED, message, NULL);
  keep_message(message);
  last_status = SMELT_TRAP_STACK_EXHAUSTED;
  smelt_thread.entry = entry->outer;
  entry->resume(entry);
  abort();
}

void smelt_propagate(void) {
  smelt_entry* entry = smelt_thread.entry;
  if (entry && entry->for_exceptions) resume(entry, SMELT_TRAP_UNCAUGHT_EXCEPTION);
  smelt_trap(SMELT_TRAP_UNCAUGHT_EXCEPTION);
}

smelt_status smelt_caught(void) { return last_status; }

// Not inlined, so that the calls in it stay out of the function that holds the entry.
SMELT_NOINLINE static void run(void (*body)(void*), void* argument) { body(argument); }

// `callee` is null unless the host is calling into that instance.
SMELT_ENTRY_FUNCTION static smelt_status enter(void (*body)(void*), void* argument,
                                               bool for_exceptions, const smelt_instance* callee) {
  SMELT_ENTER(for_exceptions);
  if (callee && callee->module->interruptible) SMELT_ALLOW_INTERRUPTS(callee);
  run(body, argument);
  SMELT_LEAVE();
  return SMELT_OK;
}

smelt_status smelt_protect(void (*body)(void*), void* argument) {
  return enter(body, argument, false, NULL);
}

smelt_status smelt_run_start(smelt_instance* instance) {
  return enter(instance->module->start, instance, false, instance);
}

// ---- Calls ----

typedef struct {
  smelt_invoker invoke;
  const smelt_func* func;
  smelt_value* values;
} invocation;

static void run_invocation(void* argument) {
  const invocation* call = argument;
  call->invoke(call->func, call->values);
}

smelt_status smelt_invoke(smelt_instance* instance, const smelt_export* which,
                          smelt_value* values) {
  if (which->item.kind != SMELT_FUNC) {
    return smelt_fail(SMELT_ERROR_LINK, "export \"%s\" is not a function", which->name.bytes);
  }
  smelt_func func = smelt_instance_export(instance, which).as.func;
  invocation call = {which->invoke, &func, values};
  return enter(run_invocation, &call, false, instance);
}

void smelt_call_catching(smelt_invoker invoke, const smelt_func* func, smelt_value* values) {
  invocation call = {invoke, func, values};
  enter(run_invocation, &call, true, NULL);
}

static void run_tail_calls(void* results) {
  do {
    void (*entry)(void*, smelt_value*) = smelt_thread.tail_entry;
    smelt_thread.tail_entry = NULL;
    *(smelt_value**)results = smelt_thread.tail_values;
    entry(smelt_thread.tail_context, smelt_thread.tail_values);
  } while (smelt_thread.tail_entry);
}

smelt_value* smelt_run_tail_calls(bool catching) {
  smelt_value* results = NULL;
  if (catching) {
    enter(run_tail_calls, (void*)&results, true, NULL);
  } else {
    run_tail_calls((void*)&results);
    if (smelt_thread.exception) smelt_propagate();
  }
  return results;
}

void smelt_check_callee(const smelt_func* func, const char* signature) {
  if (strcmp(func->signature, signature) != 0) smelt_trap(SMELT_TRAP_CALL_TYPE);
}
