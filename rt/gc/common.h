// What the collector's files share among themselves.
#ifndef SMELT_GC_COMMON_H
#define SMELT_GC_COMMON_H

#include "internal.h"
#include "key_table.h"
#include "list.h"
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

// Fills in each record's canonical type.
smelt_status smelt_register_types(const smelt_module_heap* heap);

bool smelt_is_subtype(const char* given, const char* wanted);
bool smelt_is_subsignature(const char* given, const char* wanted);

// Whether a reference is of a type. If it is an anyref, it has to be a valid one.
bool smelt_has_type(const void* reference, const char* type);

// ---- Heaps ----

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
  smelt_pointers exceptions;  // that its guests threw with references; each has a count from it
  uint64_t allowance;         // what may be spent before the next collection
  bool is_collecting;
  bool is_blocked;  // the last collection could not see all roots
} smelt_heap;

// Makes a new instance a member of a heap, which it shares with those that it imports from.
smelt_status smelt_adopt(smelt_instance* instance, const smelt_extern* imports,
                         const smelt_limits* limits);

// Gives the heap that the instance has left, or null. It is shared if others are still in it.
smelt_heap* smelt_dismiss(smelt_instance* instance, bool* is_shared);

// Null if the collector does not know of the instance, which need not exist any more.
smelt_heap* smelt_heap_with(const smelt_instance* instance);

// Null for an instance of a module without GC.
static inline smelt_allocator* smelt_allocator_of(smelt_instance* instance) {
  const smelt_module* module = instance->module;
  return smelt_uses_gc(module)
             ? (smelt_allocator*)((char*)instance + module->heap->allocator_offset)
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

// ---- Exceptions ----

// Lets go of those in the heap's list that nothing else refers to.
void smelt_prune_exceptions(smelt_heap* heap);

static inline const smelt_exception* smelt_nested_in(const smelt_exception* outer, uint32_t index) {
  return outer->values[outer->count + index].ref;
}

typedef struct smelt_counted {
  smelt_keyed entry;
  const smelt_exception* exception;
  size_t references;  // from the heap's list, from boxes and from other exceptions
  struct smelt_counted* next_reached;
  bool is_reached;
} smelt_counted;

// A set of exceptions. Once it is finished, it has those that are nested in them too.
typedef struct smelt_census {
  smelt_key_table table;
  smelt_pointers all;
  bool has_failed;
} smelt_census;

void smelt_census_add(smelt_census* census, const smelt_exception* exception);  // may be null
void smelt_census_add_heap(smelt_census* census, const smelt_heap* heap);  // its list and boxes
void smelt_census_finish(smelt_census* census);
smelt_counted* smelt_census_find(const smelt_census* census, const void* exception);
const smelt_exception* smelt_census_at(const smelt_census* census, size_t index);
void smelt_census_destroy(smelt_census* census);

// ---- Marking ----

typedef struct smelt_marker {
  const smelt_space* space;
  smelt_pointers pending;
  smelt_census census;
  uint64_t root_bytes;
  bool has_failed;  // some may not be marked, so nothing can be freed
} smelt_marker;

// Marks what a word may point into or just past, and the same for the words from `start` on.
void smelt_mark_word(smelt_marker* marker, uintptr_t word);
void smelt_mark_words(smelt_marker* marker, const void* start, size_t bytes);

// Completes the marker's census, and marks from the exceptions that are roots.
void smelt_mark_held_exceptions(smelt_marker* marker, const smelt_heap* heap);

// Marks all that the marked objects lead to.
void smelt_mark_rest(smelt_marker* marker);

// Marks from the current stack, and from those that wait.
void smelt_mark_stacks(smelt_marker* marker, const smelt_heap* heap);

// The collector's part in a switch of stacks; see smelt_collector.
void smelt_park_stack(struct smelt_parked** parked);
void smelt_unpark_stack(struct smelt_parked** parked);

#endif
