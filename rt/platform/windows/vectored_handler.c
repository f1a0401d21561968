// Faults as structured exceptions. A vectored handler sees them before any frame's own does.
#include "signals.h"

#include <smelt/platform.h>

#if defined(SMELT_WINDOWS) && SMELT_CATCHES_FAULTS

#include <malloc.h>
#include <windows.h>

static smelt_fault_handler fault_handler;

static LONG CALLBACK on_exception(EXCEPTION_POINTERS* exception) {
  const EXCEPTION_RECORD* record = exception->ExceptionRecord;
  const CONTEXT* at = exception->ContextRecord;
  bool is_overflow = record->ExceptionCode == EXCEPTION_STACK_OVERFLOW;
  if (!is_overflow && record->ExceptionCode != EXCEPTION_ACCESS_VIOLATION) {
    return EXCEPTION_CONTINUE_SEARCH;
  }
  uintptr_t address = is_overflow ? at->Rsp : record->ExceptionInformation[1];
  return fault_handler(&(smelt_fault){address, at->Rip, at->Rsp, exception, false})
             ? EXCEPTION_CONTINUE_EXECUTION
             : EXCEPTION_CONTINUE_SEARCH;
}

void smelt_take_fault(const smelt_fault* fault) { (void)fault; }

// An overflow has used up the page that guards the stack.
static void go_on(uintptr_t a, uintptr_t b, void (*next)(uintptr_t, uintptr_t), bool overflowed) {
  if (overflowed) _resetstkoflw();
  next(a, b);
}

// The call has no return address: the system's record of the exception is where that would go.
void smelt_redirect_fault(const smelt_fault* fault, uintptr_t sp,
                          void (*next)(uintptr_t, uintptr_t), uintptr_t a, uintptr_t b) {
  enum { HOME_SPACE = 32 };
  const EXCEPTION_POINTERS* exception = fault->context;
  CONTEXT* saved = exception->ContextRecord;
  saved->Rip = (uintptr_t)go_on;
  saved->Rsp = ((sp - HOME_SPACE) & ~(uintptr_t)15) - sizeof(void*);
  saved->Rcx = a;
  saved->Rdx = b;
  saved->R8 = (uintptr_t)next;
  saved->R9 = exception->ExceptionRecord->ExceptionCode == EXCEPTION_STACK_OVERFLOW;
}

void smelt_prepare_for_faults(void) {}

// The handler stays installed, so a library that holds it is never unloaded.
bool smelt_catch_faults(smelt_fault_handler handler) {
  static SRWLOCK install_lock = SRWLOCK_INIT;
  static bool installed;
  AcquireSRWLockExclusive(&install_lock);
  if (!installed) {
    HMODULE self = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t*)&install_lock, &self);
    fault_handler = handler;
    installed = AddVectoredExceptionHandler(1, on_exception) != NULL;
  }
  bool handled = installed;
  ReleaseSRWLockExclusive(&install_lock);
  return handled;
}

#endif
