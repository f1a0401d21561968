// Puts a file in the place of a program's counters.
#include "wasi/system.h"

#include <errno.h>
#include <smelt/runner.h>
#include <stdlib.h>
#include <string.h>

#include "finish.h"

#ifdef SMELT_POSIX

#include <sys/mman.h>

void smelt_runner_share_counters(void* counters, size_t size) {
  const char* path = getenv(SMELT_COUNTERS_VARIABLE);
  if (!path) return;
  int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0 || ftruncate(file, (off_t)size) != 0 ||
      mmap(counters, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
    smelt_runner_fail(RUNNER_EXIT_FAILURE, "cannot keep the counters in %s: %s", path,
                      strerror(errno));
  }
  close(file);
}

#else

// Profiles are made by smelt itself, on the machine that it runs on.
void smelt_runner_share_counters(void* counters, size_t size) { (void)counters, (void)size; }

#endif
