// Catching the faults of memory accesses.
#ifndef SMELT_RT_SIGNALS_H
#define SMELT_RT_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct smelt_fault {
  uintptr_t address;
  uintptr_t pc;
  uintptr_t sp;
  void* context;  // the system's
  bool can_jump;  // if not, it can only be redirected
} smelt_fault;

// Runs on the thread that faulted. If it returns false, the fault goes where it would have gone
// without it. To take the fault it calls smelt_take_fault and leaves by a jump, or calls
// smelt_redirect_fault and returns true.
typedef bool (*smelt_fault_handler)(const smelt_fault* fault);

// Installs the process's one handler, unless that has been done. Returns whether it is installed.
bool smelt_catch_faults(smelt_fault_handler handler);

void smelt_take_fault(const smelt_fault* fault);

// Makes the thread call `next(a, b)`, which may not return, on the stack below `sp`. Only for
// x86-64.
void smelt_redirect_fault(const smelt_fault* fault, uintptr_t sp,
                          void (*next)(uintptr_t, uintptr_t), uintptr_t a, uintptr_t b);

// If the handler is installed, lets it run on this thread even when its stack is full.
void smelt_prepare_for_faults(void);

#endif
