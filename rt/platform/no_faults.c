// Where faults cannot be caught, no memory has guard pages.
#include <smelt/platform.h>

#include "signals.h"

#if !SMELT_CATCHES_FAULTS

bool smelt_catch_faults(smelt_fault_handler handler) { return (void)handler, false; }

void smelt_take_fault(const smelt_fault* fault) { (void)fault; }

void smelt_redirect_fault(const smelt_fault* fault, uintptr_t sp,
                          void (*next)(uintptr_t, uintptr_t), uintptr_t a, uintptr_t b) {
  (void)fault, (void)sp, (void)next, (void)a, (void)b;
}

void smelt_prepare_for_faults(void) {}

#endif
