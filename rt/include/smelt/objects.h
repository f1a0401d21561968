// The vocabulary of generated code that uses garbage collection, beside that of <smelt/code.h>.
#ifndef SMELT_OBJECTS_H
#define SMELT_OBJECTS_H

#include <smelt/code.h>
#include <smelt/heap.h>

#define REQUIRE(condition, trap) \
  if (SMELT_UNLIKELY(!(condition))) smelt_trap(SMELT_TRAP_##trap)

// ---- i31 ----

SMELT_HELPER ref ref_i31(u32 value) { return (ref)(uintptr_t)(value << 1 | 1); }
SMELT_HELPER u32 i31_get_u(ref value) { return (u32)(uintptr_t)value >> 1; }
SMELT_HELPER u32 i31_get_s(ref value) { return (u32)((s32)(uintptr_t)value >> 1); }

#define IS_I31(value) (((uintptr_t)(value) & 1) != 0)

// ---- Casts ----

// What the operand may be other than an object, and whether null passes.
enum { OBJECT = 0, MAY_BE_I31 = 1, MAY_BE_NULL = 2, NULL_PASSES = 4 };

#define TYPE_OF(object) (((const smelt_object*)(object))->type)

#define SMELT_SORT_OUT(value, may, if_i31)                  \
  if (((may) & MAY_BE_I31) && IS_I31(value)) return if_i31; \
  if (((may) & MAY_BE_NULL) && !(value)) return ((may) & NULL_PASSES) != 0

SMELT_HELPER bool is_i31(ref value, u32 may) {
  return IS_I31(value) || ((may & NULL_PASSES) && !value);
}

SMELT_HELPER bool is_eq(ref value, u32 may) {
  SMELT_SORT_OUT(value, may, true);
  return TYPE_OF(value)->form == SMELT_FORM_STRUCT || TYPE_OF(value)->form == SMELT_FORM_ARRAY;
}

SMELT_HELPER bool is_of_form(ref value, u32 may, smelt_form form) {
  SMELT_SORT_OUT(value, may, false);
  return TYPE_OF(value)->form == form;
}

SMELT_HELPER bool is_exactly(ref value, u32 may, const smelt_type* type) {
  SMELT_SORT_OUT(value, may, false);
  return TYPE_OF(value) == type;
}

SMELT_HELPER bool is_below(ref value, u32 may, const smelt_type* type, u32 depth) {
  SMELT_SORT_OUT(value, may, false);
  const smelt_type* own = TYPE_OF(value);
  if (depth < SMELT_SHALLOW_DEPTHS) return own->shallow[depth] == type;
  return own->depth >= depth && own->lineage[depth] == type;
}

// ---- Allocation ----

// Before version 17, clang also preserves the register that holds such a function's result.
#if defined(__clang__) && __clang_major__ < 17
#define allocate_aside smelt_allocate_object
#else
SMELT_ASIDE static ref allocate_aside(smelt_allocator* allocator, size_t size) {
  return smelt_allocate_object(allocator, size);
}
#endif

SMELT_HELPER ref new_object(smelt_allocator* allocator, const smelt_type* type, size_t size) {
  size_t granules = (size + SMELT_GRANULE - 1) / SMELT_GRANULE;
  smelt_lane* lane = &allocator->lanes[size <= SMELT_LARGEST_SMALL ? granules : 0];
  u8* cell = lane->cursor;
  if (SMELT_LIKELY(cell != lane->limit)) {
    lane->cursor = cell + granules * SMELT_GRANULE;
  } else {
    cell = allocate_aside(allocator, size);
  }
  if (!cell) __builtin_unreachable();
  ((smelt_object*)cell)->type = type;
  return cell;
}

SMELT_HELPER ref zeroed(ref object, size_t size) {
  __builtin_memset((smelt_object*)object + 1, 0, size - sizeof(smelt_object));
  return object;
}

#define NEW(name) new_object(&self->allocator, name##__type, sizeof(name))
#define NEW_DEFAULT(name) zeroed(NEW(name), sizeof(name))

// ---- Arrays ----

#define SMELT_ELEMENT(type, alignment) \
  typedef type type##_element __attribute__((aligned(alignment), may_alias))
SMELT_ELEMENT(u8, 1);
SMELT_ELEMENT(u16, 2);
SMELT_ELEMENT(u32, 4);
SMELT_ELEMENT(u64, 8);
SMELT_ELEMENT(f32, 4);
SMELT_ELEMENT(f64, 8);
SMELT_ELEMENT(v128, 8);
SMELT_ELEMENT(ref, sizeof(ref));

#define LENGTH(array) (((const smelt_array*)(array))->length)

// Any pointer into an object, or just past it, keeps it alive. The C compiler must not take an
// index apart, or it could keep only `array + i` across a collection, and use `array + i - 1000`.
SMELT_HELPER ref element_address(ref array, size_t index, size_t size) {
  if (!__builtin_constant_p(index)) __asm__("" : "+r"(index));
  return ((smelt_array*)array)->elements + index * size;
}

#define ELEMENT(type, array, index) (*(type##_element*)element_address(array, index, sizeof(type)))

SMELT_HELPER bool is_small_array(u32 length, size_t size) {
  return length <= (SMELT_LARGEST_SMALL - sizeof(smelt_array)) / size;
}

SMELT_HELPER ref new_array(smelt_allocator* allocator, const smelt_type* type, u32 length,
                           size_t size) {
  if (!is_small_array(length, size)) return smelt_allocate_array(allocator, type, length, false);
  smelt_array* array = new_object(allocator, type, sizeof(smelt_array) + length * size);
  array->length = length;
  return array;
}

SMELT_HELPER ref array_range(ref array, u32 index, u32 count, size_t size) {
  REQUIRE((u64)index + count <= LENGTH(array), ARRAY_BOUNDS);
  return element_address(array, index, size);
}

SMELT_HELPER void array_copy(ref to, u32 to_index, ref from, u32 from_index, u32 count,
                             size_t size) {
  __builtin_memmove(array_range(to, to_index, count, size),
                    array_range(from, from_index, count, size), count * size);
}

// The pages of a large array of zeros are left untouched.
#define SMELT_ARRAYS_OF(type)                                                                     \
  SMELT_HELPER void type##_array_fill(ref array, u32 index, type value, u32 count) {              \
    type##_element* elements = array_range(array, index, count, sizeof(type));                    \
    for (size_t i = 0; i < count; ++i) elements[i] = value;                                       \
  }                                                                                               \
  SMELT_HELPER ref type##_array_new(smelt_allocator* allocator, const smelt_type* of, type value, \
                                    u32 length) {                                                 \
    if (!is_small_array(length, sizeof(type)) &&                                                  \
        __builtin_memcmp(&value, &(type){0}, sizeof(type)) == 0) {                                \
      return smelt_allocate_array(allocator, of, length, true);                                   \
    }                                                                                             \
    ref array = new_array(allocator, of, length, sizeof(type));                                   \
    type##_array_fill(array, 0, value, length);                                                   \
    return array;                                                                                 \
  }
