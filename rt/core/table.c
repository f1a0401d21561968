// Tables: arrays of references.

#include "internal.h"

enum { LARGEST_TABLE = 100 * 1000 * 1000 };

static void put(smelt_table* table, uint64_t index, void* value) {
  if (smelt_is_exception_type(table->type.element)) {
    smelt_exception_assign(&table->elements[index], value);
  } else {
    table->elements[index] = value;
  }
}

static void require_range(uint64_t index, uint64_t count, uint64_t size) {
  if (index > size || count > size - index) smelt_trap(SMELT_TRAP_TABLE_BOUNDS);
}

smelt_status smelt_table_init(smelt_table* table, const smelt_table_type* type,
                              const smelt_limits* limits) {
  uint64_t limit = LARGEST_TABLE;
  if (limits && limits->table_elements && limits->table_elements < limit) {
    limit = limits->table_elements;
  }
  *table = (smelt_table){.type = *type};
  if (type->minimum > limit) {
    return smelt_fail(SMELT_ERROR_RESOURCES,
                      "a table of %" PRIu64 " elements exceeds the limit of %" PRIu64,
                      type->minimum, limit);
  }
  table->elements = (void**)calloc((size_t)type->minimum + 1, sizeof(void*));
  if (!table->elements) {
    return smelt_fail(SMELT_ERROR_RESOURCES, "cannot allocate a table of %" PRIu64 " elements",
                      type->minimum);
  }
  table->size = type->minimum;
  table->size_limit = type->has_maximum && type->maximum < limit ? type->maximum : limit;
  return SMELT_OK;
}

void smelt_table_release(smelt_table* table) {
  if (table->elements && smelt_is_exception_type(table->type.element)) {
    smelt_table_fill(table, 0, NULL, table->size);
  }
  smelt_budget_leave(table->budget, table->size * sizeof(void*));
  free((void*)table->elements);
  *table = (smelt_table){0};
}

uint64_t smelt_table_grow(smelt_table* table, void* fill, uint64_t count) {
  uint64_t size = table->size;
  if (count > table->size_limit - size ||
      !smelt_budget_take(table->budget, count * sizeof(void*))) {
    return UINT64_MAX;
  }
  void** elements =
      (void**)realloc((void*)table->elements, (size_t)(size + count + 1) * sizeof(void*));
  if (!elements) {
    smelt_budget_give(table->budget, count * sizeof(void*));
    return UINT64_MAX;
  }
  memset((void*)(elements + size), 0, (size_t)count * sizeof(void*));
  table->elements = elements;
  table->size = size + count;
  smelt_table_fill(table, size, fill, count);
  return size;
}

bool smelt_table_clear(smelt_table* table, uint64_t size) {
  if (size > table->size && smelt_table_grow(table, NULL, size - table->size) == UINT64_MAX) {
    return false;
  }
  smelt_table_fill(table, 0, NULL, table->size);
  smelt_budget_give(table->budget, (table->size - size) * sizeof(void*));
  table->size = size;
  return true;
}

void smelt_table_fill(smelt_table* table, uint64_t index, void* value, uint64_t count) {
  require_range(index, count, table->size);
  for (uint64_t i = 0; i < count; ++i) put(table, index + i, value);
}

void smelt_table_copy(smelt_table* to, uint64_t to_index, const smelt_table* from,
                      uint64_t from_index, uint64_t count) {
  require_range(to_index, count, to->size);
  require_range(from_index, count, from->size);
  for (uint64_t done = 0; done < count; ++done) {
    uint64_t i = to_index <= from_index ? done : count - 1 - done;
    put(to, to_index + i, from->elements[from_index + i]);
  }
}

void smelt_table_load(smelt_table* table, uint64_t index, void* instance, const int32_t* items,
                      uint32_t item_count, bool dropped, uint32_t from, uint32_t count) {
  require_range(index, count, table->size);
  require_range(from, count, dropped ? 0 : item_count);
  for (uint32_t i = 0; i < count; ++i)
    put(table, index + i, smelt_element_item(instance, items[from + i]));
}
