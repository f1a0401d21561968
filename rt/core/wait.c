// memory.atomic.wait and notify. Waiters queue by address in a fixed set of buckets, and are woken
// in the order they came, never spuriously.
#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "condition.h"
#include "internal.h"

enum { BUCKET_COUNT = 64 };
enum { WOKEN = 0, NOT_EQUAL = 1, TIMED_OUT = 2, INTERRUPTED };

typedef struct waiter {
  const void* address;
  bool woken;
  pthread_cond_t signal;
  struct waiter* next;
} waiter;

typedef struct {
  pthread_mutex_t lock;
  waiter* first;
} bucket;

static bucket buckets[BUCKET_COUNT];
static pthread_once_t buckets_once = PTHREAD_ONCE_INIT;

static void init_buckets(void) {
  for (int i = 0; i < BUCKET_COUNT; ++i) pthread_mutex_init(&buckets[i].lock, NULL);
}

static bucket* lock_bucket(const void* address) {
  pthread_once(&buckets_once, init_buckets);
  uintptr_t key = (uintptr_t)address;
  bucket* found = &buckets[(key >> 2 ^ key >> 8 ^ key >> 14) % BUCKET_COUNT];
  pthread_mutex_lock(&found->lock);
  return found;
}

static waiter** link_to(bucket* queue, const waiter* target) {
  waiter** link = &queue->first;
  while (*link != target) link = &(*link)->next;
  return link;
}

static bool is_before(struct timespec a, struct timespec b) {
  return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

static uint32_t await_waking(bucket* queue, waiter* self, int64_t timeout) {
  struct timespec deadline = smelt_deadline_after(timeout < 0 ? 0 : timeout);
  while (!self->woken) {
    smelt_interruption state = smelt_check_interruption();
    if (state == SMELT_INTERRUPTED) return INTERRUPTED;
    struct timespec next_check =
        smelt_deadline_after(SMELT_INTERRUPT_MILLISECONDS * INT64_C(1000000));
    if (state == SMELT_INTERRUPTIBLE && (timeout < 0 || is_before(next_check, deadline))) {
      pthread_cond_timedwait(&self->signal, &queue->lock, &next_check);
    } else if (timeout < 0) {
      pthread_cond_wait(&self->signal, &queue->lock);
    } else if (pthread_cond_timedwait(&self->signal, &queue->lock, &deadline) == ETIMEDOUT) {
      break;
    }
  }
  return self->woken ? WOKEN : TIMED_OUT;
}

static uint32_t sleep_in(bucket* queue, const void* address, int64_t timeout) {
  waiter self = {.address = address};
  smelt_condition_init(&self.signal);

  *link_to(queue, NULL) = &self;
  uint32_t result = await_waking(queue, &self, timeout);
  if (!self.woken) *link_to(queue, &self) = self.next;
  pthread_cond_destroy(&self.signal);
  return result;
}

uint32_t smelt_wait(const smelt_memory* memory, void* address, size_t size, uint64_t expected,
                    int64_t timeout_nanoseconds) {
  if (!memory->type.shared) smelt_trap(SMELT_TRAP_UNSHARED_WAIT);
  bucket* queue = lock_bucket(address);
  uint64_t value = size == 4 ? __atomic_load_n((uint32_t*)address, __ATOMIC_SEQ_CST)
                             : __atomic_load_n((uint64_t*)address, __ATOMIC_SEQ_CST);
  uint32_t result = NOT_EQUAL;
  if (value == expected) result = sleep_in(queue, address, timeout_nanoseconds);
  pthread_mutex_unlock(&queue->lock);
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
    pthread_cond_signal(&current->signal);
    ++woken;
  }
  pthread_mutex_unlock(&queue->lock);
  return woken;
}
