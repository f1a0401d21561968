// Finds the C functions at addresses of this executable.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { RUNNER_MAX_INLINED = 24 };

typedef struct runner_frame {
  uint64_t address;
  const char* function;                     // null if unknown
  const char* inlined[RUNNER_MAX_INLINED];  // outermost first; the innermost are kept
  size_t inlined_count;
} runner_frame;

// Fills in what the executable's file tells, which is nothing if it is stripped or is not ELF.
// Addresses become those of the file. The names last as long as the process.
void smelt_runner_name_frames(runner_frame* frames, size_t count);
