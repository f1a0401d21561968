// One cap for several memories and tables. Each holds a reference to it, since an imported one
// outlives the instance.

#include "internal.h"

struct smelt_budget {
  _Alignas(8) uint64_t limit;
  _Alignas(8) uint64_t used;
  size_t references;
};

bool smelt_budget_take(struct smelt_budget* budget, uint64_t bytes) {
  if (!budget) return true;
  uint64_t limit = __atomic_load_n(&budget->limit, __ATOMIC_RELAXED);
  uint64_t used = __atomic_load_n(&budget->used, __ATOMIC_RELAXED);
  do {
    if (used > limit || bytes > limit - used) return false;
  } while (!__atomic_compare_exchange_n(&budget->used, &used, used + bytes, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
  return true;
}

void smelt_budget_give(struct smelt_budget* budget, uint64_t bytes) {
  if (budget) __atomic_sub_fetch(&budget->used, bytes, __ATOMIC_RELAXED);
}

void smelt_budget_leave(struct smelt_budget* budget, uint64_t bytes) {
  smelt_budget_give(budget, bytes);
  if (budget && __atomic_sub_fetch(&budget->references, 1, __ATOMIC_ACQ_REL) == 0) free(budget);
}

typedef smelt_budgeted member;

// The heap comes after the items.
static uint32_t member_count(const smelt_instance* instance) {
  return smelt_item_count(instance->module) + smelt_uses_gc(instance->module);
}

static member member_at(smelt_instance* instance, uint32_t index) {
  if (index == smelt_item_count(instance->module))
    return smelt_collector_if_any()->heap_of(instance);
  const smelt_item* item = smelt_item_at(instance->module, index);
  if (item->kind == SMELT_MEMORY) {
    smelt_memory* memory = smelt_object_of(instance, item);
    return (member){&memory->budget, smelt_memory_size(memory)};
  }
  if (item->kind != SMELT_TABLE) return (member){0};
  smelt_table* table = smelt_object_of(instance, item);
  return (member){&table->budget, table->size * sizeof(void*)};
}

static struct smelt_budget* find_budget(smelt_instance* const* instances, size_t count) {
  for (size_t k = 0; k < count; ++k) {
    for (uint32_t i = 0; i < member_count(instances[k]); ++i) {
      struct smelt_budget** budget = member_at(instances[k], i).budget;
      if (!budget || !*budget) continue;
      __atomic_add_fetch(&(*budget)->references, 1, __ATOMIC_RELAXED);
      return *budget;
    }
  }
  struct smelt_budget* budget = malloc(sizeof *budget);
  if (budget) *budget = (struct smelt_budget){.limit = UINT64_MAX, .references = 1};
  return budget;
}

static bool join(struct smelt_budget* budget, smelt_instance* instance) {
  for (uint32_t i = 0; i < member_count(instance); ++i) {
    member next = member_at(instance, i);
    if (!next.budget || *next.budget) continue;
    if (!smelt_budget_take(budget, next.bytes)) return false;
    __atomic_add_fetch(&budget->references, 1, __ATOMIC_RELAXED);
    *next.budget = budget;
  }
  return true;
}

smelt_status smelt_instances_limit(smelt_instance* const* instances, size_t count,
                                   uint64_t total_bytes) {
  struct smelt_budget* budget = find_budget(instances, count);
  if (!budget) return smelt_fail(SMELT_ERROR_RESOURCES, "cannot allocate an instance");
  uint64_t limit = __atomic_load_n(&budget->limit, __ATOMIC_RELAXED);
  if (total_bytes < limit) __atomic_store_n(&budget->limit, limit = total_bytes, __ATOMIC_RELAXED);
  bool fits = smelt_budget_take(budget, 0);
  for (size_t k = 0; fits && k < count; ++k) fits = join(budget, instances[k]);
  smelt_budget_leave(budget, 0);
  if (fits) return SMELT_OK;
  return smelt_fail(SMELT_ERROR_RESOURCES,
                    "the memories and tables together exceed the limit of %" PRIu64 " bytes",
                    limit);
}

smelt_status smelt_instance_limit(smelt_instance* instance, uint64_t total_bytes) {
  return smelt_instances_limit(&instance, 1, total_bytes);
}
