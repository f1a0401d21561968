// Threads through pthreads. macOS cannot give a condition variable the monotonic clock.
#define _GNU_SOURCE
#include <smelt/threading.h>

#ifdef SMELT_POSIX

#include <time.h>

#include "farewells.h"

enum { NANOSECONDS = 1000 * 1000 * 1000, LONGEST_WAIT = 86400 };

#ifdef __APPLE__
#define WAIT_CLOCK CLOCK_REALTIME
#else
#define WAIT_CLOCK CLOCK_MONOTONIC
#endif

void smelt_lock_init(smelt_lock* lock) { pthread_mutex_init(lock, NULL); }
void smelt_lock_destroy(smelt_lock* lock) { pthread_mutex_destroy(lock); }
void smelt_lock_take(smelt_lock* lock) { pthread_mutex_lock(lock); }
void smelt_lock_leave(smelt_lock* lock) { pthread_mutex_unlock(lock); }

void smelt_condition_init(smelt_condition* condition) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
#ifndef __APPLE__
  pthread_condattr_setclock(&attributes, WAIT_CLOCK);
#endif
  pthread_cond_init(condition, &attributes);
  pthread_condattr_destroy(&attributes);
}

void smelt_condition_destroy(smelt_condition* condition) { pthread_cond_destroy(condition); }
void smelt_condition_signal(smelt_condition* condition) { pthread_cond_signal(condition); }

static uint64_t time_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
}

uint64_t smelt_condition_wait(smelt_condition* condition, smelt_lock* lock, uint64_t nanoseconds) {
  const uint64_t longest = (uint64_t)LONGEST_WAIT * NANOSECONDS;
  uint64_t start = time_on(CLOCK_MONOTONIC);
  uint64_t end = time_on(WAIT_CLOCK) + (nanoseconds < longest ? nanoseconds : longest);
  struct timespec deadline = {.tv_sec = (time_t)(end / NANOSECONDS),
                              .tv_nsec = (long)(end % NANOSECONDS)};
  pthread_cond_timedwait(condition, lock, &deadline);
  return time_on(CLOCK_MONOTONIC) - start;
}

int smelt_thread_start(smelt_thread_handle* thread, size_t stack_size, void* (*body)(void*),
                       void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int error = pthread_attr_setstacksize(&attributes, stack_size);
  if (!error) error = pthread_create(thread, &attributes, body, argument);
  pthread_attr_destroy(&attributes);
  return error;
}

void smelt_thread_join(smelt_thread_handle thread) { pthread_join(thread, NULL); }
void smelt_thread_detach(smelt_thread_handle thread) { pthread_detach(thread); }

static pthread_key_t farewell_key;
static bool has_farewell_key;

static void create_farewell_key(void) {
  has_farewell_key = pthread_key_create(&farewell_key, smelt_say_farewells) == 0;
}

void smelt_at_thread_end(smelt_farewell* farewell, void (*action)(void)) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_farewell_key);
  if (!has_farewell_key || farewell->action) return;
  *farewell = (smelt_farewell){action, pthread_getspecific(farewell_key)};
  pthread_setspecific(farewell_key, farewell);
}

#endif
