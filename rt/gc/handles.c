// The host's side of a heap. A reference that the host gives is looked up before it is followed.
#include "common.h"

static smelt_status misuse(const char* message) {
  return smelt_fail_with(SMELT_ERROR_LINK, message);
}

// Without one, `*status` says why.
static smelt_allocator* allocator_for(smelt_guest guest, smelt_status* status) {
  const smelt_life* life = smelt_life_of(guest);
  smelt_allocator* allocator = life ? smelt_allocator_of(life->instance) : NULL;
  *status = life ? SMELT_OK : SMELT_TRAP_NULL_REFERENCE;
  if (life && !allocator) *status = misuse("the module does not use garbage collection");
  return allocator;
}

static smelt_heap* heap_of(smelt_guest guest) {
  smelt_instance* instance = smelt_guest_instance(guest);
  smelt_allocator* allocator = instance ? smelt_allocator_of(instance) : NULL;
  return allocator ? allocator->heap : NULL;
}

smelt_status smelt_heap_collect(smelt_guest guest) {
  smelt_status status = SMELT_OK;
  smelt_allocator* allocator = allocator_for(guest, &status);
  if (allocator && !allocator->heap->is_collecting) smelt_collect(allocator->heap);
  return status;
}

uint64_t smelt_heap_size(smelt_guest guest) {
  const smelt_heap* heap = heap_of(guest);
  return heap ? heap->space.held : 0;
}

// ---- References ----

static bool is_anyref(const smelt_heap* heap, const void* reference) {
  return !reference || (uintptr_t)reference % 2 == 1 ? (uintptr_t)reference <= UINT32_MAX
                                                     : smelt_object_at(heap, reference) != NULL;
}

static const char not_an_anyref[] = "this is no anyref of the guest's heap";

smelt_form smelt_form_of(smelt_guest guest, const void* anyref) {
  if ((uintptr_t)anyref & 1) return SMELT_FORM_I31;
  const smelt_heap* heap = heap_of(guest);
  const smelt_object* object = heap && anyref ? smelt_object_at(heap, anyref) : NULL;
  if (!object) return SMELT_FORM_NULL;
  return object->type->form < SMELT_FORM_EXTERN ? object->type->form : SMELT_FORM_EXTERN;
}

static smelt_status give(bool succeeded, void* reference, void** result) {
  *result = succeeded ? reference : NULL;
  return succeeded ? SMELT_OK : SMELT_TRAP_OUT_OF_MEMORY;
}

smelt_status smelt_to_anyref(smelt_guest guest, void* externref, void** anyref) {
  smelt_status status = SMELT_OK;
  smelt_allocator* allocator = allocator_for(guest, &status);
  if (!allocator) return status;
  bool succeeded = smelt_try_internalizing(allocator, &externref);
  return give(succeeded, externref, anyref);
}

smelt_status smelt_to_externref(smelt_guest guest, void* anyref, void** externref) {
  smelt_status status = SMELT_OK;
  smelt_allocator* allocator = allocator_for(guest, &status);
  if (!allocator) return status;
  if (!is_anyref(allocator->heap, anyref)) return misuse(not_an_anyref);
  bool succeeded = smelt_try_externalizing(allocator, &anyref);
  return give(succeeded, anyref, externref);
}

static const smelt_type external_type = {.form = SMELT_FORM_EXTERN};

smelt_status smelt_external_create(smelt_guest guest, size_t size, void (*release)(void* bytes),
                                   void** externref) {
  smelt_status status = SMELT_OK;
  smelt_allocator* allocator = allocator_for(guest, &status);
  if (!allocator) return status;
  size_t whole =
      sizeof(smelt_external) + (size < SMELT_LARGEST_OBJECT ? size : SMELT_LARGEST_OBJECT);
  smelt_external* made = release ? smelt_try_allocating_mortal(allocator, whole)
                                 : smelt_try_allocating(allocator, whole);
  if (made) {
    *made = (smelt_external){&external_type, release, size};
    memset(made->bytes, 0, size);
  }
  return give(made, made, externref);
}

void* smelt_external_bytes(smelt_guest guest, const void* externref, size_t* size) {
  const smelt_heap* heap = heap_of(guest);
  smelt_external* external = heap ? (smelt_external*)smelt_object_at(heap, externref) : NULL;
  if (!external || external->type != &external_type) return NULL;
  if (size) *size = external->size;
  return external->bytes;
}

// ---- Handles ----

