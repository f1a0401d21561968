// What the runtime's files share among themselves.
#ifndef SMELT_RT_INTERNAL_H
#define SMELT_RT_INTERNAL_H

#include <smelt/module.h>

// Records a failure that is not a trap for smelt_last_message, and returns `status`.
__attribute__((format(printf, 2, 3))) smelt_status smelt_fail(smelt_status status,
                                                              const char* format, ...);

// Traps from the fault handler.
SMELT_NORETURN void smelt_trap_at(smelt_status status, const void* fault_pc);

// Ends a call that has run no guest code, and leaves alone any guest that it has interrupted.
SMELT_NORETURN void smelt_refuse_call(const char* message);

// The exceptions that the guests on one stack may be using.
typedef struct smelt_holds {
  struct smelt_hold* holds;
  size_t count;
  size_t capacity;
} smelt_holds;

smelt_holds* smelt_stack_holds(void);              // of the current stack
smelt_holds smelt_stack_free(smelt_stack* stack);  // returns what it held

// Makes faults in the `size` bytes at `base` traps, until the mapping is unwatched. Null if there
// is no memory or the handler cannot be installed.
struct smelt_mapping* smelt_watch(void* base, size_t size);
void smelt_unwatch(struct smelt_mapping* mapping);

// Watched address space, of which the first `open` bytes can be read and written.
typedef struct smelt_reservation {
  uint8_t* base;
  size_t open;
  struct smelt_mapping* mapping;
} smelt_reservation;

// The open bytes are zero. Returns null, or the reason for failing.
const char* smelt_reserve(smelt_reservation* reservation, size_t open);
void smelt_unreserve(const smelt_reservation* reservation);

// Initialises globals, tables and memories, and runs the start function.
smelt_status smelt_run_start(smelt_instance* instance);

// The export `_initialize` if it takes and returns nothing, else null.
const smelt_export* smelt_find_initialize(const smelt_module* module);

// One of the modules that have been started on a memory.
typedef struct smelt_tenant {
  struct smelt_tenant* next;
  const smelt_module* module;
  bool initialized;
} smelt_tenant;

// Adds the module if it is new. Null if there is no memory for that.
smelt_tenant* smelt_tenant_of(smelt_memory* memory, const smelt_module* module);

// Frees a shared memory's record of the modules that have been started on it.
void smelt_forget_tenants(smelt_memory* memory);

static inline void* smelt_slot_of(smelt_instance* instance, const smelt_item* item) {
  return (char*)instance + item->offset;
}

// Whether a value type is exnref, whose values are counted.
static inline bool smelt_is_exception_type(const char* type) { return type[type[0] == '!'] == 'e'; }

#endif
