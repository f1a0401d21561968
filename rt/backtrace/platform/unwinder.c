// The system's way to walk the machine's stack.
#include "unwinder.h"

#include "c_library.h"

#if defined(SMELT_POSIX) && defined(__GLIBC__)

#include <execinfo.h>

static bool lacks_unwinder;

// The first call loads the unwinder, which keeps a third of a small executable's size out of it.
// Loading is safe even in the fault handler: guest code has faulted, and it holds no lock.
size_t smelt_unwind(void* addresses[SMELT_TRACE_DEPTH]) {
  return lacks_unwinder ? 0 : (size_t)backtrace(addresses, SMELT_TRACE_DEPTH);
}

// LD_LIBRARY_PATH may name a directory that the guest can write to, as it does whenever it has an
// empty entry and "." is granted. Then no library may be looked for once the guest has run.
void smelt_prepare_unwinder(void) {
  void* addresses[SMELT_TRACE_DEPTH];
  if (getenv("LD_LIBRARY_PATH")) lacks_unwinder = smelt_unwind(addresses) == 0;
}

#elif defined(SMELT_POSIX)

#include <unwind.h>

typedef struct unwinding {
  void** addresses;
  size_t count;
} unwinding;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context* context, void* user) {
  unwinding* so_far = user;
  so_far->addresses[so_far->count++] = (void*)_Unwind_GetIP(context);
  return so_far->count < SMELT_TRACE_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t smelt_unwind(void* addresses[SMELT_TRACE_DEPTH]) {
  unwinding so_far = {addresses, 0};
  _Unwind_Backtrace(add_frame, &so_far);
  return so_far.count;
}

void smelt_prepare_unwinder(void) {}

#else

// The frames could not be named.
size_t smelt_unwind(void* addresses[SMELT_TRACE_DEPTH]) { return (void)addresses, 0; }

void smelt_prepare_unwinder(void) {}

#endif
