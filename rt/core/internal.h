// What the runtime's files share among themselves.
#ifndef SMELT_RT_INTERNAL_H
#define SMELT_RT_INTERNAL_H

#include <smelt/module.h>

#include "c_library.h"

// Records a failure that is not a trap for smelt_last_message, and returns `status`.
__attribute__((format(printf, 2, 3))) smelt_status smelt_fail(smelt_status status,
                                                              const char* format, ...);

// The same for a message of any length, which lasts until the thread's next failure.
smelt_status smelt_fail_with(smelt_status status, const char* message);

// These note the detail of the trap that is about to be raised. They may run in the fault handler.
void smelt_note_access(uint64_t address, uint64_t size);
void smelt_note_element(uint64_t index, uint64_t table_size, const char* expected,
                        const char* found);

// Traps for an indirect call. `found` is the element's signature, or null if there is no function.
SMELT_NORETURN void smelt_refuse_element(uint64_t index, uint64_t table_size, const char* expected,
                                         const char* found);

// Each failure calls this. It keeps only a detail that was noted since the last one.
void smelt_settle_detail(void);

// Adds a module to smelt_known_modules.
void smelt_know_module(const smelt_module* module);

// Traps from the fault handler.
SMELT_NORETURN void smelt_trap_at(smelt_status status, const void* fault_pc);

// Whether a trap now would go to smelt_on_bare_trap.
bool smelt_is_in_bare_call(void);

// Ends a call that has run no guest code, and leaves alone any guest that it has interrupted.
SMELT_NORETURN void smelt_refuse_call(const char* message);

// The address that the guests' frames on the current stack are below. A bare call leaves no mark,
// so where there may be one the whole stack counts.
static inline uintptr_t smelt_end_of_guests(void) {
  if (__atomic_load_n(&smelt_on_bare_trap, __ATOMIC_RELAXED)) {
    return smelt_thread.stack_limit + smelt_thread.stack_room;
  }
  const smelt_entry* outermost = smelt_thread.entry;
  while (outermost && outermost->outer) outermost = outermost->outer;
  return smelt_thread.scan_end > (uintptr_t)outermost ? smelt_thread.scan_end
                                                      : (uintptr_t)outermost;
}

typedef struct smelt_hold {
  smelt_exception* exception;
  bool reached;
} smelt_hold;

// The exceptions that the guests on one stack may be using.
typedef struct smelt_holds {
  smelt_hold* holds;
  size_t count;
  size_t capacity;
} smelt_holds;

smelt_holds* smelt_stack_holds(void);              // of the current stack
smelt_holds smelt_stack_free(smelt_stack* stack);  // returns what it held
void smelt_prune_holds(void);                      // of the current stack, which is in a call

// Makes faults in the `size` bytes at `base` traps, until the mapping is unwatched. Null if there
// is no memory or the handler cannot be installed.
struct smelt_mapping* smelt_watch(void* base, size_t size);
void smelt_note_size(struct smelt_mapping* mapping,
                     uint64_t size);  // of its memory; null is allowed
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

// Gives a memory the size `size` and the image's contents.
struct smelt_image;
smelt_status smelt_memory_restore(smelt_memory* memory, const struct smelt_image* image,
                                  uint64_t size);

// Gives a table `size` elements, all null. False if it cannot have that many.
bool smelt_table_clear(smelt_table* table, uint64_t size);

// The cap that several memories and tables share. Each of these allows null, for no cap.
bool smelt_budget_take(struct smelt_budget* budget, uint64_t bytes);
void smelt_budget_give(struct smelt_budget* budget, uint64_t bytes);
void smelt_budget_leave(struct smelt_budget* budget, uint64_t bytes);

// One of the things that share such a cap.
typedef struct smelt_budgeted {
  struct smelt_budget** budget;  // null for an item that takes no part
  uint64_t bytes;
} smelt_budgeted;

// The collector's part in the life of instances and stacks. It is null unless the program has a
// module with GC, so that no other program links the collector.
struct smelt_parked;
typedef struct smelt_collector {
  bool (*matches)(const smelt_extern* given, const smelt_item* wanted);  // as a subtype
  smelt_status (*adopt)(smelt_instance* instance, const smelt_extern* imports,
                        const smelt_limits* limits);
  bool (*dismiss)(smelt_instance* instance);  // true if its objects live on
  smelt_budgeted (*heap_of)(smelt_instance* instance);
  bool (*has_object)(const smelt_instance* instance, const void* reference);
  void (*collect)(void);  // the heaps in use on this stack, whose garbage may hold exceptions
  void (*park)(struct smelt_parked** parked);  // the current stack, which is about to be left
  void (*unpark)(struct smelt_parked** parked);
} smelt_collector;

extern const smelt_collector* smelt_installed_collector;

static inline const smelt_collector* smelt_collector_if_any(void) {
  return __atomic_load_n(&smelt_installed_collector, __ATOMIC_RELAXED);
}

static inline bool smelt_uses_gc(const smelt_module* module) { return module->version >= 2; }

// SMELT_OK if `imports` suits the module. If not, the message lists all that does not.
smelt_status smelt_check_imports(const smelt_module* module, const smelt_extern* imports);

// What a smelt_guest leads to. Records are reused and never freed.
typedef struct smelt_life {
  _Alignas(8) uint64_t generation;
  smelt_instance* instance;
  smelt_memory* memory;                    // its first, or null
  const smelt_export *allocate, *release;  // `malloc` and `free`, once they are needed
  uint64_t resets;
  struct smelt_life* next_unused;
} smelt_life;

// Null, with a message, if the instance is gone. The status for that is SMELT_TRAP_NULL_REFERENCE.
smelt_life* smelt_life_of(smelt_guest guest);
void smelt_end_life(smelt_life* life);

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

// A module's imports, and then its definitions.
static inline uint32_t smelt_item_count(const smelt_module* module) {
  return module->import_count + module->definition_count;
}

static inline const smelt_item* smelt_item_at(const smelt_module* module, uint32_t index) {
  return index < module->import_count ? &module->imports[index].item
                                      : &module->definitions[index - module->import_count];
}

// The table, memory, tag or global's value that an item stands for.
static inline void* smelt_object_of(smelt_instance* instance, const smelt_item* item) {
  bool by_pointer = item->imported && (item->kind != SMELT_GLOBAL || item->is_mutable);
  return by_pointer ? *(void**)smelt_slot_of(instance, item) : smelt_slot_of(instance, item);
}

// The reference that an item of an element segment stands for; see <smelt/module.h>.
static inline void* smelt_element_item(void* instance, int32_t item) {
  if (item == 0) return NULL;
  return item > 0 ? (char*)instance + item : *(void**)((char*)instance - item);
}

static inline size_t smelt_size_of_value(const char* type) {
  switch (type[0]) {
    case 'i':
    case 'f': return 4;
    case 'I':
    case 'F': return 8;
    case 'v': return 16;
    default: return sizeof(void*);
  }
}

// Whether a value type is exnref, whose values are counted.
static inline bool smelt_is_exception_type(const char* type) { return type[type[0] == '!'] == 'e'; }

#endif
