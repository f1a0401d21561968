// Tables: the wasm_rt_ views of smelt_table. smelt_w2c_table says how the elements are shared.
#include "layer.h"

static void show_table(void* view, const smelt_w2c_table* link) {
  uint32_t size = (uint32_t)link->native->size;
  if (link->data) {
    ((wasm_rt_funcref_table_t*)view)->data = link->data;
    ((wasm_rt_funcref_table_t*)view)->size = size;
  } else {
    ((wasm_rt_externref_table_t*)view)->data = link->native->elements;
    ((wasm_rt_externref_table_t*)view)->size = size;
  }
}

// The table holds only nulls so far.
static void open_table(void* view, smelt_w2c_table* link, uint32_t max_size) {
  smelt_table* table = link->native;
  table->owner = link;
  smelt_w2c_handle handle = smelt_w2c_seal(link);
  if (table->type.element[0] == 'r') {
    link->data = smelt_w2c_allocate((size_t)table->size + 1, sizeof *link->data);
    link->seen = smelt_w2c_allocate((size_t)table->size + 1, sizeof *link->seen);
    *(wasm_rt_funcref_table_t*)view = (wasm_rt_funcref_table_t){NULL, max_size, 0, handle};
  } else {
    *(wasm_rt_externref_table_t*)view = (wasm_rt_externref_table_t){NULL, max_size, 0, handle};
  }
  show_table(view, link);
}

static void allocate_table(void* view, const char* element, uint32_t size, uint32_t max_size) {
  smelt_w2c_table* link = smelt_w2c_allocate(1, sizeof *link);
  link->native = &link->storage;
  smelt_table_type type = {.element = element, .minimum = size};
  if (smelt_table_init(link->native, &type, NULL) != SMELT_OK) {
    smelt_w2c_die("%s", smelt_last_message());
  }
  open_table(view, link, max_size);
}

static void close_table(smelt_w2c_handle* handle) {
  if (!handle->object) return;
  smelt_w2c_table* link = smelt_w2c_unseal(*handle, "the table to free");
  smelt_table_release(link->native);
  free(link->data);
  free(link->seen);
  free(link);
  *handle = (smelt_w2c_handle){0};
}

static bool make_table_room(wasm_rt_funcref_t** elements, uint64_t size) {
  if (size >= SIZE_MAX / sizeof **elements) return false;
  wasm_rt_funcref_t* grown = realloc(*elements, ((size_t)size + 1) * sizeof **elements);
  if (grown) *elements = grown;
  return grown;
}

// Leaves the host's copy of the new elements for the caller to fill in.
static uint64_t grow_table(void* view, smelt_w2c_table* link, void* fill, uint64_t count) {
  smelt_table* table = link->native;
  uint64_t most = link->data ? ((wasm_rt_funcref_table_t*)view)->max_size
                             : ((wasm_rt_externref_table_t*)view)->max_size;
  if (most > table->size_limit) most = table->size_limit;
  if (table->size > most || count > most - table->size) return UINT64_MAX;
  bool has_room = !link->data || (make_table_room(&link->data, table->size + count) &&
                                  make_table_room(&link->seen, table->size + count));
  uint64_t old = has_room ? smelt_table_grow(table, fill, count) : UINT64_MAX;
  show_table(view, link);
  return old;
}

static void show_element(const smelt_w2c_table* link, uint64_t index, uint64_t count,
                         wasm_rt_funcref_t element) {
  for (uint64_t i = index; i < index + count; ++i) link->data[i] = link->seen[i] = element;
}

// ---- For hosts ----

void wasm_rt_allocate_funcref_table(wasm_rt_funcref_table_t* table, uint32_t size,
                                    uint32_t max_size) {
  allocate_table(table, "r", size, max_size);
}

void wasm_rt_allocate_externref_table(wasm_rt_externref_table_t* table, uint32_t size,
                                      uint32_t max_size) {
  allocate_table(table, "x", size, max_size);
}

uint32_t wasm_rt_grow_funcref_table(wasm_rt_funcref_table_t* table, uint32_t count,
                                    wasm_rt_funcref_t fill) {
  smelt_w2c_table* link = smelt_w2c_unseal(table->smelt, "the table to grow");
  uint64_t old = grow_table(table, link, smelt_w2c_func(fill), count);
  if (old != UINT64_MAX) show_element(link, old, count, fill);
  return (uint32_t)old;
}

