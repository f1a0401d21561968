// Stopping a call from another thread. The code of an interruptible module polls a flag in its
// instance, so it stops only where a trap could have stopped it, and no signal is involved.
#include "internal.h"

bool smelt_instance_interrupt(smelt_instance* instance) {
  if (!instance->module->interruptible) return false;
  __atomic_store_n(&instance->interrupted, true, __ATOMIC_SEQ_CST);
  return true;
}

void smelt_instance_resume(smelt_instance* instance) {
  __atomic_store_n(&instance->interrupted, false, __ATOMIC_SEQ_CST);
}

smelt_interruption smelt_check_interruption(void) {
  smelt_interruption state = SMELT_NOT_INTERRUPTIBLE;
  for (const smelt_entry* entry = smelt_thread.entry; entry; entry = entry->outer) {
    if (!entry->interruptible) continue;
    if (__atomic_load_n(&entry->instance->interrupted, __ATOMIC_SEQ_CST)) return SMELT_INTERRUPTED;
    state = SMELT_INTERRUPTIBLE;
  }
  return state;
}
