// Turns faults on guard pages into traps.
//
// A fault is ours if the thread is running a module's own code, and the address is in a guarded
// memory's reservation or among the guest's own frames, where only the stack's end can fault. Any
// other goes to the handler that was there before. The handler is installed with the first guarded
// memory, so a host without one gets it only by asking.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "internal.h"

enum {
  HANDLER_STACK = 256 << 10,  // enough for an observer, or an earlier handler, to take a backtrace
  HANDLER_GUARD = 64 << 10,
  FARTHEST_PROBE = 128 << 10,  // below the stack pointer
  LARGEST_FRAME = 1 << 30,
};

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
static pthread_key_t handler_stack_key;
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

typedef struct {
  uintptr_t pc, sp;
} registers;

static registers registers_of(const ucontext_t* context) {
#if defined(__linux__) && defined(__x86_64__)
  const greg_t* saved = context->uc_mcontext.gregs;
  return (registers){(uintptr_t)saved[REG_RIP], (uintptr_t)saved[REG_RSP]};
#elif defined(__linux__) && defined(__aarch64__)
  return (registers){context->uc_mcontext.pc, context->uc_mcontext.sp};
#elif defined(__linux__) && defined(__riscv)
  return (registers){context->uc_mcontext.__gregs[0], context->uc_mcontext.__gregs[2]};
#elif defined(__linux__) && defined(__arm__)
  return (registers){context->uc_mcontext.arm_pc, context->uc_mcontext.arm_sp};
#elif defined(__APPLE__) && defined(__x86_64__)
  return (registers){context->uc_mcontext->__ss.__rip, context->uc_mcontext->__ss.__rsp};
#else
  return (registers){context->uc_mcontext->__ss.__pc, context->uc_mcontext->__ss.__sp};
#endif
}

// The address is looked at first, since a thread's first use of a library's TLS may allocate.
static smelt_status trap_at_address(uintptr_t address, uintptr_t sp) {
  if (is_watched(address)) return smelt_thread.in_guest ? SMELT_TRAP_MEMORY_BOUNDS : SMELT_OK;
  // This does not rely on the limit being right: the sum is the top of the stack.
  bool is_overflow = address - (sp - FARTHEST_PROBE) < LARGEST_FRAME && smelt_thread.in_guest &&
                     address < smelt_thread.stack_limit + smelt_thread.stack_room;
  return is_overflow ? SMELT_TRAP_STACK_EXHAUSTED : SMELT_OK;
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
  registers at = registers_of(context);
  smelt_status status = is_fault ? trap_at_address((uintptr_t)info->si_addr, at.sp) : SMELT_OK;
  if (status != SMELT_OK) {
    // The trap leaves by a jump. A handler that passed the fault on to this one, or a sanitizer,
    // may have blocked signals that would otherwise stay so.
    pthread_sigmask(SIG_SETMASK, &((const ucontext_t*)context)->uc_sigmask, NULL);
    smelt_trap_at(status, (const void*)at.pc);  // NOLINT(performance-no-int-to-ptr)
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

// ---- Installing ----

static void free_handler_stack(void* mapping) {
  stack_t now;
  if (sigaltstack(NULL, &now) == 0 && now.ss_sp == (char*)mapping + HANDLER_GUARD &&
      sigaltstack(&(stack_t){.ss_flags = SS_DISABLE, .ss_size = HANDLER_STACK}, NULL) != 0) {
    return;
  }
  munmap(mapping, HANDLER_GUARD + HANDLER_STACK);
}

// A thread keeps the signal stack that it has. Without one, only a full stack is not survived.
static void give_handler_stack(void) {
  stack_t now;
  if (sigaltstack(NULL, &now) != 0 || !(now.ss_flags & SS_DISABLE)) return;
  char* mapping =
      mmap(NULL, HANDLER_GUARD + HANDLER_STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return;
  stack_t ours = {.ss_sp = mapping + HANDLER_GUARD, .ss_size = HANDLER_STACK};
  if (mprotect(ours.ss_sp, ours.ss_size, PROT_READ | PROT_WRITE) != 0 ||
      sigaltstack(&ours, NULL) != 0 || pthread_setspecific(handler_stack_key, mapping) != 0) {
    free_handler_stack(mapping);
  }
}

// A fault ends the process if its signal is blocked, so no thread has a use for blocking it.
void smelt_prepare_for_faults(void) {
  static _Thread_local bool prepared;
  if (prepared || !__atomic_load_n(&installed, __ATOMIC_ACQUIRE)) return;
  prepared = true;
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  sigaddset(&faults, SIGBUS);
  pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
  give_handler_stack();
}

// SA_NODEFER, so that it is for the earlier action to say whether the signal is blocked.
static bool install(void) {
  struct sigaction action = {.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
  action.sa_sigaction = on_fault;
  sigemptyset(&action.sa_mask);
  return pthread_key_create(&handler_stack_key, free_handler_stack) == 0 &&
         sigaction(SIGBUS, &action, &previous_bus) == 0 &&
         sigaction(SIGSEGV, &action, &previous_segv) == 0;
}

bool smelt_handle_faults(void) {
  pthread_mutex_lock(&lock);
  bool handled = installed || install();
  __atomic_store_n(&installed, handled, __ATOMIC_RELEASE);
  pthread_mutex_unlock(&lock);
  smelt_prepare_for_faults();
  return handled;
}

// ---- Watching ----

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
  if (!smelt_handle_faults()) return NULL;
  pthread_mutex_lock(&lock);
  struct smelt_mapping* mapping = take_mapping();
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
