// Catching the faults of memory accesses.
#ifndef SMELT_RT_SIGNALS_H
#define SMELT_RT_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct smelt_fault {
  uintptr_t address;
  uintptr_t pc;
  uintptr_t sp;
  const void* context;  // the system's
} smelt_fault;

// Runs on the thread that faulted. If it returns, the fault goes where it would have gone without
// it. To take the fault it calls smelt_take_fault, and then leaves by a jump.
typedef void (*smelt_fault_handler)(const smelt_fault* fault);

// Installs the process's one handler, unless that has been done. Returns whether it is installed.
bool smelt_catch_faults(smelt_fault_handler handler);

void smelt_take_fault(const smelt_fault* fault);

// If the handler is installed, lets it run on this thread even when its stack is full.
void smelt_prepare_for_faults(void);

#endif
