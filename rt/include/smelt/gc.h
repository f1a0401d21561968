// The objects of a module that uses garbage collection, for its host.
//
// A reference is a `void*`, as in the rest of the API. One that a guest hands to the host lasts
// until something next allocates in that guest's heap, as any call into it may. A handle keeps it
// longer.
//
// Instances share a heap if one imports a function of the other, or if both have the same table or
// global of references. Such instances serve one thread at a time, all together. To hand a
// reference to an instance with another heap, call smelt_heap_share first.
//
// Misuse returns SMELT_ERROR_LINK, and a guest that is gone SMELT_TRAP_NULL_REFERENCE.
#ifndef SMELT_GC_H
#define SMELT_GC_H

#include <smelt/rt.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Heaps ----

// Frees what nothing refers to any more. Allocation does this by itself when it is due.
smelt_status smelt_heap_collect(smelt_guest guest);

// The bytes that count against the heap's cap. Zero if the guest has none.
uint64_t smelt_heap_size(smelt_guest guest);

// Makes two heaps one, for good. It has the lower of their caps. A heap can count against one total
// only, so this fails if smelt_instance_limit gave each its own: use smelt_instances_limit instead.
smelt_status smelt_heap_share(smelt_guest first, smelt_guest second);

// ---- References ----

typedef enum smelt_form {
  SMELT_FORM_NULL,
  SMELT_FORM_I31,
  SMELT_FORM_STRUCT,
  SMELT_FORM_ARRAY,
  SMELT_FORM_EXTERN,  // one of the host's own
} smelt_form;

// These three take and give anyrefs.
smelt_form smelt_form_of(smelt_guest guest, const void* anyref);
static inline void* smelt_i31(int32_t number) {
  return (void*)(uintptr_t)((uint32_t)number << 1 | 1);
}
static inline int32_t smelt_i31_value(const void* i31) { return (int32_t)(uintptr_t)i31 >> 1; }

// any.convert_extern and extern.convert_any. A struct or array is the same pointer as either.
smelt_status smelt_to_anyref(smelt_guest guest, void* externref, void** anyref);
smelt_status smelt_to_externref(smelt_guest guest, void* anyref, void** externref);

// Any pointer serves as an externref, but the collector knows nothing of it. This makes one with
// `size` zero bytes for the host, in the heap. When nothing refers to it any more, or the heap
// ends, `release` is given those bytes. It may be null. It may destroy handles, and do nothing else
// with the heap or its guests.
smelt_status smelt_external_create(smelt_guest guest, size_t size, void (*release)(void* bytes),
                                   void** externref);

// Its bytes, aligned for a uint64_t. Null if it is anything else. `size` may be null.
void* smelt_external_bytes(smelt_guest guest, const void* externref, size_t* size);

// ---- Handles ----

// Keeps an anyref or externref alive. It may outlive its heap, and then holds null.
typedef struct smelt_handle smelt_handle;

smelt_status smelt_handle_create(smelt_guest guest, void* reference, smelt_handle** handle);
void smelt_handle_destroy(smelt_handle* handle);  // null is allowed, as it is below
void* smelt_handle_reference(const smelt_handle* handle);

// The number of a struct's fields or an array's elements, and else zero.
uint32_t smelt_handle_length(const smelt_handle* handle);

// The type of a field or element as <smelt/rt.h> spells it, or "b" and "h" for 8 and 16 bits. Null
// if there is none at `index`.
const char* smelt_handle_type(const smelt_handle* handle, uint32_t index);

// These read and write a field or element. `type` says which value the host has: i, I, f, F, v, or
// a reference of the kind a, x, r or e. Packed integers are read as unsigned. A write checks that
// the place is mutable, and that a reference has its type and is of this heap. An index past the
// end returns SMELT_TRAP_ARRAY_BOUNDS.
smelt_status smelt_handle_read(const smelt_handle* handle, uint32_t index, char type,
                               smelt_value* value);
smelt_status smelt_handle_write(const smelt_handle* handle, uint32_t index, char type,
                                const smelt_value* value);

#ifdef __cplusplus
}
#endif

#endif
