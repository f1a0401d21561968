// Stacks on Linux, macOS and FreeBSD. On any other system the host has to say how much there is.
#define _GNU_SOURCE
#include "stack_extent.h"

#include <smelt/platform.h>

#ifdef SMELT_POSIX

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__

#include <sys/auxv.h>

enum {
  UNLIMITED_STACK = 1 << 30,        // what `ulimit -s unlimited` is taken to mean
  LEAST_ARGUMENT_ROOM = 128 << 10,  // execve allows this, or a quarter of the stack
};

// For the first thread, pthread_getattr_np parses /proc/self/maps, which is slow and may be absent.
// Its stack ends with the program's name or, under `ld.so PROGRAM`, with the arguments and the
// environment after that. Taking a neighbouring mapping for more of them only wastes a little.
static smelt_extent first_thread_stack(void) {
  struct rlimit limit;
  const char* name = (const char*)getauxval(AT_EXECFN);  // NOLINT(performance-no-int-to-ptr)
  if (!name || gettid() != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0)
    return (smelt_extent){0};
  uintptr_t size = limit.rlim_cur < UNLIMITED_STACK ? (uintptr_t)limit.rlim_cur : UNLIMITED_STACK;
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  uintptr_t top = ((uintptr_t)name | (page - 1)) + 1;
  uintptr_t highest = top + (size / 4 < LEAST_ARGUMENT_ROOM ? LEAST_ARGUMENT_ROOM : size / 4);
  unsigned char resident = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  while (top < highest && mincore((void*)top, 1, &resident) == 0) top += page;
  return size > page ? (smelt_extent){top - size + page, size - page} : (smelt_extent){0};
}

smelt_extent smelt_thread_stack(uintptr_t here) {
  smelt_extent stack = first_thread_stack();
  pthread_attr_t attributes;
  if (here - stack.bottom >= stack.size && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* address = NULL;
    size_t size = 0;
    if (pthread_attr_getstack(&attributes, &address, &size) == 0) {
      stack = (smelt_extent){(uintptr_t)address, size};
    }
    pthread_attr_destroy(&attributes);
  }
  return stack;
}

#elif defined(__APPLE__)

smelt_extent smelt_thread_stack(uintptr_t here) {
  (void)here;
  size_t size = pthread_get_stacksize_np(pthread_self());
  return (smelt_extent){(uintptr_t)pthread_get_stackaddr_np(pthread_self()) - size, size};
}

#elif defined(__FreeBSD__)

#include <pthread_np.h>

smelt_extent smelt_thread_stack(uintptr_t here) {
  (void)here;
  void* address = NULL;
  size_t size = 0;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return (smelt_extent){0};
  if (pthread_attr_get_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &address, &size);
  }
  pthread_attr_destroy(&attributes);
  return (smelt_extent){(uintptr_t)address, size};
}

#else

smelt_extent smelt_thread_stack(uintptr_t here) { return (void)here, (smelt_extent){0}; }

#endif

smelt_extent smelt_signal_stack(void) {
  stack_t alternate;
  if (sigaltstack(NULL, &alternate) != 0 || !(alternate.ss_flags & SS_ONSTACK)) {
    return (smelt_extent){0};
  }
  return (smelt_extent){(uintptr_t)alternate.ss_sp, alternate.ss_size};
}

#endif
