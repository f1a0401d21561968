// The instructions that are not worth a copy in generated code.
#include "common.h"

SMELT_NORETURN static void trap_for_room(void) {
  smelt_raise(SMELT_TRAP_OUT_OF_MEMORY, smelt_last_message());
}

void* smelt_allocate_object(smelt_allocator* allocator, size_t size) {
  void* object = smelt_try_allocating(allocator, size);
  if (!object) trap_for_room();
  return object;
}

smelt_array* smelt_allocate_array(smelt_allocator* allocator, const smelt_type* type,
                                  uint32_t length, bool is_zeroed) {
  uint64_t bytes = (uint64_t)length * type->element_size;
  size_t size = sizeof(smelt_array) + (bytes < SMELT_LARGEST_OBJECT ? bytes : SMELT_LARGEST_OBJECT);
  smelt_array* array = smelt_allocate_object(allocator, size);
  array->type = type;
  array->length = length;
  if (is_zeroed && !smelt_is_huge(size)) memset(array->elements, 0, (size_t)bytes);
  return array;
}

// ---- Boxes ----

// A host's pointer may have any bits, so it needs a box to be an anyref. For the same reason an i31
// needs one to be an externref. Neither can be compared there, so a box needs no identity.
static const smelt_type host_pointer_type = {.form = FORM_HOST_POINTER};
static const smelt_type boxed_i31_type = {.form = FORM_BOXED_I31};
static const smelt_type exception_type = {.form = FORM_EXCEPTION, .tracing = TRACE_BY_TYPE};

static bool put_in(smelt_box* box, const smelt_type* type, void** reference) {
  if (!box) return false;
  *box = (smelt_box){type, *reference};
  *reference = box;
  return true;
}

bool smelt_try_internalizing(smelt_allocator* allocator, void** reference) {
  if (!*reference) return true;
  const smelt_box* object = (const smelt_box*)smelt_object_at(allocator->heap, *reference);
  if (object && object->type == &boxed_i31_type) *reference = object->value;
  return object ||
         put_in(smelt_try_allocating(allocator, sizeof(smelt_box)), &host_pointer_type, reference);
}

bool smelt_try_externalizing(smelt_allocator* allocator, void** reference) {
  if ((uintptr_t)*reference & 1)
    return put_in(smelt_try_allocating(allocator, sizeof(smelt_box)), &boxed_i31_type, reference);
  const smelt_box* object = *reference;
  if (object && object->type == &host_pointer_type) *reference = object->value;
  return true;
}

// The count comes first, since a collection may let go of the exception.
bool smelt_try_boxing(smelt_allocator* allocator, void** exception) {
  if (!*exception) return true;
  smelt_exception_retain(*exception);
  allocator->heap->space.spent +=
      sizeof(smelt_exception) + ((smelt_exception*)*exception)->count * sizeof(smelt_value);
  if (put_in(smelt_try_allocating_mortal(allocator, sizeof(smelt_box)), &exception_type, exception))
    return true;
  smelt_exception_release(*exception);
  return false;
}

void* smelt_internalize(smelt_allocator* allocator, void* externref) {
  if (!smelt_try_internalizing(allocator, &externref)) trap_for_room();
  return externref;
}

void* smelt_externalize(smelt_allocator* allocator, void* anyref) {
  if (!smelt_try_externalizing(allocator, &anyref)) trap_for_room();
  return anyref;
}

void* smelt_box_exception(smelt_allocator* allocator, void* exception) {
  if (!smelt_try_boxing(allocator, &exception)) trap_for_room();
  return exception;
}

// ---- Segments ----

static void require_range(uint64_t from, uint64_t count, uint64_t size, smelt_status trap) {
  if (from + count > size) smelt_trap(trap);
}

static void require_data(const smelt_type* type, const smelt_data_segment* segment, bool dropped,
                         uint32_t from, uint32_t count) {
  require_range(from, (uint64_t)count * type->element_size, dropped ? 0 : segment->size,
                SMELT_TRAP_MEMORY_BOUNDS);
}

// A vector is two numbers of 64 bits.
void smelt_array_load_data(smelt_array* array, uint32_t index, const char* data,
                           const smelt_data_segment* segment, bool dropped, uint32_t from,
                           uint32_t count) {
  require_range(index, count, array->length, SMELT_TRAP_ARRAY_BOUNDS);
  require_data(array->type, segment, dropped, from, count);
  size_t size = array->type->element_size;
  size_t unit = size < 8 ? size : 8;
  uint8_t* target = array->elements + index * size;
  memcpy(target, data + segment->start + from, count * size);
  smelt_reorder(target, count * (size / unit), unit);
}

smelt_array* smelt_array_from_data(smelt_allocator* allocator, const smelt_type* type,
                                   const char* data, const smelt_data_segment* segment,
                                   bool dropped, uint32_t from, uint32_t count) {
  require_data(type, segment, dropped, from, count);
  smelt_array* array = smelt_allocate_array(allocator, type, count, false);
  smelt_array_load_data(array, 0, data, segment, dropped, from, count);
  return array;
}

void smelt_array_load_elements(smelt_instance* instance, smelt_array* array, uint32_t index,
                               const int32_t* items, uint32_t item_count, bool dropped,
                               uint32_t from, uint32_t count) {
  require_range(index, count, array->length, SMELT_TRAP_ARRAY_BOUNDS);
  require_range(from, count, dropped ? 0 : item_count, SMELT_TRAP_TABLE_BOUNDS);
  bool needs_boxes = smelt_kind_of_type(array->type->fields->type) == 'e';
  for (uint32_t i = 0; i < count; ++i) {
    void* value = smelt_element_item(instance, items[from + i]);
    if (needs_boxes) value = smelt_box_exception(smelt_allocator_of(instance), value);
    ((void**)array->elements)[index + i] = value;
  }
}

smelt_array* smelt_array_from_elements(smelt_instance* instance, const smelt_type* type,
                                       const int32_t* items, uint32_t item_count, bool dropped,
                                       uint32_t from, uint32_t count) {
  require_range(from, count, dropped ? 0 : item_count, SMELT_TRAP_TABLE_BOUNDS);
  smelt_array* array = smelt_allocate_array(smelt_allocator_of(instance), type, count, true);
  smelt_array_load_elements(instance, array, 0, items, item_count, dropped, from, count);
  return array;
}
