// Starting an instance, and running a library's `_initialize` exactly once.
//
// A toolchain puts a library's constructors in that export, and a second call of it traps or runs
// them again. smelt_instance_start calls it, but so may the host. The export is therefore a
// function of the runtime's, which calls the module's the first time and does nothing after that.
// The module's own calls, its tables and its other exports still lead straight to its function.
//
// Instances of one module that import the same shared memory are the threads of one program. The
// constructors' work is in that memory, so only the first of them to start runs `_initialize`.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

// ---- The export ----

const smelt_export* smelt_find_initialize(const smelt_module* module) {
  static const char name[] = "_initialize";
  const smelt_export* found = smelt_find_export(module, name, sizeof name - 1);
  return found && found->item.kind == SMELT_FUNC && strcmp(found->item.type, ":") == 0 ? found
                                                                                       : NULL;
}

void smelt_initialize_once(void* context) {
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

void smelt_instance_skip_initialize(smelt_instance* instance) { instance->initialize = NULL; }

// ---- Shared memories ----

// One of the modules that have been started on a memory.
typedef struct smelt_tenant {
  struct smelt_tenant* next;
  const smelt_module* module;
  bool initialized;
} smelt_tenant;

static pthread_mutex_t tenants_lock = PTHREAD_MUTEX_INITIALIZER;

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

// Adds the module if it is new. Null if there is no memory for that.
static smelt_tenant* tenant_of(smelt_memory* memory, const smelt_module* module) {
  pthread_mutex_lock(&tenants_lock);
  smelt_tenant* tenant = memory->tenants;
  while (tenant && tenant->module != module) tenant = tenant->next;
  if (!tenant) {
    tenant = malloc(sizeof *tenant);
    if (tenant) {
      *tenant = (smelt_tenant){.next = memory->tenants, .module = module};
      memory->tenants = tenant;
    }
  }
  pthread_mutex_unlock(&tenants_lock);
  return tenant;
}

void smelt_forget_tenants(smelt_memory* memory) {
  while (memory->tenants) {
    smelt_tenant* tenant = memory->tenants;
    memory->tenants = tenant->next;
    free(tenant);
  }
}

// ---- Starting ----

static smelt_status start_and_initialize(smelt_instance* instance) {
  smelt_status status = smelt_run_start(instance);
  if (status != SMELT_OK) return status;
  smelt_value none;
  return smelt_invoke(instance, instance->initialize, &none);
}

// The first instance is chosen before any guest code runs, since that code may spawn the second.
// The second does not wait for the first, which may be waiting for it.
static smelt_status start_on(smelt_memory* memory, smelt_instance* instance) {
  smelt_tenant* tenant = tenant_of(memory, instance->module);
  if (!tenant) return smelt_fail(SMELT_ERROR_RESOURCES, "cannot allocate an instance");
  if (__atomic_exchange_n(&tenant->initialized, true, __ATOMIC_ACQ_REL)) {
    return smelt_run_start(instance);
  }
  smelt_status status = start_and_initialize(instance);
  if (status != SMELT_OK) __atomic_store_n(&tenant->initialized, false, __ATOMIC_RELEASE);
  return status;
}

smelt_status smelt_instance_start(smelt_instance* instance) {
  if (!instance->initialize) return smelt_run_start(instance);
  if (instance->initialize == instance->module->start_export) instance->initialized = true;
  smelt_memory* shared = imported_shared_memory(instance);
  instance->start_status = shared ? start_on(shared, instance) : start_and_initialize(instance);
  return instance->start_status;
}
