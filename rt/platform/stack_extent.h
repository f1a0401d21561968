// Where the system says that the calling thread's stacks are.
#ifndef SMELT_RT_STACK_EXTENT_H
#define SMELT_RT_STACK_EXTENT_H

#include <stddef.h>
#include <stdint.h>

typedef struct smelt_extent {
  uintptr_t bottom;
  size_t size;
} smelt_extent;

// The thread's own stack, which need not hold the address `here`. Empty if the system will not say.
smelt_extent smelt_thread_stack(uintptr_t here);

// The stack for signals if the thread is running on it, and else empty. Safe in a signal's handler.
smelt_extent smelt_signal_stack(void);

#endif
