// A shared memory's record of the modules that have been started on it.
#include <pthread.h>
#include <stdlib.h>

#include "internal.h"

static pthread_mutex_t tenants_lock = PTHREAD_MUTEX_INITIALIZER;

smelt_tenant* smelt_tenant_of(smelt_memory* memory, const smelt_module* module) {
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
