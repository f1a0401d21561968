// Prints the 90th Fibonacci number, as fib.wat computes it.
#include <inttypes.h>
#include <stdio.h>

#include "fib.h"

int main(void) {
  fib_instance* fib;
  uint64_t number;
  smelt_status status = fib_create(NULL, NULL, &fib);
  if (status == SMELT_OK) status = fib_call_fib(fib, 90, &number);
  if (status == SMELT_OK) {
    printf("%" PRIu64 "\n", number);
  } else {
    fprintf(stderr, "%s\n", smelt_last_message());
  }
  fib_destroy(fib);
  return status != SMELT_OK;
}
