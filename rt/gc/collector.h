// What the collector's files share among themselves.
#ifndef SMELT_GC_COLLECTOR_H
#define SMELT_GC_COLLECTOR_H

#include "internal.h"
#include "space.h"

// ---- Types and objects ----

// Beside those of smelt_form. The first three are each a smelt_box.
enum {
  FORM_HOST_POINTER = SMELT_FORM_EXTERN + 1,  // as an anyref
  FORM_BOXED_I31,                             // as an externref
  FORM_EXCEPTION,
  FORM_FUNCTION,  // of a type alone
};

enum {
  TRACE_NOTHING,
  TRACE_WORDS,     // those of `references`
  TRACE_ELEMENTS,  // which are all anyrefs
  TRACE_BY_TYPE,   // of each field or element
};

// An object of the form SMELT_FORM_EXTERN.
typedef struct smelt_external {
  const smelt_type* type;
  void (*release)(void* bytes);
  size_t size;
  _Alignas(8) uint8_t bytes[];
} smelt_external;

// a, x, r or e for a type of reference. For a number its own letter, which is i if it is packed.
char smelt_kind_of_type(const char* type);

bool smelt_is_subtype(const char* given, const char* wanted);
bool smelt_is_subsignature(const char* given, const char* wanted);

// Whether a reference is of a type. If it is an anyref, it has to be a valid one.
bool smelt_has_type(const void* reference, const char* type);

// ---- Heaps ----

typedef struct smelt_pointers {
  void** items;
  size_t count, capacity;
} smelt_pointers;

// Makes room for so many more. False if there is no memory.
bool smelt_make_room(smelt_pointers* list, size_t more);

// An instance, with or without GC, among those that share a heap.
typedef struct smelt_member {
  struct smelt_member *next, **link;
  struct smelt_heap* heap;
  smelt_instance* instance;
} smelt_member;

struct smelt_handle {
  struct smelt_handle *next, **link;
  struct smelt_heap* heap;  // null once that has ended
  void* reference;
};

typedef struct smelt_heap {
  smelt_space space;
  smelt_member* members;
  size_t member_count;
  smelt_handle* handles;
  smelt_pointers mortals;     // the objects whose end is acted on
  smelt_pointers exceptions;  // whose payloads are roots; each has a count from the heap
  uint64_t allowance;         // what may be spent before the next collection
  bool is_collecting;
} smelt_heap;

// For a list whose items have a `next`, and a `link` to what points to them.
#define SMELT_LINK(head, item)                           \
  do {                                                   \
    (item)->next = *(head);                              \
    if (*(head)) (*(head))->link = &(item)->next;        \
    *((item)->link = (head)) = (item);                   \
  } while (0)
#define SMELT_UNLINK(item)                               \
  do {                                                   \
    *(item)->link = (item)->next;                        \
    if ((item)->next) (item)->next->link = (item)->link; \
  } while (0)

// Null for an instance of a module without GC.
static inline smelt_allocator* smelt_allocator_of(smelt_instance* instance) {
  const smelt_module* module = instance->module;
  return smelt_uses_gc(module) ? (smelt_allocator*)((char*)instance + module->heap->allocator_offset)
                               : NULL;
}

// The object that starts exactly there, or null.
static inline smelt_object* smelt_object_at(const smelt_heap* heap, const void* address) {
  return smelt_space_find(&heap->space, (uintptr_t)address) == address ? (smelt_object*)address
                                                                       : NULL;
}

// Null, with a message, if there is no room.
void* smelt_try_allocating(smelt_allocator* allocator, size_t size);

// The same for an object whose end is acted on.
void* smelt_try_allocating_mortal(smelt_allocator* allocator, size_t size);

// These give false, with a message, if there is no room.
bool smelt_try_internalizing(smelt_allocator* allocator, void** reference);
bool smelt_try_externalizing(smelt_allocator* allocator, void** reference);
bool smelt_try_boxing(smelt_allocator* allocator, void** exception);

void smelt_collect(smelt_heap* heap);

// Ends all of its objects and frees it.
void smelt_heap_destroy(smelt_heap* heap);

// ---- Marking ----

typedef struct smelt_marker {
  const smelt_space* space;
  smelt_pointers pending;
  uint64_t root_bytes;
  bool has_failed;  // some may not be marked, so nothing can be freed
} smelt_marker;

// Marks what a word may point into or just past, and the same for the words from `start` on.
void smelt_mark_word(smelt_marker* marker, uintptr_t word);
void smelt_mark_words(smelt_marker* marker, const void* start, size_t bytes);

// Marks all that the marked objects lead to.
void smelt_mark_rest(smelt_marker* marker);

// Marks from the current stack, and from those that wait.
void smelt_mark_stacks(smelt_marker* marker);

// The collector's part in a switch of stacks; see smelt_collector.
void smelt_park_stack(struct smelt_parked** parked);
void smelt_unpark_stack(struct smelt_parked** parked);

#endif
