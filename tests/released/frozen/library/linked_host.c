// A host of the libraries `one` and `two`. One's guest calls two's through it.
#include <stdio.h>

#include "one.h"
#include "two.h"

static two_instance* two;

static uint32_t ask_two(void* context, uint32_t address) {
  (void)context;
  uint32_t value = 0;
  if (two_call_load(two, address, &value) != SMELT_OK) smelt_raise(SMELT_TRAP_HOST, "two trapped");
  return value;
}

static uint32_t identity(void* context, uint32_t value) {
  (void)context;
  return value;
}

int main(void) {
  one_instance* one = NULL;
  if (one_create(&(one_imports){.import_env_ask = ask_two}, NULL, &one) != SMELT_OK ||
      two_create(&(two_imports){.import_env_ask = identity}, NULL, &two) != SMELT_OK) {
    return 1;
  }
  uint32_t value = 0;
  if (one_call_ask(one, 0, &value) == SMELT_OK) printf("%u\n", value);
  if (one_call_ask(one, 65536, &value) != SMELT_OK) puts(smelt_last_message());
  if (one_call_load(one, 65536, &value) != SMELT_OK) puts(smelt_last_message());
  if (two_call_down(two) != SMELT_OK) puts(smelt_last_message());
  one_destroy(one);
  two_destroy(two);
  return 0;
}
