// Numbers with units, as the smelt command and built executables both read them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum runner_quantity {
  RUNNER_COUNT,     // "12"
  RUNNER_SIZE,      // in bytes: "4096", "64KiB", "1.5G", "2 MB"; a bare K to T is a power of 1024
  RUNNER_DURATION,  // in microseconds: "500ms", "0.25s"; a bare number is seconds
} runner_quantity;

// Units may be in either case. Returns false for other text, and for a value that does not fit.
bool smelt_runner_read_quantity(const char* text, runner_quantity kind, uint64_t* value);

#ifdef __cplusplus
}
#endif
