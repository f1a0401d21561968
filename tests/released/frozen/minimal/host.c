// The least host: gives calc.wat its one import, and calls its one function.
#include <stdio.h>

#include "calc.h"

static void log_number(void* context, uint32_t number) { fprintf(context, "%u\n", number); }

int main(void) {
  calc_imports imports = {.context = stdout, .import_env_log = log_number};
  calc_instance* calc;
  uint32_t sum;
  smelt_status status = calc_create(&imports, NULL, &calc);
  if (status == SMELT_OK) status = calc_call_add(calc, 1, 2, &sum);
  if (status != SMELT_OK) fprintf(stderr, "%s\n", smelt_last_message());
  calc_destroy(calc);
  return status != SMELT_OK;
}
