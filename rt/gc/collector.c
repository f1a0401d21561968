// When to collect, and from which roots.
//
// A collection marks all that is alive, on the thread that allocates. Nothing moves, and generated
// code needs no barrier. Its cost follows what is alive, so a heap may allocate in proportion to
// that before the next. A small heap is allowed many times its size, and a large one less than it.
#include "common.h"

enum {
  LEAST_ALLOWANCE = CHUNK_SIZE / 2,
  GENEROUS_FACTOR = 8,
  MOST_GENEROUS_ALLOWANCE = 16 * CHUNK_SIZE,
};

static uint64_t allowance_after(uint64_t work) {
  uint64_t generous = GENEROUS_FACTOR * work;
  if (generous > MOST_GENEROUS_ALLOWANCE) generous = MOST_GENEROUS_ALLOWANCE;
  uint64_t thrifty = work / 4 * 3;
  return generous > thrifty ? generous : thrifty;
}

// ---- Roots ----

static void mark_values(smelt_marker* marker, const char* type, void* const* values,
                        uint64_t count) {
  char kind = smelt_kind_of_type(type);
  for (size_t i = 0; i < count && (kind == 'a' || kind == 'x'); ++i)
    smelt_mark_word(marker, (uintptr_t)values[i]);
  for (size_t i = 0; i < count && kind == 'e'; ++i) smelt_census_add(&marker->census, values[i]);
}

static void mark_instance(smelt_marker* marker, smelt_instance* instance) {
  for (uint32_t i = 0; i < smelt_item_count(instance->module); ++i) {
    const smelt_item* item = smelt_item_at(instance->module, i);
    if (item->kind == SMELT_GLOBAL) {
      mark_values(marker, item->type, (void* const*)smelt_object_of(instance, item), 1);
    } else if (item->kind == SMELT_TABLE) {
      const smelt_table* table = smelt_object_of(instance, item);
      mark_values(marker, item->table->element, table->elements, table->size);
    }
  }
}

static void mark_roots(smelt_marker* marker, smelt_heap* heap) {
  smelt_mark_stacks(marker, heap);
  for (const smelt_member* member = heap->members; member; member = member->next)
    mark_instance(marker, member->instance);
  for (const smelt_handle* handle = heap->handles; handle; handle = handle->next)
    smelt_mark_word(marker, (uintptr_t)handle->reference);
  smelt_prune_exceptions(heap);
  smelt_mark_held_exceptions(marker, heap);
}

// ---- Ends ----

static void end_unmarked(smelt_pointers* mortals) {
  size_t kept = 0;
  for (size_t i = 0; i < mortals->count; ++i) {
    smelt_object* object = mortals->items[i];
    if (smelt_has_bit(smelt_chunk_of(object)->marks, smelt_granule_of(object))) {
      mortals->items[kept++] = object;
    } else if (object->type->form == FORM_EXCEPTION) {
      smelt_exception_release(((smelt_box*)object)->value);
    } else {
      ((smelt_external*)object)->release(((smelt_external*)object)->bytes);
    }
  }
  mortals->count = kept;
}

void smelt_collect(smelt_heap* heap) {
  heap->is_collecting = true;
  for (const smelt_member* member = heap->members; member; member = member->next) {
    smelt_allocator* allocator = smelt_allocator_of(member->instance);
    if (allocator) smelt_space_retire(allocator);
  }
  smelt_marker marker = {.space = &heap->space};
  mark_roots(&marker, heap);
  smelt_mark_rest(&marker);
  free((void*)marker.pending.items);
  smelt_census_destroy(&marker.census);
  heap->is_blocked = marker.has_failed;
  if (marker.has_failed) {
    smelt_space_clear_marks(&heap->space);
    heap->space.spent = 0;
  } else {
    end_unmarked(&heap->mortals);
    smelt_prune_exceptions(heap);
    heap->allowance = allowance_after(smelt_space_sweep(&heap->space) + marker.root_bytes);
    smelt_space_trim(&heap->space, 2 * heap->allowance + LEAST_ALLOWANCE);
  }
  heap->is_collecting = false;
}

void smelt_heap_destroy(smelt_heap* heap) {
  for (smelt_handle *handle = heap->handles, *next = NULL; handle; handle = next) {
    next = handle->next;
    *handle = (smelt_handle){0};
  }
  end_unmarked(&heap->mortals);
  for (size_t i = 0; i < heap->exceptions.count; ++i)
    smelt_exception_release(heap->exceptions.items[i]);
  free((void*)heap->mortals.items);
  free((void*)heap->exceptions.items);
  smelt_space_destroy(&heap->space);
  free(heap);
}

// ---- Allocating ----

void* smelt_try_allocating(smelt_allocator* allocator, size_t size) {
  void* object = smelt_space_take(allocator, size);
  if (object) return object;
  smelt_heap* heap = allocator->heap;
  smelt_space* space = &heap->space;
  if (heap->is_collecting) {
    smelt_fail_with(SMELT_TRAP_OUT_OF_MEMORY, "nothing can be allocated during a collection");
    return NULL;
  }
  bool is_due = space->is_tested || space->spent + size > heap->allowance + LEAST_ALLOWANCE;
  if (size <= SMELT_LARGEST_OBJECT && size <= space->limit) {
    object = is_due ? NULL : smelt_space_allocate(space, allocator, size);
    if (object) return object;
    smelt_collect(heap);
    object = smelt_space_allocate(space, allocator, size);
    if (object) return object;
    smelt_space_trim(space, 0);
    object = smelt_space_allocate(space, allocator, size);
    if (object) return object;
  }
  smelt_fail(SMELT_TRAP_OUT_OF_MEMORY,
             "out of memory: the heap holds %" PRIu64 " bytes, and has no room for %s%" PRIu64 "%s",
             space->held, size > SMELT_LARGEST_OBJECT ? "an object of over " : "",
             (uint64_t)(size > SMELT_LARGEST_OBJECT ? SMELT_LARGEST_OBJECT : size),
             heap->is_blocked
                 ? "; nothing is collected while a guest waits on a stack that was left "
                   "before smelt_stack_switch was called"
                 : "");
  return NULL;
}

void* smelt_try_allocating_mortal(smelt_allocator* allocator, size_t size) {
  smelt_pointers* mortals = &allocator->heap->mortals;
  if (!allocator->heap->is_collecting && !smelt_make_room(mortals, 1)) {
    smelt_fail_with(SMELT_TRAP_OUT_OF_MEMORY, smelt_status_text(SMELT_TRAP_OUT_OF_MEMORY));
    return NULL;
  }
  void* object = smelt_try_allocating(allocator, size);
  if (object) mortals->items[mortals->count++] = object;
  return object;
}
