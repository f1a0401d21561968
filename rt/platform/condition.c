// macOS cannot give a condition variable the monotonic clock.
#define _GNU_SOURCE
#include "condition.h"

enum { NANOSECONDS = 1000 * 1000 * 1000 };

#ifdef __APPLE__
#define WAIT_CLOCK CLOCK_REALTIME
#else
#define WAIT_CLOCK CLOCK_MONOTONIC
#endif

void smelt_condition_init(pthread_cond_t* condition) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
#ifndef __APPLE__
  pthread_condattr_setclock(&attributes, WAIT_CLOCK);
#endif
  pthread_cond_init(condition, &attributes);
  pthread_condattr_destroy(&attributes);
}

struct timespec smelt_deadline_after(int64_t nanoseconds) {
  struct timespec time;
  clock_gettime(WAIT_CLOCK, &time);
  int64_t fraction = time.tv_nsec + nanoseconds % NANOSECONDS;
  int64_t seconds = time.tv_sec + nanoseconds / NANOSECONDS + fraction / NANOSECONDS;
  // Where time_t has 32 bits, it ends 68 years after the machine started.
  time.tv_sec = (time_t)seconds == seconds ? (time_t)seconds : INT32_MAX;
  time.tv_nsec = (long)(fraction % NANOSECONDS);
  return time;
}
