// Finding exports, and handing them out so that a library's `_initialize` runs exactly once.
//
// A toolchain puts a library's constructors in that export, and a second call of it traps or runs
// them again. smelt_instance_start calls it, but so may the host. The export is therefore a
// function of the runtime's, which calls the module's the first time and does nothing after that.
// The module's own calls, its tables and its other exports still lead straight to its function.

#include "internal.h"

const smelt_export* smelt_find_export(const smelt_module* module, const char* name, size_t length) {
  for (uint32_t i = 0; i < module->export_count; ++i) {
    const smelt_name* candidate = &module->exports[i].name;
    if (candidate->length == length && memcmp(candidate->bytes, name, length) == 0) {
      return &module->exports[i];
    }
  }
  return NULL;
}

const smelt_export* smelt_find_initialize(const smelt_module* module) {
  static const char name[] = "_initialize";
  const smelt_export* found = smelt_find_export(module, name, sizeof name - 1);
  return found && found->item.kind == SMELT_FUNC && strcmp(found->item.type, ":") == 0 ? found
                                                                                       : NULL;
}

// The code that hosts and importers get for that export. Its context is the instance.
static void initialize_once(void* context) {
  smelt_instance* instance = context;
  if (__atomic_load_n(&instance->interrupted, __ATOMIC_RELAXED)) smelt_trap(SMELT_TRAP_INTERRUPTED);
  if (instance->start_status != SMELT_OK) {
    smelt_raise(instance->start_status, "called _initialize of an instance that failed to start");
  }
  if (instance->initialized) return;
  instance->initialized = true;
  const smelt_func* func = (smelt_func*)((char*)instance + instance->initialize->item.offset);
  ((void (*)(void*))func->code)(func->context);
}

// `which` may be a copy of the module's record, and another export may have the same function.
static smelt_func exported_function(smelt_instance* instance, const smelt_export* which) {
  if (instance->initialize && instance->initialize->name.bytes == which->name.bytes) {
    return (smelt_func){which->item.type, (smelt_code)initialize_once, instance, NULL};
  }
  return *(smelt_func*)smelt_slot_of(instance, &which->item);
}

smelt_extern smelt_instance_export(smelt_instance* instance, const smelt_export* which) {
  const smelt_item* item = &which->item;
  smelt_extern result = {.kind = item->kind};
  switch (item->kind) {
    case SMELT_FUNC: result.as.func = exported_function(instance, which); break;
    case SMELT_TABLE: result.as.table = smelt_object_of(instance, item); break;
    case SMELT_MEMORY: result.as.memory = smelt_object_of(instance, item); break;
    case SMELT_TAG: result.as.tag = smelt_object_of(instance, item); break;
    default:
      result.as.global =
          (smelt_global){smelt_object_of(instance, item), item->type, item->is_mutable};
  }
  return result;
}