smelt_status smelt_handle_create(smelt_guest guest, void* reference, smelt_handle** handle) {
  *handle = NULL;
  smelt_status status = SMELT_OK;
  const smelt_allocator* allocator = allocator_for(guest, &status);
  if (!allocator) return status;
  smelt_handle* made = malloc(sizeof *made);
  if (!made) return smelt_fail_with(SMELT_ERROR_RESOURCES, "cannot allocate a handle");
  *made = (smelt_handle){.heap = allocator->heap, .reference = reference};
  SMELT_LINK(&allocator->heap->handles, made);
  *handle = made;
  return SMELT_OK;
}

void smelt_handle_destroy(smelt_handle* handle) {
  if (handle && handle->heap) SMELT_UNLINK(handle);
  free(handle);
}

void* smelt_handle_reference(const smelt_handle* handle) {
  return handle ? handle->reference : NULL;
}

// ---- Fields and elements ----

static smelt_object* object_of(const smelt_handle* handle) {
  return handle && handle->heap ? smelt_object_at(handle->heap, handle->reference) : NULL;
}

uint32_t smelt_handle_length(const smelt_handle* handle) {
  const smelt_object* object = object_of(handle);
  if (!object) return 0;
  return object->type->form == SMELT_FORM_ARRAY ? ((const smelt_array*)object)->length
                                                : object->type->field_count;
}

typedef struct {
  const smelt_field* field;  // null if there is none
  void* address;
} place;

static place place_at(const smelt_handle* handle, uint32_t index) {
  if (index >= smelt_handle_length(handle)) return (place){0};
  smelt_object* object = handle->reference;
  const smelt_type* type = object->type;
  if (type->form == SMELT_FORM_ARRAY)
    return (place){type->fields,
                   ((smelt_array*)object)->elements + (size_t)index * type->element_size};
  return (place){&type->fields[index], (char*)object + type->fields[index].offset};
}

const char* smelt_handle_type(const smelt_handle* handle, uint32_t index) {
  const smelt_field* field = place_at(handle, index).field;
  return field ? field->type : NULL;
}

static smelt_status check_place(const smelt_handle* handle, place found, char type) {
  const smelt_object* object = object_of(handle);
  if (!object || object->type->form > SMELT_FORM_ARRAY) {
    return smelt_handle_reference(handle)
               ? misuse("the handle holds neither a struct nor an array")
               : smelt_fail_with(SMELT_TRAP_NULL_REFERENCE, "the handle holds null");
  }
  if (!found.field) return smelt_fail_with(SMELT_TRAP_ARRAY_BOUNDS, "the index is past the end");
  return smelt_kind_of_type(found.field->type) == type ? SMELT_OK
                                                       : misuse("the field has another type");
}

smelt_status smelt_handle_read(const smelt_handle* handle, uint32_t index, char type,
                               smelt_value* value) {
  place found = place_at(handle, index);
  smelt_status status = check_place(handle, found, type);
  if (status != SMELT_OK) return status;
  if (*found.field->type == 'b') {
    value->i32 = *(const uint8_t*)found.address;
  } else if (*found.field->type == 'h') {
    value->i32 = *(const uint16_t*)found.address;
  } else {
    memcpy(value, found.address, smelt_size_of_value(found.field->type));
  }
  if (type == 'e' && value->ref) value->ref = ((const smelt_box*)value->ref)->value;
  return SMELT_OK;
}

static smelt_allocator* any_allocator(const smelt_heap* heap) {
  smelt_allocator* allocator = NULL;
  for (const smelt_member* member = heap->members; member && !allocator; member = member->next)
    allocator = smelt_allocator_of(member->instance);
  return allocator;
}

smelt_status smelt_handle_write(const smelt_handle* handle, uint32_t index, char type,
                                const smelt_value* value) {
  place found = place_at(handle, index);
  smelt_status status = check_place(handle, found, type);
  if (status != SMELT_OK) return status;
  if (!found.field->is_mutable) return misuse("the field is immutable");
  if (type == 'a' && !is_anyref(handle->heap, value->ref)) return misuse(not_an_anyref);
  if (strchr("axre", type) && !smelt_has_type(value->ref, found.field->type))
    return misuse("the reference does not have the field's type");

  smelt_value stored = *value;
  if (type == 'e') {
    smelt_allocator* allocator = any_allocator(handle->heap);
    if (!allocator) return misuse("no instance with garbage collection is left in the heap");
    if (!smelt_try_boxing(allocator, &stored.ref)) return SMELT_TRAP_OUT_OF_MEMORY;
  }
  if (*found.field->type == 'b') {
    *(uint8_t*)found.address = (uint8_t)stored.i32;
  } else if (*found.field->type == 'h') {
    *(uint16_t*)found.address = (uint16_t)stored.i32;
  } else {
    memcpy(found.address, &stored, smelt_size_of_value(found.field->type));
  }
  return SMELT_OK;
}
