// How a run ends. Whichever thread ends it first decides the exit status and has the last word.
#pragma once

#include <stdint.h>

enum {
  RUNNER_EXIT_FAILURE = 1,
  RUNNER_EXIT_USAGE = 2,
  RUNNER_EXIT_TIMEOUT = 124,
  RUNNER_EXIT_TRAP = 134,
};

// Returns only in the first thread that calls it, which must go on to end the process.
void smelt_runner_claim_ending(void);

// Prints a line on standard error and exits.
__attribute__((noreturn, format(printf, 2, 3))) void smelt_runner_fail(int status,
                                                                       const char* format, ...);

// Exits with RUNNER_EXIT_TIMEOUT after that long, whatever the threads are doing.
void smelt_runner_arm_timeout(uint64_t microseconds, const char* text);
