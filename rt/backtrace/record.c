// Unwinds the machine's stack at a trap.
#include <smelt/backtrace.h>
#include <smelt/module.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <execinfo.h>
#else
#include <unwind.h>
#endif

static _Thread_local smelt_trace trapped;

#ifdef __GLIBC__

static bool lacks_unwinder;

// The first call loads the unwinder, which keeps a third of a small executable's size out of it.
// Loading is safe even in the fault handler: guest code has faulted, and it holds no lock.
static size_t unwind(void* addresses[SMELT_TRACE_DEPTH]) {
  return lacks_unwinder ? 0 : (size_t)backtrace(addresses, SMELT_TRACE_DEPTH);
}

// LD_LIBRARY_PATH may name a directory that the guest can write to, as it does whenever it has an
// empty entry and "." is granted. Then no library may be looked for once the guest has run.
static void prepare_unwinder(void) {
  void* addresses[SMELT_TRACE_DEPTH];
  if (getenv("LD_LIBRARY_PATH")) lacks_unwinder = unwind(addresses) == 0;
}

#else

typedef struct unwinding {
  void** addresses;
  size_t count;
} unwinding;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context* context, void* user) {
  unwinding* so_far = user;
  so_far->addresses[so_far->count++] = (void*)_Unwind_GetIP(context);
  return so_far->count < SMELT_TRACE_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static size_t unwind(void* addresses[SMELT_TRACE_DEPTH]) {
  unwinding so_far = {addresses, 0};
  _Unwind_Backtrace(add_frame, &so_far);
  return so_far.count;
}

static void prepare_unwinder(void) {}

#endif

static void record(smelt_status status, const void* fault_pc) {
  trapped.count = 0;
  if (status == SMELT_EXITED) return;
  void* addresses[SMELT_TRACE_DEPTH];
  size_t count = unwind(addresses);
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
  if (wanted) prepare_unwinder();
  __atomic_store_n(&smelt_trap_recorder, wanted ? record : NULL, __ATOMIC_RELEASE);
}

const smelt_trace* smelt_last_trace(void) { return smelt_last_was_recorded() ? &trapped : NULL; }
