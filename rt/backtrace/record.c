// Records the machine's stack at a trap.
#include <smelt/backtrace.h>
#include <smelt/module.h>

#include "unwinder.h"

static SMELT_THREAD_LOCAL smelt_trace trapped;

static void record(smelt_status status, const void* fault_pc) {
  trapped.count = 0;
  if (status == SMELT_EXITED) return;
  void* addresses[SMELT_TRACE_DEPTH];
  size_t count = smelt_unwind(addresses);
  trapped.incomplete = count == SMELT_TRACE_DEPTH;
  size_t next = 0;
  if (fault_pc) {
    // Skips the signal's handler. The fault's own frame is known even if unwinding stopped there.
    trapped.addresses[trapped.count++] = (uintptr_t)fault_pc;
    while (next < count && addresses[next] != fault_pc) next++;
    next++;
  }
  // A return address is past its call.
  while (next < count) trapped.addresses[trapped.count++] = (uintptr_t)addresses[next++] - 1;
}

void smelt_record_backtraces(bool wanted) {
  if (wanted) smelt_prepare_unwinder();
  __atomic_store_n(&smelt_trap_recorder, wanted ? record : NULL, __ATOMIC_RELEASE);
}

const smelt_trace* smelt_last_trace(void) { return smelt_last_was_recorded() ? &trapped : NULL; }
