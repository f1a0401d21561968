// Loads each library that is named, all of the module `one`, and traps in each on a thread of
// its own. Then it closes them, and faults by itself.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "one.h"

#define FIND(library, name) ((__typeof__(&name))dlsym(library, #name))

static void on_fault(int number) { _exit(number == SIGSEGV ? 42 : 1); }

static uint32_t identity(void* context, uint32_t value) {
  (void)context;
  return value;
}

static void* trap_in_each(void* paths) {
  void* libraries[64];
  int count = 0;
  for (char** path = paths; *path; path++) {
    libraries[count] = dlopen(*path, RTLD_NOW | RTLD_LOCAL);
    if (!libraries[count++]) return "cannot load";
  }
  // Twice, so that the first library's faults pass through the handlers of all the others.
  for (int i = 0; i < 2 * count; i++) {
    void* library = libraries[i % count];
    one_instance* one = NULL;
    uint32_t value = 0;
    one_imports imports = {.import_env_ask = identity};
    if (FIND(library, one_create)(&imports, NULL, &one) != SMELT_OK) return "cannot create";
    if (FIND(library, one_call_load)(one, 65536, &value) != SMELT_TRAP_MEMORY_BOUNDS ||
        FIND(library, one_call_down)(one) != SMELT_TRAP_STACK_EXHAUSTED) {
      return "no trap";
    }
    FIND(library, one_destroy)(one);
  }
  for (int i = 0; i < count; i++) dlclose(libraries[i]);
  return "trapped";
}

int main(int argc, char** argv) {
  (void)argc;
  signal(SIGSEGV, on_fault);
  pthread_t thread;
  void* outcome = NULL;
  pthread_create(&thread, NULL, trap_in_each, argv + 1);
  pthread_join(thread, &outcome);
  puts(outcome);
  fflush(stdout);
  return *(volatile char*)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
