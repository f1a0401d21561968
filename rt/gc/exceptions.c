// Exceptions as a part of the graph of objects.
//
// An exception is counted and lies outside the heap, but its payload may refer to objects, and a
// box in the heap may refer to it. A collection takes a census of the exceptions that it can find,
// and of the references among them that it can account for. One with more references than that is
// held by a stack, a global, a table or the host, and is a root. The others live only if a box
// does.
#include "common.h"

// ---- The heap's list ----

void smelt_prune_exceptions(smelt_heap* heap) {
  smelt_pointers* exceptions = &heap->exceptions;
  size_t kept = 0;
  for (size_t i = exceptions->count; i-- > 0;) {
    smelt_exception* exception = exceptions->items[i];
    if (__atomic_load_n(&exception->references, __ATOMIC_ACQUIRE) > 1) continue;
    smelt_exception_release(exception);
    exceptions->items[i] = NULL;
  }
  for (size_t i = 0; i < exceptions->count; ++i) {
    if (exceptions->items[i]) exceptions->items[kept++] = exceptions->items[i];
  }
  exceptions->count = kept;
}

void smelt_root_exception(smelt_allocator* allocator) {
  enum { SLACK = 64 };
  smelt_pointers* exceptions = &allocator->heap->exceptions;
  if (exceptions->count == exceptions->capacity) {
    smelt_prune_exceptions(allocator->heap);
    if (!smelt_make_room(exceptions, exceptions->count + SLACK))
      smelt_trap(SMELT_TRAP_OUT_OF_MEMORY);
  }
  smelt_exception_retain(smelt_thread.exception);
  exceptions->items[exceptions->count++] = smelt_thread.exception;
}

// ---- The census ----

smelt_counted* smelt_census_find(const smelt_census* census, const void* exception) {
  const smelt_keyed* entry = smelt_key_table_find(&census->table, (uintptr_t)exception, NULL);
  return entry ? entry->owner : NULL;
}

static void count(smelt_census* census, const smelt_exception* exception, size_t references) {
  smelt_counted* it = smelt_census_find(census, exception);
  if (it) it->references += references;
  if (it || !exception) return;
  it = smelt_make_room(&census->all, 1) ? malloc(sizeof *it) : NULL;
  if (it) {
    *it = (smelt_counted){
        {.key = (uintptr_t)exception, .owner = it}, exception, references, NULL, false};
    census->all.items[census->all.count++] = it;
  }
  census->has_failed |= !it || !smelt_key_table_add(&census->table, &it->entry);
}

void smelt_census_add(smelt_census* census, const smelt_exception* exception) {
  count(census, exception, 0);
}

void smelt_census_add_heap(smelt_census* census, const smelt_heap* heap) {
  for (size_t i = 0; i < heap->exceptions.count; ++i) count(census, heap->exceptions.items[i], 1);
  for (size_t i = 0; i < heap->mortals.count; ++i) {
    const smelt_box* box = heap->mortals.items[i];
    if (box->type->form == FORM_EXCEPTION) count(census, box->value, 1);
  }
}

void smelt_census_finish(smelt_census* census) {
  for (size_t i = 0; i < census->all.count && !census->has_failed; ++i) {
    const smelt_exception* exception = smelt_census_at(census, i);
    for (uint32_t k = 0; k < exception->nested_count; ++k)
      count(census, smelt_nested_in(exception, k), 1);
  }
}

const smelt_exception* smelt_census_at(const smelt_census* census, size_t index) {
  return ((const smelt_counted*)census->all.items[index])->exception;
}

void smelt_census_destroy(smelt_census* census) {
  for (size_t i = 0; i < census->all.count; ++i) free(census->all.items[i]);
  free((void*)census->all.items);
  free((void*)census->table.buckets);
}
