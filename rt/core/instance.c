// Creating, linking and destroying instances, from a module's description.

#include "internal.h"

static bool owns_exception(const smelt_item* item) {
  return item->kind == SMELT_GLOBAL && smelt_is_exception_type(item->type) &&
         !(item->imported && item->is_mutable);
}

// ---- Filling the slots ----

static void store_import(smelt_instance* instance, const smelt_item* item,
                         const smelt_extern* given) {
  void* slot = smelt_slot_of(instance, item);
  switch (item->kind) {
    case SMELT_FUNC:
      *(smelt_func*)slot = given->as.func;
      ((smelt_func*)slot)->signature = item->type;  // the module's own string compares faster
      break;
    case SMELT_TABLE: *(void**)slot = given->as.table; break;
    case SMELT_MEMORY: *(void**)slot = given->as.memory; break;
    case SMELT_TAG: *(void**)slot = given->as.tag; break;
    default:
      if (item->is_mutable) {
        *(void**)slot = given->as.global.value;
      } else if (owns_exception(item)) {
        smelt_exception_assign((void**)slot, *(void**)given->as.global.value);
      } else {
        memcpy(slot, given->as.global.value, smelt_size_of_value(item->type));
      }
  }
}

static smelt_status define(smelt_instance* instance, const smelt_item* item,
                           const smelt_limits* limits) {
  void* slot = smelt_slot_of(instance, item);
  if (item->kind == SMELT_MEMORY) return smelt_memory_init(slot, item->memory, limits);
  if (item->kind == SMELT_TABLE) return smelt_table_init(slot, item->table, limits);
  if (item->kind == SMELT_TAG) ((smelt_tag*)slot)->signature = item->type;
  return SMELT_OK;
}

static void release(smelt_instance* instance, const smelt_item* item) {
  void* slot = smelt_slot_of(instance, item);
  if (owns_exception(item)) smelt_exception_assign((void**)slot, NULL);
  if (item->imported) return;
  if (item->kind == SMELT_MEMORY) smelt_memory_release(slot);
  if (item->kind == SMELT_TABLE) smelt_table_release(slot);
}

// ---- The public interface ----

smelt_status smelt_instance_create(const smelt_module* module, const smelt_extern* imports,
                                   const smelt_limits* limits, smelt_instance** instance) {
  *instance = NULL;
  smelt_status status = smelt_uses_gc(module) ? module->heap->prepare(module->heap) : SMELT_OK;
  if (status == SMELT_OK) status = smelt_check_imports(module, imports);
  if (status != SMELT_OK) return status;

  size_t size = module->instance_size;
  smelt_instance* created = smelt_allocate_values(size);
  if (!created) return smelt_fail(SMELT_ERROR_RESOURCES, "cannot allocate an instance");
  memset(created, 0, size);
  created->module = module;
  created->initialize = smelt_find_initialize(module);

  for (uint32_t i = 0; imports && i < module->import_count; ++i) {
    store_import(created, &module->imports[i].item, &imports[i]);
  }
  for (uint32_t i = 0; status == SMELT_OK && i < module->definition_count; ++i)
    status = define(created, &module->definitions[i], limits);
  const smelt_collector* collector = smelt_collector_if_any();
  if (collector && status == SMELT_OK) status = collector->adopt(created, imports, limits);
  if (status != SMELT_OK) {
    smelt_instance_destroy(created);
    return status;
  }
  module->bind(created);
  smelt_know_module(module);
  *instance = created;
  return SMELT_OK;
}

smelt_status smelt_instance_link(const smelt_module* module, smelt_extern* imports,
                                 smelt_extern (*resolve)(void*, const smelt_import*),
                                 void* resolver, smelt_provider* provider,
                                 const smelt_limits* limits, smelt_instance** instance) {
  void* state = imports && provider ? provider->open(provider) : NULL;
  if (!imports || (provider && !state)) {
    return smelt_fail(SMELT_ERROR_RESOURCES, "cannot allocate an instance");
  }
  for (uint32_t i = 0; i < module->import_count; ++i) {
    const smelt_import* import = &module->imports[i];
    if (!imports[i].kind && resolve) imports[i] = resolve(resolver, import);
    if (!imports[i].kind && provider) imports[i] = provider->resolve(state, import);
    if (!imports[i].kind) imports[i] = smelt_emscripten_import(import);
    if (!imports[i].kind && module->traps_unknown_imports)
      imports[i] = smelt_trapping_import(import);
  }
  smelt_status status = smelt_instance_create(module, imports, limits, instance);
  if (status != SMELT_OK) {
    free(state);
  } else if (provider) {
    (*instance)->provided = state;
    const smelt_export* initialize = provider->attach(state, module, *instance);
    if (initialize) (*instance)->initialize = initialize;
  }
  return status;
}

// Returns whether the instance leaves objects behind, which may refer to its functions.
static bool release_contents(smelt_instance* instance) {
  const smelt_module* module = instance->module;
  for (uint32_t i = 0; i < smelt_item_count(module); ++i)
    release(instance, smelt_item_at(module, i));
  if (instance->life) smelt_end_life(instance->life);
  const smelt_collector* collector = smelt_collector_if_any();
  bool leaves_objects = collector && collector->dismiss(instance);
  free(instance->callbacks);
  free(instance->provided);
  return leaves_objects;
}

void smelt_instance_destroy(smelt_instance* instance) {
  if (!instance) return;
  release_contents(instance);
  free(instance);
}

// An exception can hold a reference, and an imported function can be given either.
static bool can_pass_functions(const smelt_module* module) {
  for (uint32_t i = 0; i < module->import_count; ++i) {
    const smelt_item* item = &module->imports[i].item;
    if (item->kind == SMELT_MEMORY) continue;
    if (strpbrk(item->kind == SMELT_TABLE ? item->table->element : item->type, "r(e")) return true;
  }
  return false;
}

static void call_abandoned(void) {
  smelt_raise(SMELT_TRAP_NULL_FUNCTION, "called a function of an instance that failed to start");
}

void smelt_instance_abandon(smelt_instance* instance) {
  static void* remains;  // a list through `provided`, so that leak checkers can see them
  const smelt_module* module = instance->module;
  if (!release_contents(instance) && !can_pass_functions(module)) {
    free(instance);
    return;
  }
  smelt_func* funcs = (smelt_func*)((char*)instance + module->funcs_offset);
  for (uint32_t i = 0; i < module->func_count; ++i) {
    funcs[i] = (smelt_func){.signature = funcs[i].signature, .code = call_abandoned};
  }
  instance->provided = __atomic_exchange_n(&remains, instance, __ATOMIC_RELAXED);
}
