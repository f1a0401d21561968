// The list of modules, in which a backtrace looks for its frames.

#include "internal.h"

static const smelt_known_module* known_modules;

const smelt_known_module* smelt_known_modules(void) {
  return __atomic_load_n(&known_modules, __ATOMIC_ACQUIRE);
}

// Two threads may both add a module, which does no harm. Nor does running out of memory.
void smelt_know_module(const smelt_module* module) {
  const smelt_known_module* first = smelt_known_modules();
  for (const smelt_known_module* known = first; known; known = known->next) {
    if (known->module == module) return;
  }
  smelt_known_module* added = malloc(sizeof *added);
  if (!added) return;
  *added = (smelt_known_module){module, first};
  while (!__atomic_compare_exchange_n(&known_modules, &added->next, added, true, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED))
    continue;
}
