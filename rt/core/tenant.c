// A shared memory's record of the modules that have been started on it.
#include <smelt/threading.h>

#include "internal.h"

static smelt_lock tenants_lock = SMELT_UNLOCKED;

smelt_tenant* smelt_tenant_of(smelt_memory* memory, const smelt_module* module) {
  smelt_lock_take(&tenants_lock);
  smelt_tenant* tenant = memory->tenants;
  while (tenant && tenant->module != module) tenant = tenant->next;
  if (!tenant) {
    tenant = malloc(sizeof *tenant);
    if (tenant) {
      *tenant = (smelt_tenant){.next = memory->tenants, .module = module};
      memory->tenants = tenant;
    }
  }
  smelt_lock_leave(&tenants_lock);
  return tenant;
}

void smelt_forget_tenants(smelt_memory* memory) {
  while (memory->tenants) {
    smelt_tenant* tenant = memory->tenants;
    memory->tenants = tenant->next;
    free(tenant);
  }
}
