// Snapshots. One holds a record for each of the module's items.
#include <smelt/snapshot.h>

#include "image.h"
#include "internal.h"

typedef struct {
  smelt_value value;   // of a global
  uint64_t size;       // of a memory or table
  smelt_image* image;  // of a memory
  void** elements;     // of a table
} saved_item;

struct smelt_snapshot {
  const smelt_module* module;
  uintptr_t origin;  // where the instance was, which its own function references point into
  bool initialized;
  smelt_status start_status;
  bool* dropped;
  saved_item items[];
};

static const char* type_of_values(const smelt_item* item) {
  return item->kind == SMELT_TABLE ? item->table->element : item->type;
}

// An imported constant is the importer's own copy, and a new instance may be given another.
static bool is_saved_global(const smelt_item* item) {
  return item->kind == SMELT_GLOBAL && (!item->imported || item->is_mutable);
}

// This sees the calls that the host made on the current stack. Restoring under any other is still
// safe for the host: see smelt_memory_restore.
static smelt_status check_idle(const smelt_instance* instance) {
  for (const smelt_entry* entry = smelt_thread.entry; entry; entry = entry->outer) {
    if (entry->instance == instance) {
      return smelt_fail_with(SMELT_ERROR_LINK, "the instance is in a call, so it has no snapshots");
    }
  }
  return SMELT_OK;
}

// ---- Saving ----

static const char no_room[] = "cannot allocate a snapshot";

// An exception holds the addresses of its instance's tags. An object would have to be kept alive.
static const char* check_references(const smelt_instance* instance, const smelt_item* item,
                                    void* const* values, uint64_t count) {
  const char* type = type_of_values(item);
  const smelt_collector* collector = type[type[0] == '!'] == 'x' ? smelt_collector_if_any() : NULL;
  for (uint64_t i = 0; i < count && smelt_is_exception_type(type); ++i) {
    if (values[i]) return "an instance that holds an exception cannot have a snapshot";
  }
  for (uint64_t i = 0; i < count && collector; ++i) {
    if (collector->has_object(instance, values[i]))
      return "an instance that holds a collected object cannot have a snapshot";
  }
  return NULL;
}

// Returns null, or the reason for failing.
static const char* save_item(smelt_instance* instance, const smelt_item* item, saved_item* saved) {
  if (item->kind == SMELT_MEMORY) {
    const smelt_memory* memory = smelt_object_of(instance, item);
    if (memory->type.shared) return "an instance with a shared memory cannot have a snapshot";
    saved->size = memory->size;
    saved->image = smelt_image_create(memory->base, (size_t)memory->size);
    return saved->image ? NULL : no_room;
  }
  if (item->kind == SMELT_TABLE) {
    const smelt_table* table = smelt_object_of(instance, item);
    saved->size = table->size;
    saved->elements = (void**)malloc((size_t)(table->size + 1) * sizeof(void*));
    if (!saved->elements) return no_room;
    memcpy((void*)saved->elements, (void*)table->elements, (size_t)table->size * sizeof(void*));
    return check_references(instance, item, table->elements, table->size);
  }
  if (!is_saved_global(item)) return NULL;
  memcpy(&saved->value, smelt_object_of(instance, item), smelt_size_of_value(item->type));
  return check_references(instance, item, &saved->value.ref, 1);
}

