// Starting an instance, which runs a library's `_initialize` too.
//
// Instances of one module that import the same shared memory are the threads of one program. The
// constructors' work is in that memory, so only the first of them to start runs `_initialize`.
#include "internal.h"

static smelt_memory* imported_shared_memory(smelt_instance* instance) {
  const smelt_module* module = instance->module;
  for (uint32_t i = 0; i < module->import_count; ++i) {
    const smelt_item* item = &module->imports[i].item;
    if (item->kind == SMELT_MEMORY && item->memory->shared) {
      return *(smelt_memory**)((char*)instance + item->offset);
    }
  }
  return NULL;
}

static smelt_status start_and_initialize(smelt_instance* instance) {
  smelt_status status = smelt_run_start(instance);
  if (status != SMELT_OK) return status;
  smelt_value none;
  return smelt_invoke(instance, instance->initialize, &none);
}

// The first instance is chosen before any guest code runs, since that code may spawn the second.
// The second does not wait for the first, which may be waiting for it.
static smelt_status start_on(smelt_memory* memory, smelt_instance* instance) {
  smelt_tenant* tenant = smelt_tenant_of(memory, instance->module);
  if (!tenant) return smelt_fail(SMELT_ERROR_RESOURCES, "cannot allocate an instance");
  if (__atomic_exchange_n(&tenant->initialized, true, __ATOMIC_ACQ_REL)) {
    return smelt_run_start(instance);
  }
  smelt_status status = start_and_initialize(instance);
  if (status != SMELT_OK) __atomic_store_n(&tenant->initialized, false, __ATOMIC_RELEASE);
  return status;
}

void smelt_instance_skip_initialize(smelt_instance* instance) { instance->initialize = NULL; }

smelt_status smelt_instance_start(smelt_instance* instance) {
  if (!instance->initialize) return smelt_run_start(instance);
  if (instance->initialize == instance->module->start_export) instance->initialized = true;
  smelt_memory* shared = imported_shared_memory(instance);
  instance->start_status = shared ? start_on(shared, instance) : start_and_initialize(instance);
  return instance->start_status;
}
