// References to an instance that may outlive it.
#include <smelt/threading.h>

#include "internal.h"

static smelt_lock lives_lock = SMELT_UNLOCKED;
static smelt_life* unused_lives;

static smelt_life* begin_life(smelt_instance* instance) {
  smelt_lock_take(&lives_lock);
  smelt_life* life = unused_lives;
  if (life) unused_lives = life->next_unused;
  smelt_lock_leave(&lives_lock);
  if (!life) life = calloc(1, sizeof *life);
  if (!life) return NULL;
  life->instance = instance;
  life->memory = NULL;
  life->allocate = life->release = NULL;
  for (uint32_t i = 0; !life->memory && i < smelt_item_count(instance->module); ++i) {
    const smelt_item* item = smelt_item_at(instance->module, i);
    if (item->kind == SMELT_MEMORY) life->memory = smelt_object_of(instance, item);
  }
  return life;
}

void smelt_end_life(smelt_life* life) {
  __atomic_add_fetch(&life->generation, 1, __ATOMIC_RELAXED);
  smelt_lock_take(&lives_lock);
  life->next_unused = unused_lives;
  unused_lives = life;
  smelt_lock_leave(&lives_lock);
}

smelt_guest smelt_guest_of(smelt_instance* instance) {
  if (instance && !instance->life) instance->life = begin_life(instance);
  if (!instance || !instance->life) return (smelt_guest){0};
  return (smelt_guest){instance->life, instance->life->generation};
}

smelt_instance* smelt_guest_instance(smelt_guest guest) {
  bool is_alive =
      guest.life && __atomic_load_n(&guest.life->generation, __ATOMIC_RELAXED) == guest.generation;
  return is_alive ? guest.life->instance : NULL;
}

smelt_life* smelt_life_of(smelt_guest guest) {
  if (smelt_guest_instance(guest)) return guest.life;
  smelt_fail_with(SMELT_TRAP_NULL_REFERENCE, "there is no instance, or it has been destroyed");
  return NULL;
}
