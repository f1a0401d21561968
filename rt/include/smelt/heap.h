// What generated code and the collector share. Hosts use <smelt/gc.h> instead.
//
// An anyref is null, an i31 with its lowest bit set, or the address of an object. An externref is
// null, any pointer of the host's, or the address of an object. Objects never move.
#ifndef SMELT_HEAP_H
#define SMELT_HEAP_H

#include <smelt/gc.h>
#include <smelt/module.h>

// ---- Types ----

// Of a struct, or the element of an array. Its type may also be "b" or "h", for 8 and 16 bits.
typedef struct smelt_field {
  const char* type;
  uint32_t offset;
  bool is_mutable;
} smelt_field;

enum { SMELT_SHALLOW_DEPTHS = 8 };

// The process has one of these for each type, whichever modules define it.
typedef struct smelt_type {
  uint8_t form;     // a smelt_form, or one of the collector's own
  uint8_t tracing;  // how the collector finds its references
  uint8_t depth;    // how many supertypes it has
  uint8_t element_size;
  uint32_t field_count;
  uint64_t references;  // a bit for each of a struct's first words that is an anyref
  // The supertypes by their depth, and then the type itself. So a cast looks in one place.
  const struct smelt_type* shallow[SMELT_SHALLOW_DEPTHS];
  const struct smelt_type* const* lineage;
  const smelt_field* fields;
} smelt_type;

// A type as one module has it. It is named as <smelt/rt.h> spells a reference to it.
typedef struct smelt_type_record {
  const smelt_type** canonical;  // which the collector fills in
  const char* name;
  const char* supertype;  // an earlier record's name, or null
  const smelt_field* fields;
  uint32_t field_count;
} smelt_type_record;

// Makes the collector see every instance that is created from now on.
void smelt_install_collector(void);

// A module's `smelt_module_heap.prepare`.
smelt_status smelt_prepare_heap(const smelt_module_heap* heap);

// Whether a function has this signature, or that of a subtype.
bool smelt_func_matches(const smelt_func* func, const char* signature);

// smelt_check_element, for a signature that may have subtypes.
SMELT_NOMERGE void smelt_check_subtype(const smelt_table* table, uint64_t index,
                                       const char* signature);

// ---- Objects ----

typedef struct __attribute__((may_alias)) smelt_object {
  const smelt_type* type;
} smelt_object;

typedef struct __attribute__((may_alias)) smelt_array {
  const smelt_type* type;
  uint32_t length;
  _Alignas(8) uint8_t elements[];
} smelt_array;

// A field of type exnref holds null or one of these, which holds a count on the exception.
typedef struct __attribute__((may_alias)) smelt_box {
  const smelt_type* type;
  void* value;
} smelt_box;

// ---- Allocation ----

// Sizes are multiples of a granule. Each small one has the lane of its number of granules.
enum { SMELT_GRANULE = 8, SMELT_LARGEST_SMALL = 256 };
#ifdef SMELT_FREESTANDING
enum { SMELT_LANE_COUNT = 33 };
#else
enum { SMELT_LANE_COUNT = 96 };
#endif

// A run of free cells of one size.
typedef struct smelt_lane {
  uint8_t *cursor, *limit;
} smelt_lane;

// An instance's part of its heap.
typedef struct smelt_allocator {
  smelt_lane lanes[SMELT_LANE_COUNT];
  struct smelt_heap* heap;
} smelt_allocator;

// Each of these may collect, and traps if there is no room. All of an object must be written before
// the next allocation or trap.
SMELT_NOMERGE void* smelt_allocate_object(smelt_allocator* allocator, size_t size);
SMELT_NOMERGE smelt_array* smelt_allocate_array(smelt_allocator* allocator, const smelt_type* type,
                                                uint32_t length, bool is_zeroed);

void* smelt_internalize(smelt_allocator* allocator, void* externref);
void* smelt_externalize(smelt_allocator* allocator, void* anyref);
void* smelt_box_exception(smelt_allocator* allocator, void* exception);

// Makes the payload of the exception in flight a root, for as long as the exception lives.
void smelt_root_exception(smelt_allocator* allocator);

// ---- Segments, which are given as <smelt/module.h> has them ----

smelt_array* smelt_array_from_data(smelt_allocator* allocator, const smelt_type* type,
                                   const char* data, const smelt_data_segment* segment,
                                   bool dropped, uint32_t from, uint32_t count);
void smelt_array_load_data(smelt_array* array, uint32_t index, const char* data,
                           const smelt_data_segment* segment, bool dropped, uint32_t from,
                           uint32_t count);

smelt_array* smelt_array_from_elements(smelt_instance* instance, const smelt_type* type,
                                       const int32_t* items, uint32_t item_count, bool dropped,
                                       uint32_t from, uint32_t count);
void smelt_array_load_elements(smelt_instance* instance, smelt_array* array, uint32_t index,
                               const int32_t* items, uint32_t item_count, bool dropped,
                               uint32_t from, uint32_t count);

#endif
