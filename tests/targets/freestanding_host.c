// Fills a buffer of three and a half pages with one instance after another.
#include <smelt/freestanding.h>
#include <stdio.h>

#include "m.h"

static char heap[7 * 32768];

static void nothing(void* context) { (void)context; }

static int use(m_instance* m, int round) {
  uint32_t pages = 1;
  uint32_t value = 0;
  double rounded = 0;
  if (m_call_throw_often(m, 100000) != SMELT_OK) return 1;
  if (m_call_round(m, 2.5, &rounded) != SMELT_OK || rounded != 2) return 2;
  while (m_call_grow(m, &value) == SMELT_OK && value != UINT32_MAX) pages = value + 1;
  // Nothing of the last instance is left.
  if (m_call_load(m, pages * 65536 - 4, &value) != SMELT_OK || value != 0) return 3;
  m_call_store(m, pages * 65536 - 4);
  if (m_call_load(m, 0x123456, &value) != SMELT_TRAP_MEMORY_BOUNDS) return 4;
  if (round == 0) printf("%u pages, %s\n", pages, smelt_last_detail());
  return 0;
}

int main(void) {
  smelt_give_memory(heap, sizeof heap);
  smelt_give_stack((char*)__builtin_frame_address(0) - 65536, 65536);
  m_instance* m = NULL;
  if (m_create(&(m_imports){0}, NULL, &m) == SMELT_ERROR_LINK) puts(smelt_last_message());
  for (int round = 0; round < 20; round++) {
    if (m_create(&(m_imports){.import_env_needed = nothing}, NULL, &m) != SMELT_OK)
      return puts("full");
    int failed = use(m, round);
    if (failed) return printf("step %d of round %d: %s\n", failed, round, smelt_last_message());
    m_destroy(m);
  }
}
