// The ways of leaving guest code early, and what is kept of the last failure.

#include "internal.h"

SMELT_THREAD_LOCAL smelt_thread_state smelt_thread = {.stack_limit = UINTPTR_MAX};

const smelt_collector* smelt_installed_collector;

static SMELT_THREAD_LOCAL smelt_status last_status;
static SMELT_THREAD_LOCAL char last_message[256];
static SMELT_THREAD_LOCAL const char* long_message;  // in its place, if not null
static smelt_trap_observer trap_observer;

static SMELT_THREAD_LOCAL bool was_recorded;

smelt_trap_observer smelt_trap_recorder;
void (*smelt_on_bare_trap)(smelt_status status);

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
    case SMELT_TRAP_NULL_STRUCT: return "null structure reference";
    case SMELT_TRAP_NULL_ARRAY: return "null array reference";
    case SMELT_TRAP_NULL_I31: return "null i31 reference";
    case SMELT_TRAP_ARRAY_BOUNDS: return "out of bounds array access";
    case SMELT_TRAP_CAST: return "cast failure";
  }
  return "unknown status";
}

const char* smelt_last_message(void) {
  if (long_message) return long_message;
  return last_message[0] ? last_message : smelt_status_text(last_status);
}

smelt_status smelt_fail(smelt_status status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(last_message, sizeof last_message, format, arguments);
  va_end(arguments);
  return smelt_fail_with(status, NULL);
}

smelt_status smelt_fail_with(smelt_status status, const char* message) {
  long_message = message;
  was_recorded = false;
  smelt_settle_detail();
  return last_status = status;
}

bool smelt_last_was_recorded(void) { return was_recorded; }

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
  long_message = NULL;
  was_recorded = false;
  smelt_settle_detail();
}

static smelt_entry* entry_for_traps(void) {
  smelt_entry* entry = smelt_thread.entry;
  while (entry && entry->for_exceptions) entry = entry->outer;
  return entry;
}

bool smelt_is_in_bare_call(void) {
  return !entry_for_traps() && __atomic_load_n(&smelt_on_bare_trap, __ATOMIC_RELAXED);
}

SMELT_NORETURN static void unwind(smelt_status status, const char* message, const void* fault_pc) {
  keep_message(message);
  smelt_trap_observer observer = __atomic_load_n(&trap_observer, __ATOMIC_ACQUIRE);
  if (observer) observer(status, fault_pc);
  smelt_trap_observer recorder = __atomic_load_n(&smelt_trap_recorder, __ATOMIC_ACQUIRE);
  if (recorder) recorder(status, fault_pc);
  was_recorded = recorder;

  if (smelt_is_in_bare_call()) {
    last_status = status;
    smelt_thread.entry = NULL;
    smelt_thread.in_guest = false;
    smelt_thread.tail_entry = NULL;
    __atomic_load_n(&smelt_on_bare_trap, __ATOMIC_RELAXED)(status);
  }
  smelt_entry* entry = entry_for_traps();
  if (!entry) smelt_die("trap outside smelt_protect", smelt_status_text(status));
  smelt_thread.exception = NULL;
  resume(entry, status);
}

void smelt_raise(smelt_status status, const char* message) {
  unwind(status == SMELT_OK ? SMELT_TRAP_HOST : status, message, NULL);
}

void smelt_trap(smelt_status status) { unwind(status, NULL, NULL); }

void smelt_trap_at(smelt_status status, const void* fault_pc) { unwind(status, NULL, fault_pc); }

void smelt_refuse_call(const char* message) {
  smelt_entry* entry = entry_for_traps();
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
