// Threads, locks and stacks on Windows.
#include <smelt/threading.h>

#ifdef SMELT_WINDOWS

#include <errno.h>
#include <process.h>
#include <stdlib.h>
#include <windows.h>

#include "farewells.h"
#include "stack_extent.h"

// A lock and a condition variable are each one pointer, which starts as null.
void smelt_lock_init(smelt_lock* lock) { *lock = NULL; }
void smelt_lock_destroy(smelt_lock* lock) { (void)lock; }
void smelt_lock_take(smelt_lock* lock) { AcquireSRWLockExclusive((SRWLOCK*)lock); }
void smelt_lock_leave(smelt_lock* lock) { ReleaseSRWLockExclusive((SRWLOCK*)lock); }

void smelt_condition_init(smelt_condition* condition) { *condition = NULL; }
void smelt_condition_destroy(smelt_condition* condition) { (void)condition; }

void smelt_condition_signal(smelt_condition* condition) {
  WakeConditionVariable((CONDITION_VARIABLE*)condition);
}

uint64_t smelt_condition_wait(smelt_condition* condition, smelt_lock* lock, uint64_t nanoseconds) {
  enum { MILLISECOND = 1000000, LONGEST = 86400000 };
  uint64_t milliseconds = nanoseconds / MILLISECOND + (nanoseconds % MILLISECOND != 0);
  LARGE_INTEGER start;
  LARGE_INTEGER end;
  LARGE_INTEGER frequency;
  QueryPerformanceCounter(&start);
  SleepConditionVariableSRW((CONDITION_VARIABLE*)condition, (SRWLOCK*)lock,
                            milliseconds < LONGEST ? (DWORD)milliseconds : LONGEST, 0);
  QueryPerformanceCounter(&end);
  QueryPerformanceFrequency(&frequency);
  return (uint64_t)((double)(end.QuadPart - start.QuadPart) * 1e9 / (double)frequency.QuadPart);
}

// ---- Threads ----

typedef struct {
  void* (*body)(void*);
  void* argument;
} thread_task;

static unsigned __stdcall run_task(void* given) {
  thread_task task = *(thread_task*)given;
  free(given);
  task.body(task.argument);
  return 0;
}

int smelt_thread_start(smelt_thread_handle* thread, size_t stack_size, void* (*body)(void*),
                       void* argument) {
  thread_task* task = stack_size <= UINT32_MAX ? malloc(sizeof *task) : NULL;
  if (!task) return ENOMEM;
  *task = (thread_task){body, argument};
  *thread = (void*)_beginthreadex(NULL, (unsigned)stack_size, run_task, task,
                                  STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  if (*thread) return 0;
  free(task);
  return EAGAIN;
}

void smelt_thread_join(smelt_thread_handle thread) {
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
}

void smelt_thread_detach(smelt_thread_handle thread) { CloseHandle(thread); }

static void WINAPI on_thread_end(void* first) { smelt_say_farewells(first); }

// The callback stays registered, so a library that holds it is never unloaded.
void smelt_at_thread_end(smelt_farewell* farewell, void (*action)(void)) {
  static smelt_lock index_lock = SMELT_UNLOCKED;
  static DWORD index = FLS_OUT_OF_INDEXES;
  if (farewell->action || IsThreadAFiber()) return;  // it would run when the fiber ends
  smelt_lock_take(&index_lock);
  if (index == FLS_OUT_OF_INDEXES) {
    HMODULE self = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t*)&index, &self);
    index = FlsAlloc(on_thread_end);
  }
  DWORD slot = index;
  smelt_lock_leave(&index_lock);
  if (slot == FLS_OUT_OF_INDEXES) return;
  *farewell = (smelt_farewell){action, FlsGetValue(slot)};
  FlsSetValue(slot, farewell);
}

// ---- Stacks ----

// A stack is one reservation. The system keeps its lowest pages for reporting an overflow.
smelt_extent smelt_thread_stack(uintptr_t here) {
  enum { SYSTEMS_OWN = 32 << 10 };
  (void)here;
  uintptr_t top = (uintptr_t)((const NT_TIB*)NtCurrentTeb())->StackBase;
  MEMORY_BASIC_INFORMATION region;
  if (!VirtualQuery((const void*)(top - 1), &region, sizeof region)) return (smelt_extent){0};
  uintptr_t bottom = (uintptr_t)region.AllocationBase + SYSTEMS_OWN;
  return (smelt_extent){bottom, top > bottom ? top - bottom : 0};
}

smelt_extent smelt_signal_stack(void) { return (smelt_extent){0}; }

#endif
