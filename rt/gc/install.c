// What the rest of the runtime asks of the collector, which it knows only through a pointer.
#include "common.h"

static bool dismiss(smelt_instance* instance) {
  bool is_shared = false;
  smelt_heap* heap = smelt_dismiss(instance, &is_shared);
  if (heap && !is_shared) smelt_heap_destroy(heap);
  return is_shared && smelt_allocator_of(instance);
}

static bool matches(const smelt_extern* given, const smelt_item* wanted) {
  if (given->kind != wanted->kind) return false;
  if (wanted->kind == SMELT_FUNC) return smelt_func_matches(&given->as.func, wanted->type);
  return wanted->kind == SMELT_GLOBAL && !wanted->is_mutable && !given->as.global.is_mutable &&
         smelt_is_subtype(given->as.global.type, wanted->type);
}

static smelt_budgeted budgeted(smelt_instance* instance) {
  smelt_space* space = &smelt_allocator_of(instance)->heap->space;
  return (smelt_budgeted){&space->budget, space->held};
}

static bool has_object(const smelt_instance* instance, const void* reference) {
  const smelt_heap* heap = smelt_heap_with(instance);
  return heap && reference && smelt_object_at(heap, reference);
}

static void collect_for_callers(void) {
  const smelt_heap* previous = NULL;
  for (const smelt_entry* entry = smelt_thread.entry; entry; entry = entry->outer) {
    smelt_heap* heap = smelt_heap_with(entry->instance);
    if (!heap || heap == previous || heap->is_collecting || heap->mortals.count == 0) continue;
    smelt_collect(heap);
    previous = heap;
  }
}

void smelt_install_collector(void) {
  static const smelt_collector collector = {
      matches,    smelt_adopt,         dismiss,          budgeted,
      has_object, collect_for_callers, smelt_park_stack, smelt_unpark_stack};
  __atomic_store_n(&smelt_installed_collector, &collector, __ATOMIC_RELAXED);
}

smelt_status smelt_prepare_heap(const smelt_module_heap* heap) {
  smelt_install_collector();
  return smelt_register_types(heap);
}
