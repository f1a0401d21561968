// Faults as SIGSEGV and SIGBUS, shared with any handler that the host had installed before.
#define _GNU_SOURCE
#include "signals.h"

#include <smelt/platform.h>

#if defined(SMELT_POSIX) && SMELT_CATCHES_FAULTS

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

enum {
  HANDLER_STACK = 256 << 10,  // enough for an observer, or an earlier handler, to take a backtrace
  HANDLER_GUARD = 64 << 10,
};

static pthread_mutex_t install_lock = PTHREAD_MUTEX_INITIALIZER;
static smelt_fault_handler fault_handler;
static bool installed;
static pthread_key_t handler_stack_key;
static struct sigaction previous_segv;
static struct sigaction previous_bus;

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
#elif defined(__linux__) && defined(__i386__)
  const greg_t* saved = context->uc_mcontext.gregs;
  return (registers){(uintptr_t)saved[REG_EIP], (uintptr_t)saved[REG_ESP]};
#elif defined(__linux__) && defined(__s390x__)
  return (registers){context->uc_mcontext.psw.addr, context->uc_mcontext.gregs[15]};
#elif defined(__linux__) && defined(__powerpc64__)
  return (registers){context->uc_mcontext.gp_regs[32], context->uc_mcontext.gp_regs[1]};
#elif defined(__FreeBSD__) && defined(__x86_64__)
  return (registers){context->uc_mcontext.mc_rip, context->uc_mcontext.mc_rsp};
#elif defined(__FreeBSD__)
  return (registers){context->uc_mcontext.mc_gpregs.gp_elr, context->uc_mcontext.mc_gpregs.gp_sp};
#elif defined(__APPLE__) && defined(__x86_64__)
  return (registers){context->uc_mcontext->__ss.__rip, context->uc_mcontext->__ss.__rsp};
#else
  return (registers){context->uc_mcontext->__ss.__pc, context->uc_mcontext->__ss.__sp};
#endif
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
  if (is_fault) {
    registers at = registers_of(context);
    if (fault_handler(&(smelt_fault){(uintptr_t)info->si_addr, at.pc, at.sp, context, true}))
      return;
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

// A handler that passed the fault on to this one, or a sanitizer, may have blocked signals that
// would stay so after the jump.
void smelt_take_fault(const smelt_fault* fault) {
  pthread_sigmask(SIG_SETMASK, &((const ucontext_t*)fault->context)->uc_sigmask, NULL);
}

// The call's return address is zero, which ends a backtrace.
void smelt_redirect_fault(const smelt_fault* fault, uintptr_t sp,
                          void (*next)(uintptr_t, uintptr_t), uintptr_t a, uintptr_t b) {
  enum { RED_ZONE = 128 };
  uintptr_t* frame = (uintptr_t*)((sp - RED_ZONE) & ~(uintptr_t)15) - 1;
  *frame = 0;
#if defined(__linux__) && defined(__x86_64__)
  greg_t* saved = ((ucontext_t*)fault->context)->uc_mcontext.gregs;
  saved[REG_RIP] = (greg_t)next;
  saved[REG_RSP] = (greg_t)frame;
  saved[REG_RDI] = (greg_t)a;
  saved[REG_RSI] = (greg_t)b;
#elif defined(__APPLE__) && defined(__x86_64__)
  mcontext_t saved = ((ucontext_t*)fault->context)->uc_mcontext;
  saved->__ss.__rip = (uintptr_t)next;
  saved->__ss.__rsp = (uintptr_t)frame;
  saved->__ss.__rdi = a;
  saved->__ss.__rsi = b;
#elif defined(__FreeBSD__) && defined(__x86_64__)
  mcontext_t* saved = &((ucontext_t*)fault->context)->uc_mcontext;
  saved->mc_rip = (__register_t)next;
  saved->mc_rsp = (__register_t)frame;
  saved->mc_rdi = (__register_t)a;
  saved->mc_rsi = (__register_t)b;
#else
  (void)fault, (void)next, (void)a, (void)b;
#endif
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
static bool install(smelt_fault_handler handler) {
  fault_handler = handler;
  struct sigaction action = {.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
  action.sa_sigaction = on_fault;
  sigemptyset(&action.sa_mask);
  return pthread_key_create(&handler_stack_key, free_handler_stack) == 0 &&
         sigaction(SIGBUS, &action, &previous_bus) == 0 &&
         sigaction(SIGSEGV, &action, &previous_segv) == 0;
}

bool smelt_catch_faults(smelt_fault_handler handler) {
  pthread_mutex_lock(&install_lock);
  bool handled = installed || install(handler);
  __atomic_store_n(&installed, handled, __ATOMIC_RELEASE);
  pthread_mutex_unlock(&install_lock);
  smelt_prepare_for_faults();
  return handled;
}

#endif