smelt_status smelt_snapshot_create(smelt_guest guest, smelt_snapshot** snapshot) {
  *snapshot = NULL;
  const smelt_life* life = smelt_life_of(guest);
  smelt_status status = life ? check_idle(life->instance) : SMELT_TRAP_NULL_REFERENCE;
  if (status != SMELT_OK) return status;
  smelt_instance* instance = life->instance;
  const smelt_module* module = instance->module;
  if (module->version == 0) {
    return smelt_fail_with(SMELT_ERROR_LINK, "translate this module again to take snapshots of it");
  }

  if (smelt_uses_gc(module)) {
    return smelt_fail_with(SMELT_ERROR_LINK, "a module with garbage collection has no snapshots");
  }

  size_t size = sizeof(smelt_snapshot) + smelt_item_count(module) * sizeof(saved_item);
  smelt_snapshot* made = smelt_allocate_values(size);
  if (!made) return smelt_fail_with(SMELT_ERROR_RESOURCES, no_room);
  memset(made, 0, size);
  *made = (smelt_snapshot){module, (uintptr_t)instance, instance->initialized,
                           instance->start_status, malloc((size_t)module->dropped_count + 1)};
  const char* problem = made->dropped ? NULL : no_room;
  for (uint32_t i = 0; !problem && i < smelt_item_count(module); ++i) {
    problem = save_item(instance, smelt_item_at(module, i), &made->items[i]);
  }
  if (problem) {
    smelt_snapshot_destroy(made);
    return smelt_fail_with(SMELT_ERROR_RESOURCES, problem);
  }
  memcpy(made->dropped, (char*)instance + module->dropped_offset, module->dropped_count);
  *snapshot = made;
  return SMELT_OK;
}

void smelt_snapshot_destroy(smelt_snapshot* snapshot) {
  if (!snapshot) return;
  for (uint32_t i = 0; i < smelt_item_count(snapshot->module); ++i) {
    smelt_image_destroy(snapshot->items[i].image);
    free((void*)snapshot->items[i].elements);
  }
  free(snapshot->dropped);
  free(snapshot);
}

// ---- Restoring ----

static bool holds_functions(const smelt_item* item) {
  const char* type = type_of_values(item);
  type += type[0] == '!';
  return type[0] == 'r' || type[0] == '(';
}

static void* relocated(const smelt_snapshot* snapshot, smelt_instance* instance, void* function) {
  uintptr_t offset = (uintptr_t)function - snapshot->origin;
  return offset < snapshot->module->instance_size ? (char*)instance + offset : function;
}

static smelt_status restore_item(const smelt_snapshot* snapshot, smelt_instance* instance,
                                 const smelt_item* item, const saved_item* saved) {
  if (item->kind == SMELT_MEMORY) {
    return smelt_memory_restore(smelt_object_of(instance, item), saved->image, saved->size);
  }
  if (item->kind == SMELT_TABLE) {
    smelt_table* table = smelt_object_of(instance, item);
    if (!smelt_table_clear(table, saved->size)) {
      return smelt_fail_with(SMELT_ERROR_RESOURCES, "the snapshot's table exceeds the limits");
    }
    bool relocates = holds_functions(item);
    for (uint64_t i = 0; i < saved->size; ++i) {
      void* element = saved->elements[i];
      table->elements[i] = relocates ? relocated(snapshot, instance, element) : element;
    }
  } else if (is_saved_global(item)) {
    void* global = smelt_object_of(instance, item);
    smelt_value value = saved->value;
    if (smelt_is_exception_type(item->type)) smelt_exception_assign((void**)global, NULL);
    if (holds_functions(item)) value.ref = relocated(snapshot, instance, value.ref);
    memcpy(global, &value, smelt_size_of_value(item->type));
  }
  return SMELT_OK;
}

smelt_status smelt_snapshot_restore(const smelt_snapshot* snapshot, smelt_guest guest) {
  smelt_life* life = smelt_life_of(guest);
  smelt_status status = life ? check_idle(life->instance) : SMELT_TRAP_NULL_REFERENCE;
  if (status != SMELT_OK) return status;
  smelt_instance* instance = life->instance;
  const smelt_module* module = instance->module;
  if (!snapshot || snapshot->module != module) {
    return smelt_fail_with(SMELT_ERROR_LINK, "this is no snapshot of the instance's module");
  }
  ++life->resets;
  instance->initialized = snapshot->initialized;
  instance->start_status = snapshot->start_status;
  memcpy((char*)instance + module->dropped_offset, snapshot->dropped, module->dropped_count);
  for (uint32_t i = 0; status == SMELT_OK && i < smelt_item_count(module); ++i) {
    status = restore_item(snapshot, instance, smelt_item_at(module, i), &snapshot->items[i]);
  }
  return status;
}
