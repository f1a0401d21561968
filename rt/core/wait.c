// memory.atomic.wait and notify. Waiters queue by address in a fixed set of buckets, and are woken
// in the order they came, never spuriously.
#include <smelt/threading.h>

#include "internal.h"

enum { BUCKET_COUNT = 64 };
enum { WOKEN = 0, NOT_EQUAL = 1, TIMED_OUT = 2, INTERRUPTED };

typedef struct waiter {
  const void* address;
  bool woken;
  smelt_condition signal;
  struct waiter* next;
} waiter;

typedef struct {
  smelt_lock lock;
  waiter* first;
} bucket;

__extension__ static bucket buckets[] = {[0 ... BUCKET_COUNT - 1] = {SMELT_UNLOCKED, NULL}};

static bucket* lock_bucket(const void* address) {
  uintptr_t key = (uintptr_t)address;
  bucket* found = &buckets[(key >> 2 ^ key >> 8 ^ key >> 14) % BUCKET_COUNT];
  smelt_lock_take(&found->lock);
  return found;
}

static waiter** link_to(bucket* queue, const waiter* target) {
  waiter** link = &queue->first;
  while (*link != target) link = &(*link)->next;
  return link;
}

static uint32_t await_waking(bucket* queue, waiter* self, int64_t timeout) {
  const uint64_t between_checks = SMELT_INTERRUPT_MILLISECONDS * UINT64_C(1000000);
  uint64_t left = timeout < 0 ? UINT64_MAX : (uint64_t)timeout;
  while (!self->woken) {
    smelt_interruption state = smelt_check_interruption();
    if (state == SMELT_INTERRUPTED) return INTERRUPTED;
    if (left == 0) return TIMED_OUT;
    bool checks_sooner = state == SMELT_INTERRUPTIBLE && between_checks < left;
    uint64_t waited =
        smelt_condition_wait(&self->signal, &queue->lock, checks_sooner ? between_checks : left);
    if (timeout >= 0) left -= waited < left ? waited : left;
  }
  return WOKEN;
}

static uint32_t sleep_in(bucket* queue, const void* address, int64_t timeout) {
  waiter self = {.address = address};
  smelt_condition_init(&self.signal);

  *link_to(queue, NULL) = &self;
  uint32_t result = await_waking(queue, &self, timeout);
  if (!self.woken) *link_to(queue, &self) = self.next;
  smelt_condition_destroy(&self.signal);
  return result;
}

uint32_t smelt_wait(const smelt_memory* memory, void* address, size_t size, uint64_t expected,
                    int64_t timeout_nanoseconds) {
  if (!memory->type.shared) smelt_trap(SMELT_TRAP_UNSHARED_WAIT);
  bucket* queue = lock_bucket(address);
  typedef uint64_t aligned_word __attribute__((aligned(8)));
  uint64_t value =
      size == 4
          ? SMELT_LITTLE_ENDIAN(32, __atomic_load_n((uint32_t*)address, __ATOMIC_SEQ_CST))
          : SMELT_LITTLE_ENDIAN(64, __atomic_load_n((aligned_word*)address, __ATOMIC_SEQ_CST));
  uint32_t result = NOT_EQUAL;
  if (value == expected) result = sleep_in(queue, address, timeout_nanoseconds);
  smelt_lock_leave(&queue->lock);
  if (result == INTERRUPTED) smelt_trap(SMELT_TRAP_INTERRUPTED);
  return result;
}

uint32_t smelt_notify(void* address, uint32_t count) {
  bucket* queue = lock_bucket(address);
  uint32_t woken = 0;
  for (waiter** link = &queue->first; *link && woken < count;) {
    waiter* current = *link;
    if (current->address != address) {
      link = &current->next;
      continue;
    }
    *link = current->next;
    current->woken = true;
    smelt_condition_signal(&current->signal);
    ++woken;
  }
  smelt_lock_leave(&queue->lock);
  return woken;
}