SMELT_ARRAYS_OF(u8)
SMELT_ARRAYS_OF(u16)
SMELT_ARRAYS_OF(u32)
SMELT_ARRAYS_OF(u64)
SMELT_ARRAYS_OF(f32)
SMELT_ARRAYS_OF(f64)
SMELT_ARRAYS_OF(v128)
SMELT_ARRAYS_OF(ref)

SMELT_HELPER ref exception_unbox(ref box) { return box ? ((const smelt_box*)box)->value : NULL; }

// ---- Calls through references ----

// How to call one of the module's own functions without leaving it. They are in the order of the
// instance's smelt_funcs, and as large, so that one subtraction leads from a reference to this.
typedef struct smelt_direct {
  smelt_slot slot;
  smelt_tail_slot tail;
} smelt_direct;
_Static_assert(sizeof(smelt_direct) == sizeof(smelt_func), "both are four pointers");

typedef struct smelt_directs {
  const smelt_direct* directs;
  const smelt_func* funcs;
  size_t count;
} smelt_directs;

#define DIRECT(callee) ((const smelt_direct*)(callee))

// Null if the reference is null, or is to another instance's function or the host's.
SMELT_HELPER const smelt_direct* find_direct(smelt_directs own, const void* func) {
  uintptr_t offset = (uintptr_t)func - (uintptr_t)own.funcs;
  if (SMELT_UNLIKELY(offset >= own.count * sizeof(smelt_func))) return NULL;
  const smelt_direct* direct = DIRECT((const char*)own.directs + offset);
  if (!direct) __builtin_unreachable();
  return direct;
}

// The code of `beyond` calls `*foreign`.
SMELT_HELPER ref direct_callee(smelt_directs own, ref func, const smelt_direct* beyond,
                               const smelt_func** foreign) {
  const smelt_direct* direct = find_direct(own, func);
  if (direct) return (ref)direct;
  REQUIRE(func, NULL_FUNCTION);
  *foreign = func;
  return (ref)beyond;
}

// A type's subtypes have the numbers that follow its own.
SMELT_HELPER bool is_numbered(const smelt_slot* slot, u32 type, u32 subtypes) {
  return slot->type - type <= subtypes;
}

SMELT_HELPER bool is_function(ref func, u32 may, smelt_directs own, u32 type, u32 subtypes,
                              const char* signature) {
  if (!func) return (may & NULL_PASSES) != 0;
  const smelt_direct* direct = find_direct(own, func);
  return direct ? is_numbered(&direct->slot, type, subtypes) : smelt_func_matches(func, signature);
}

SMELT_HELPER ref table_subtype(const smelt_table* table, u64 index, smelt_directs own, u32 type,
                               u32 subtypes, const char* signature) {
  ref func = index < table->size ? table->elements[index] : NULL;
  const smelt_direct* direct = find_direct(own, func);
  if (SMELT_UNLIKELY(!direct || !is_numbered(&direct->slot, type, subtypes)))
    smelt_check_subtype(table, index, signature);
  return func;
}

SMELT_HELPER ref subtype_or_callback(const smelt_instance* instance, const smelt_table* table,
                                     u64 index, smelt_directs own, u32 type, u32 subtypes,
                                     const char* signature) {
  if (index >= table->size) return callback_callee(instance, table->size, index, signature);
  return table_subtype(table, index, own, type, subtypes, signature);
}

SMELT_HELPER ref constant_subtype(const smelt_slot* slots, u64 stored,
                                  const smelt_constant_table* table, u64 index, u32 type,
                                  u32 subtypes) {
  if (SMELT_UNLIKELY(index >= stored || !is_numbered(&slots[index], type, subtypes)))
    smelt_refuse_slot(table, index, type);
  return (ref)&slots[index];
}

// schedule_tail_call, for what direct_callee has given.
SMELT_HELPER bool schedule_direct(ref callee, void* instance, const smelt_func* foreign,
                                  smelt_value* values) {
  return DIRECT(callee)->slot.type != 0
             ? schedule_tail_call(DIRECT(callee)->tail.entry, instance, values)
             : schedule_tail_call(foreign->tail_entry, foreign->context, values);
}

#endif
