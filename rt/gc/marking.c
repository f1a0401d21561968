// Finds the objects that are alive.
//
// An anyref in an object is exact. Any other word may be a number that only looks like a pointer:
// one on a stack, in an exception's payload, or an externref, which the host chooses. Such a word
// is looked up first. Objects wait on a list instead of the C stack, so a chain may be of any
// length.
#include "common.h"

enum {
  SLICE = 256,  // elements that are scanned at once, which keeps the list short
  AHEAD = 8,    // objects that are being fetched into the cache
};

static bool has_room(smelt_marker* marker, size_t more) {
  if (SMELT_LIKELY(marker->pending.capacity - marker->pending.count >= more)) return true;
  marker->has_failed |= !smelt_make_room(&marker->pending, more);
  return !marker->has_failed;
}

// Puts an unmarked object at `top`, and returns the new top.
static inline __attribute__((always_inline)) void** visit(void** top, void* anyref) {
  if (!anyref || (uintptr_t)anyref & 1) return top;
  size_t granule = smelt_granule_of(anyref);
  uint64_t* word = &smelt_chunk_of(anyref)->marks[granule / 64];
  uint64_t bit = (uint64_t)1 << granule % 64;
  if (*word & bit) return top;
  *word |= bit;
  *top = anyref;
  return top + 1;
}

static void mark(smelt_marker* marker, void* anyref) {
  if (!anyref || !has_room(marker, 1)) return;
  smelt_pointers* pending = &marker->pending;
  pending->count = (size_t)(visit(pending->items + pending->count, anyref) - pending->items);
}

void smelt_mark_word(smelt_marker* marker, uintptr_t word) {
  marker->root_bytes += sizeof word;
  mark(marker, smelt_space_find(marker->space, word));
}

__attribute__((no_sanitize("address", "thread"))) void smelt_mark_words(smelt_marker* marker,
                                                                        const void* start,
                                                                        size_t bytes) {
  const volatile uintptr_t* words = start;
  for (size_t i = 0; i < bytes / sizeof *words; ++i) {
    uintptr_t word = words[i];
    void* object = smelt_space_find(marker->space, word);
    mark(marker, object);
    // It may be the end of the array before. Only an array's end is ever computed.
    if (object && (uintptr_t)object != word) continue;
    smelt_array* before = smelt_space_find(marker->space, word - 1);
    if (before && before->type->form == SMELT_FORM_ARRAY) mark(marker, before);
  }
  marker->root_bytes += bytes;
}

// ---- Exceptions ----

static void reach(smelt_counted* it, smelt_counted** pending) {
  if (!it || it->is_reached) return;
  it->is_reached = true;
  it->next_reached = *pending;
  *pending = it;
}

static void mark_exception(smelt_marker* marker, const smelt_exception* first) {
  smelt_counted* pending = NULL;
  reach(smelt_census_find(&marker->census, first), &pending);
  while (pending) {
    const smelt_exception* exception = pending->exception;
    pending = pending->next_reached;
    marker->root_bytes += sizeof *exception;
    for (uint32_t i = 0; i < exception->count; ++i)
      smelt_mark_word(marker, (uintptr_t)exception->values[i].ref);
    for (uint32_t i = 0; i < exception->nested_count; ++i)
      reach(smelt_census_find(&marker->census, smelt_nested_in(exception, i)), &pending);
  }
}

void smelt_mark_held_exceptions(smelt_marker* marker, const smelt_heap* heap) {
  smelt_census* census = &marker->census;
  smelt_census_add_heap(census, heap);
  smelt_census_finish(census);
  marker->has_failed |= census->has_failed;
  for (size_t i = 0; i < census->all.count; ++i) {
    const smelt_counted* it = census->all.items[i];
    if (__atomic_load_n(&it->exception->references, __ATOMIC_ACQUIRE) > it->references)
      mark_exception(marker, it->exception);
  }
}

// ---- Objects ----

static void scan_by_type(smelt_marker* marker, const smelt_object* object) {
  const smelt_type* type = object->type;
  if (type->form == FORM_EXCEPTION) mark_exception(marker, ((const smelt_box*)object)->value);
  const smelt_array* array = type->form == SMELT_FORM_ARRAY ? (const smelt_array*)object : NULL;
  for (uint32_t i = 0; array && i < array->length; ++i)
    mark(marker, smelt_space_find(marker->space, ((const uintptr_t*)array->elements)[i]));
  for (uint32_t i = 0; !array && i < type->field_count; ++i) {
    char kind = smelt_kind_of_type(type->fields[i].type);
    void* const* field = (void* const*)((const char*)object + type->fields[i].offset);
    if (kind == 'x') mark(marker, smelt_space_find(marker->space, (uintptr_t)*field));
    if (kind == 'a' || kind == 'e') mark(marker, *field);
  }
}

// What is left of a long array waits as two items: its end, and then its start plus one.
static inline void** scan_elements(void** top, void** from, void** end) {
  if (end - from > SLICE) {
    *top++ = (void*)end;
    end = from + SLICE;
    *top++ = (char*)end + 1;
  }
  for (; from < end; ++from) top = visit(top, *from);
  return top;
}

void smelt_mark_rest(smelt_marker* marker) {
  smelt_pointers* pending = &marker->pending;
  smelt_object* ahead[AHEAD];
  size_t oldest = 0;
  size_t newest = 0;
  while ((pending->count > 0 || oldest != newest) && has_room(marker, SLICE + 2)) {
    void** top = pending->items + pending->count;
    while (top > pending->items && newest - oldest < AHEAD && !((uintptr_t)top[-1] & 1))
      __builtin_prefetch(ahead[newest++ % AHEAD] = *--top);

    smelt_object* object = oldest != newest ? ahead[oldest++ % AHEAD] : NULL;
    if (!object) {
      top = scan_elements(top - 2, (void**)((char*)top[-1] - 1), (void**)top[-2]);
    } else if (object->type->tracing == TRACE_WORDS) {
      for (uint64_t left = object->type->references; left != 0; left &= left - 1)
        top = visit(top, ((void**)object)[__builtin_ctzll(left)]);
    } else if (object->type->tracing == TRACE_ELEMENTS) {
      void** elements = (void**)((smelt_array*)object)->elements;
      top = scan_elements(top, elements, elements + ((smelt_array*)object)->length);
    }
    pending->count = (size_t)(top - pending->items);
    if (object && object->type->tracing == TRACE_BY_TYPE) scan_by_type(marker, object);
  }
}
