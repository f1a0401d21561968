// Condition variables whose deadlines are on the steadiest clock that the system allows.
#ifndef SMELT_RT_CONDITION_H
#define SMELT_RT_CONDITION_H

#include <pthread.h>
#include <stdint.h>
#include <time.h>

void smelt_condition_init(pthread_cond_t* condition);

// A time on that clock, for pthread_cond_timedwait. `nanoseconds` is not negative.
struct timespec smelt_deadline_after(int64_t nanoseconds);

#endif