uint32_t wasm_rt_grow_externref_table(wasm_rt_externref_table_t* table, uint32_t count,
                                      wasm_rt_externref_t fill) {
  smelt_w2c_table* link = smelt_w2c_unseal(table->smelt, "the table to grow");
  return (uint32_t)grow_table(table, link, fill, count);
}

void wasm_rt_free_funcref_table(wasm_rt_funcref_table_t* table) { close_table(&table->smelt); }

void wasm_rt_free_externref_table(wasm_rt_externref_table_t* table) { close_table(&table->smelt); }

// ---- For generated code ----

void smelt_w2c_export_table(void* view, smelt_table* table, uint32_t max_size) {
  smelt_w2c_table* link = smelt_w2c_allocate(1, sizeof *link);
  link->native = table;
  link->view = view;
  open_table(view, link, max_size);
}

smelt_table* smelt_w2c_import_table(void* view, bool of_functions, bool is64, const char* what) {
  if (!view) smelt_w2c_die("%s is null", what);
  const wasm_rt_funcref_table_t* functions = view;
  const wasm_rt_externref_table_t* externs = view;
  smelt_w2c_table* link = smelt_w2c_unseal(of_functions ? functions->smelt : externs->smelt, what);
  if (of_functions ? functions->data != link->data : externs->data != link->native->elements) {
    smelt_w2c_die("the host has changed the `data` of %s", what);
  }
  link->view = view;
  link->native->type.is64 = is64;  // stock's tables do not say, and the layout is the same
  return link->native;
}

void smelt_w2c_take_element(const smelt_w2c_table* link, uint64_t index) {
  link->native->elements[index] = smelt_w2c_func(link->data[index]);
  link->seen[index] = link->data[index];
}

// Null unless the host has its own copy of the elements.
static const smelt_w2c_table* mirror_of(const smelt_table* table) {
  const smelt_w2c_table* link = table->owner;
  return link && link->data ? link : NULL;
}

static void show_elements(const smelt_w2c_types* types, const smelt_table* table, uint64_t index,
                          uint64_t count) {
  const smelt_w2c_table* link = mirror_of(table);
  for (uint64_t i = index; link && i < index + count; ++i) {
    show_element(link, i, 1, smelt_w2c_funcref(types, table->elements[i]));
  }
}

uint64_t smelt_w2c_table_grow(const smelt_w2c_types* types, smelt_table* table, void* fill,
                              uint64_t count) {
  smelt_w2c_table* link = table->owner;
  if (!link) return smelt_table_grow(table, fill, count);
  uint64_t old = grow_table(link->view, link, fill, count);
  if (old != UINT64_MAX && link->data)
    show_element(link, old, count, smelt_w2c_funcref(types, fill));
  return old;
}

void smelt_w2c_table_fill(const smelt_w2c_types* types, smelt_table* table, uint64_t index,
                          void* value, uint64_t count) {
  smelt_table_fill(table, index, value, count);
  const smelt_w2c_table* link = mirror_of(table);
  if (link) show_element(link, index, count, smelt_w2c_funcref(types, value));
}

void smelt_w2c_table_copy(const smelt_w2c_types* types, smelt_table* to, uint64_t to_index,
                          const smelt_table* from, uint64_t from_index, uint64_t count) {
  const smelt_w2c_table* source = mirror_of(from);
  const smelt_w2c_table* target = mirror_of(to);
  for (uint64_t i = from_index; source && i < from->size && i - from_index < count; ++i) {
    smelt_w2c_check_element(from, i);
  }
  smelt_table_copy(to, to_index, from, from_index, count);
  if (source && target) {
    size_t bytes = (size_t)count * sizeof *target->data;
    memmove(target->data + to_index, source->data + from_index, bytes);
    memcpy(target->seen + to_index, target->data + to_index, bytes);
  } else {
    show_elements(types, to, to_index, count);
  }
}

void smelt_w2c_table_load(const smelt_w2c_types* types, smelt_table* table, uint64_t index,
                          void* instance, const int32_t* items, uint32_t item_count, bool dropped,
                          uint32_t from, uint32_t count) {
  smelt_table_load(table, index, instance, items, item_count, dropped, from, count);
  show_elements(types, table, index, count);
}
