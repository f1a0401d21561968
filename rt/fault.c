// Turns faults on guard pages into traps.
//
// A fault is ours if the thread is running a module's own code and the address is in a guarded
// memory's reservation. Any other goes to the handler that was there before. The handler is
// installed with the first guarded memory, so a program without one never gets it.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "internal.h"

// Records are reused and never freed, so the handler can walk the list without a lock.
struct smelt_mapping {
  uintptr_t base;  // zero while unused
  size_t size;
  struct smelt_mapping* next;
  struct smelt_mapping* next_unused;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct smelt_mapping* mappings;
static struct smelt_mapping* unused_mappings;
static bool installed;
static struct sigaction previous_segv;
static struct sigaction previous_bus;

static bool is_watched(uintptr_t address) {
  const struct smelt_mapping* mapping = __atomic_load_n(&mappings, __ATOMIC_ACQUIRE);
  for (; mapping; mapping = mapping->next) {
    uintptr_t base = __atomic_load_n(&mapping->base, __ATOMIC_ACQUIRE);
    if (base != 0 && address - base < __atomic_load_n(&mapping->size, __ATOMIC_RELAXED))
      return true;
  }
  return false;
}

static const void* faulting_instruction(const ucontext_t* context) {
  uintptr_t pc = 0;
#if defined(__linux__) && defined(__x86_64__)
  pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__linux__) && defined(__aarch64__)
  pc = context->uc_mcontext.pc;
#elif defined(__linux__) && defined(__riscv)
  pc = context->uc_mcontext.__gregs[0];
#else
  (void)context;
#endif
  return (const void*)pc;  // NOLINT(performance-no-int-to-ptr)
}

// Does what the kernel would have done for the earlier action. The mask is restored on return.
static void pass_on(struct sigaction* earlier, int number, siginfo_t* info, void* context) {
  struct sigaction action = *earlier;
  if (action.sa_flags & SA_RESETHAND) *earlier = (struct sigaction){.sa_handler = SIG_DFL};
  if (!(action.sa_flags & SA_NODEFER)) sigaddset(&action.sa_mask, number);
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
  if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
}

static void on_fault(int number, siginfo_t* info, void* context) {
  bool is_fault = info->si_code > 0 && info->si_code != SI_USER;  // and not sent by kill
  // The address comes first, since a thread's first use of a library's TLS may allocate.
  if (is_fault && is_watched((uintptr_t)info->si_addr) && smelt_thread.in_guest) {
    // The trap leaves by a jump. A handler that passed the fault on to this one, or a sanitizer,
    // may have blocked signals that would otherwise stay so.
    pthread_sigmask(SIG_SETMASK, &((const ucontext_t*)context)->uc_sigmask, NULL);
    smelt_trap_at(faulting_instruction(context));
  }
  struct sigaction* previous = number == SIGSEGV ? &previous_segv : &previous_bus;
  if (previous->sa_handler == SIG_IGN && !is_fault) return;
  if (previous->sa_handler == SIG_DFL || previous->sa_handler == SIG_IGN) {
    // A faulting instruction runs again on return, and then ends the process as it would have.
    (void)signal(number, SIG_DFL);
    if (!is_fault) (void)raise(number);
  } else {
    pass_on(previous, number, info, context);
  }
}

// SA_NODEFER, so that it is for the earlier action to say whether the signal is blocked.
static bool install(void) {
  struct sigaction action = {.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
  action.sa_sigaction = on_fault;
  sigemptyset(&action.sa_mask);
  return sigaction(SIGBUS, &action, &previous_bus) == 0 &&
         sigaction(SIGSEGV, &action, &previous_segv) == 0;
}

static struct smelt_mapping* take_mapping(void) {
  struct smelt_mapping* mapping = unused_mappings;
  if (mapping) {
    unused_mappings = mapping->next_unused;
    return mapping;
  }
  mapping = calloc(1, sizeof *mapping);
  if (!mapping) return NULL;
  mapping->next = mappings;
  __atomic_store_n(&mappings, mapping, __ATOMIC_RELEASE);
  return mapping;
}

struct smelt_mapping* smelt_watch(void* base, size_t size) {
  pthread_mutex_lock(&lock);
  installed = installed || install();
  struct smelt_mapping* mapping = installed ? take_mapping() : NULL;
  pthread_mutex_unlock(&lock);
  if (!mapping) return NULL;
  __atomic_store_n(&mapping->size, size, __ATOMIC_RELAXED);
  __atomic_store_n(&mapping->base, (uintptr_t)base, __ATOMIC_RELEASE);
  return mapping;
}

void smelt_unwatch(struct smelt_mapping* mapping) {
  __atomic_store_n(&mapping->base, 0, __ATOMIC_RELEASE);
  pthread_mutex_lock(&lock);
  mapping->next_unused = unused_mappings;
  unused_mappings = mapping;
  pthread_mutex_unlock(&lock);
}
