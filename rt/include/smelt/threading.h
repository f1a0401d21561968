// Threads, locks and waiting, for the runtime's own parts. Hosts use their system's.
#ifndef SMELT_THREADING_H
#define SMELT_THREADING_H

#include <smelt/platform.h>
#include <stddef.h>
#include <stdint.h>

#ifdef SMELT_POSIX
#include <pthread.h>
typedef pthread_mutex_t smelt_lock;
typedef pthread_cond_t smelt_condition;
typedef pthread_t smelt_thread_handle;
#define SMELT_UNLOCKED PTHREAD_MUTEX_INITIALIZER
#else
typedef void *smelt_lock, *smelt_condition, *smelt_thread_handle;
#define SMELT_UNLOCKED NULL
#endif

#ifdef __cplusplus
extern "C" {
#endif

// A static lock starts as SMELT_UNLOCKED, and needs neither of the first two.
void smelt_lock_init(smelt_lock* lock);
void smelt_lock_destroy(smelt_lock* lock);
void smelt_lock_take(smelt_lock* lock);
void smelt_lock_leave(smelt_lock* lock);

void smelt_condition_init(smelt_condition* condition);
void smelt_condition_destroy(smelt_condition* condition);
void smelt_condition_signal(smelt_condition* condition);

// Waits for a signal, for at most `nanoseconds`. It may also return early for no reason. Returns
// how long it took.
uint64_t smelt_condition_wait(smelt_condition* condition, smelt_lock* lock, uint64_t nanoseconds);

// Returns zero or an errno value.
int smelt_thread_start(smelt_thread_handle* thread, size_t stack_size, void* (*body)(void*),
                       void* argument);
void smelt_thread_join(smelt_thread_handle thread);
void smelt_thread_detach(smelt_thread_handle thread);

// Something to do when a thread ends. It is a thread-local object, which may be added again.
typedef struct smelt_farewell {
  void (*action)(void);
  struct smelt_farewell* next;
} smelt_farewell;
void smelt_at_thread_end(smelt_farewell* farewell, void (*action)(void));

#ifdef __cplusplus
}
#endif

#endif
