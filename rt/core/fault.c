// Turns faults on guard pages into traps.
//
// A fault is ours if the thread is running a module's own code, and the address is in a guarded
// memory's reservation or among the guest's own frames, where only the stack's end can fault. Any
// other goes to the handler that was there before. The handler is installed with the first guarded
// memory, so a host without one gets it only by asking.
#include <smelt/threading.h>

#include "internal.h"
#include "signals.h"

enum {
  FARTHEST_PROBE = 128 << 10,  // below the stack pointer
  LARGEST_FRAME = 1 << 30,
};

// Records are reused and never freed, so the handler can walk the list without a lock.
struct smelt_mapping {
  uintptr_t base;  // zero while unused
  size_t size;
  size_t memory_size;
  struct smelt_mapping* next;
  struct smelt_mapping* next_unused;
};

static smelt_lock lock = SMELT_UNLOCKED;
static struct smelt_mapping* mappings;
static struct smelt_mapping* unused_mappings;

static const struct smelt_mapping* mapping_at(uintptr_t address) {
  const struct smelt_mapping* mapping = __atomic_load_n(&mappings, __ATOMIC_ACQUIRE);
  for (; mapping; mapping = mapping->next) {
    uintptr_t base = __atomic_load_n(&mapping->base, __ATOMIC_ACQUIRE);
    if (base != 0 && address - base < __atomic_load_n(&mapping->size, __ATOMIC_RELAXED)) break;
  }
  return mapping;
}

// The address is looked at first, since a thread's first use of a library's TLS may allocate.
static smelt_status trap_at_address(uintptr_t address, uintptr_t sp) {
  const struct smelt_mapping* mapping = mapping_at(address);
  if (mapping) {
    if (!smelt_thread.in_guest) return SMELT_OK;
    smelt_note_access(address - mapping->base,
                      __atomic_load_n(&mapping->memory_size, __ATOMIC_RELAXED));
    return SMELT_TRAP_MEMORY_BOUNDS;
  }
  // This does not rely on the limit being right: the sum is the top of the stack.
  bool is_overflow = address - (sp - FARTHEST_PROBE) < LARGEST_FRAME && smelt_thread.in_guest &&
                     address < smelt_thread.stack_limit + smelt_thread.stack_room;
  return is_overflow ? SMELT_TRAP_STACK_EXHAUSTED : SMELT_OK;
}

static void trap_after_handler(uintptr_t status, uintptr_t pc) {
  smelt_trap_at((smelt_status)status, (const void*)pc);
}

// A bare call has no entry to jump to, so its trap goes on where the guest was. Only the guest's
// frames are below the stack's limit, and they are done with.
static bool trap_if_ours(const smelt_fault* fault) {
  smelt_status status = trap_at_address(fault->address, fault->sp);
  if (status == SMELT_OK) return false;
  if (!fault->can_jump || (SMELT_HAS_BARE_CALLS && smelt_is_in_bare_call())) {
    uintptr_t sp = status == SMELT_TRAP_STACK_EXHAUSTED ? smelt_thread.stack_limit : fault->sp;
    smelt_redirect_fault(fault, sp, trap_after_handler, status, fault->pc);
    return true;
  }
  smelt_take_fault(fault);
  smelt_trap_at(status, (const void*)fault->pc);
}

bool smelt_handle_faults(void) { return smelt_catch_faults(trap_if_ours); }

// ---- Watching ----

static struct smelt_mapping* take_mapping(void) {
  struct smelt_mapping* mapping = unused_mappings;
  if (mapping) {
    unused_mappings = mapping->next_unused;
    return mapping;
  }
  mapping = calloc(1, sizeof *mapping);
  if (!mapping) return NULL;
  mapping->next = mappings;
  __atomic_store_n(&mappings, mapping, __ATOMIC_RELEASE);
  return mapping;
}

struct smelt_mapping* smelt_watch(void* base, size_t size) {
#ifndef SMELT_HOST_HANDLES_FAULTS
  if (!smelt_handle_faults()) return NULL;
#endif
  smelt_lock_take(&lock);
  struct smelt_mapping* mapping = take_mapping();
  smelt_lock_leave(&lock);
  if (!mapping) return NULL;
  __atomic_store_n(&mapping->size, size, __ATOMIC_RELAXED);
  __atomic_store_n(&mapping->base, (uintptr_t)base, __ATOMIC_RELEASE);
  return mapping;
}

void smelt_note_size(struct smelt_mapping* mapping, uint64_t size) {
  if (mapping) __atomic_store_n(&mapping->memory_size, (size_t)size, __ATOMIC_RELAXED);
}

void smelt_unwatch(struct smelt_mapping* mapping) {
  __atomic_store_n(&mapping->base, 0, __ATOMIC_RELEASE);
  smelt_lock_take(&lock);
  mapping->next_unused = unused_mappings;
  unused_mappings = mapping;
  smelt_lock_leave(&lock);
}
