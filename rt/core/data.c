// Spans and buffers.
#include <smelt/data.h>

#include "internal.h"

static uint64_t saturated_product(uint64_t count, size_t size) {
  uint64_t product = 0;
  return __builtin_mul_overflow(count, (uint64_t)size, &product) ? UINT64_MAX : product;
}

smelt_span smelt_span_of(smelt_guest guest, uint64_t address, uint64_t count, size_t element_size) {
  return (smelt_span){guest, address, saturated_product(count, element_size)};
}

size_t smelt_pointer_size(smelt_guest guest) {
  const smelt_memory* memory = smelt_guest_instance(guest) ? guest.life->memory : NULL;
  return memory && memory->type.is64 ? 8 : 4;
}

smelt_status smelt_span_check(smelt_span span) {
  const smelt_life* life = smelt_life_of(span.guest);
  if (!life) return SMELT_TRAP_NULL_REFERENCE;
  if (span.address == 0 && span.size > 0) {
    return smelt_fail_with(SMELT_TRAP_NULL_REFERENCE, "the guest's pointer is null");
  }
  if (life->memory && smelt_memory_span(life->memory, span.address, span.size)) return SMELT_OK;
  return smelt_fail(SMELT_TRAP_MEMORY_BOUNDS,
                    "out of bounds memory access: %" PRIu64 " bytes at %#" PRIx64
                    ", in a memory of %" PRIu64 " bytes",
                    span.size, span.address, life->memory ? smelt_memory_size(life->memory) : 0);
}

// Narrows the span to some of its elements, which are in bounds unless this fails.
static smelt_status narrow(smelt_span* span, uint64_t first, uint64_t count, size_t element_size) {
  uint64_t offset = saturated_product(first, element_size);
  uint64_t size = saturated_product(count, element_size);
  if (offset > span->size || size > span->size - offset) {
    return smelt_fail(SMELT_TRAP_MEMORY_BOUNDS,
                      "out of bounds memory access: past the end of a span of %" PRIu64 " bytes",
                      span->size);
  }
  smelt_status status = smelt_span_check((smelt_span){span->guest, span->address, offset + size});
  span->address += offset;
  span->size = size;
  return status;
}

smelt_status smelt_span_read(smelt_span span, uint64_t first, uint64_t count, size_t element_size,
                             void* elements) {
  smelt_status status = narrow(&span, first, count, element_size);
  if (status == SMELT_OK) {
    smelt_memory_read(span.guest.life->memory, span.address, elements, (size_t)span.size);
    smelt_reorder(elements, (size_t)count, element_size);
  }
  return status;
}

smelt_status smelt_span_write(smelt_span span, uint64_t first, uint64_t count, size_t element_size,
                              const void* elements) {
  smelt_status status = narrow(&span, first, count, element_size);
  if (status == SMELT_OK) {
    smelt_memory_write(span.guest.life->memory, span.address, elements, (size_t)span.size);
    smelt_reorder(span.guest.life->memory->base + span.address, (size_t)count, element_size);
  }
  return status;
}

smelt_status smelt_span_of_string(smelt_guest guest, uint64_t address, smelt_span* span) {
  *span = (smelt_span){guest, address, 0};
  smelt_status status = smelt_span_check((smelt_span){guest, address, 1});
  if (status != SMELT_OK) return status;
  size_t length = 0;
  if (!smelt_memory_string(guest.life->memory, address, &length)) {
    return smelt_fail_with(SMELT_TRAP_MEMORY_BOUNDS,
                           "out of bounds memory access: the memory ends before the string does");
  }
  span->size = length;
  return SMELT_OK;
}

smelt_status smelt_string_read(smelt_guest guest, uint64_t address, char** text) {
  *text = NULL;
  smelt_span span;
  smelt_status status = smelt_span_of_string(guest, address, &span);
  if (status != SMELT_OK) return status;
  *text = calloc((size_t)span.size + 1, 1);
  if (!*text) return smelt_fail_with(SMELT_ERROR_RESOURCES, "cannot allocate a string");
  return smelt_span_read(span, 0, span.size, 1, *text);
}

// ---- Buffers ----

static const smelt_export* find_typed(const smelt_module* module, const char* name,
                                      const char* signature) {
  const smelt_export* found = smelt_find_export(module, name, strlen(name));
  bool suits = found && found->item.kind == SMELT_FUNC && strcmp(found->item.type, signature) == 0;
  return suits ? found : NULL;
}

static smelt_status find_heap(smelt_life* life) {
  if (life->allocate && life->release) return SMELT_OK;
  if (life->memory) {
    const smelt_module* module = life->instance->module;
    life->allocate = find_typed(module, "malloc", life->memory->type.is64 ? "I:I" : "i:i");
    life->release = find_typed(module, "free", life->memory->type.is64 ? "I:" : "i:");
  }
  if (life->allocate && life->release) return SMELT_OK;
  return smelt_fail_with(SMELT_ERROR_LINK,
                         "a buffer needs the module to export malloc and free; --rename-export "
                         "can give others those names");
}

// Calls `malloc` or `free`, whose one value is as wide as a pointer.
static smelt_status call_heap(const smelt_life* life, const smelt_export* which, uint64_t* number) {
  bool is64 = life->memory->type.is64;
  smelt_value value =
      is64 ? (smelt_value){.i64 = *number} : (smelt_value){.i32 = (uint32_t)*number};
  smelt_status status = smelt_invoke(life->instance, which, &value);
  *number = is64 ? value.i64 : value.i32;
  return status;
}

smelt_status smelt_buffer_create(smelt_guest guest, const void* elements, uint64_t count,
                                 size_t element_size, smelt_buffer* buffer) {
  *buffer = (smelt_buffer){0};
  smelt_life* life = smelt_life_of(guest);
  smelt_status status = life ? find_heap(life) : SMELT_TRAP_NULL_REFERENCE;
  if (status != SMELT_OK) return status;

  smelt_span span = smelt_span_of(guest, 0, count, element_size);
  if (life->memory->type.is64 || span.size <= UINT32_MAX) {
    span.address = span.size > 0 ? span.size : 1;  // malloc(0) may give null
    status = call_heap(life, life->allocate, &span.address);
    if (status != SMELT_OK) return status;
  }
  if (span.address == 0) {
    return smelt_fail(SMELT_ERROR_RESOURCES, "the guest cannot allocate %" PRIu64 " bytes",
                      span.size);
  }
  status = smelt_span_check(span);
  if (status != SMELT_OK) return status;
  *buffer = smelt_buffer_adopt(span);
  if (elements) return smelt_span_write(span, 0, count, element_size, elements);
  memset(life->memory->base + span.address, 0, (size_t)span.size);
  return SMELT_OK;
}

smelt_status smelt_buffer_of_string(smelt_guest guest, const char* text, smelt_buffer* buffer) {
  return smelt_buffer_create(guest, text, strlen(text) + 1, 1, buffer);
}

smelt_buffer smelt_buffer_adopt(smelt_span span) {
  return (smelt_buffer){span, smelt_guest_instance(span.guest) ? span.guest.life->resets : 0};
}

smelt_status smelt_buffer_free(smelt_buffer* buffer) {
  smelt_buffer old = *buffer;
  *buffer = (smelt_buffer){0};
  smelt_life* life = old.span.guest.life;
  if (old.span.address == 0 || !smelt_guest_instance(old.span.guest) ||
      life->resets != old.resets) {
    return SMELT_OK;
  }
  smelt_status status = find_heap(life);
  return status == SMELT_OK ? call_heap(life, life->release, &old.span.address) : status;
}
