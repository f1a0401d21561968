// Which instances share a heap.
//
// A reference can travel between two instances through an imported function, table or global, and
// through any instance between them, with GC or without. So in a process that has the collector,
// every instance is a member of a heap, and linking makes two heaps one. A heap has no memory until
// something is allocated in it. A memory carries no references, so the threads of one program each
// have their own heap.
//
// An import does not say whose it is. So each member lists its own address, which is its functions'
// context, and the addresses of its tables and globals that others can have too.
#include <smelt/threading.h>

#include "common.h"

typedef struct listed_member {
  smelt_member member;
  size_t address_count;
  smelt_keyed addresses[];
} listed_member;

static smelt_lock members_lock = SMELT_UNLOCKED;
static smelt_key_table addresses;

static listed_member* member_with(const void* address) {
  const smelt_keyed* entry = smelt_key_table_find(&addresses, (uintptr_t)address, NULL);
  return entry ? entry->owner : NULL;
}

smelt_heap* smelt_heap_with(const smelt_instance* instance) {
  smelt_lock_take(&members_lock);
  const listed_member* listed = member_with(instance);
  smelt_heap* heap = listed ? listed->member.heap : NULL;
  smelt_lock_leave(&members_lock);
  return heap;
}

// ---- Joining ----

static void enrol(smelt_member* member, smelt_heap* heap) {
  SMELT_LINK(&heap->members, member);
  ++heap->member_count;
  member->heap = heap;
  smelt_allocator* allocator = smelt_allocator_of(member->instance);
  if (allocator) allocator->heap = heap;
}

static void move_all(smelt_pointers* to, smelt_pointers* from) {
  for (size_t i = 0; i < from->count; ++i) to->items[to->count++] = from->items[i];
  free((void*)from->items);
}

static bool join(smelt_heap* to, smelt_heap* from) {
  if (to == from) return true;
  if (to->member_count < from->member_count) {
    smelt_heap* larger = from;
    from = to;
    to = larger;
  }
  if (!smelt_make_room(&to->mortals, from->mortals.count) ||
      !smelt_make_room(&to->exceptions, from->exceptions.count) ||
      !smelt_space_merge(&to->space, &from->space)) {
    return false;
  }
  move_all(&to->mortals, &from->mortals);
  move_all(&to->exceptions, &from->exceptions);
  for (smelt_member *member = from->members, *next = NULL; member; member = next) {
    next = member->next;
    enrol(member, to);
  }
  for (smelt_handle *handle = from->handles, *next = NULL; handle; handle = next) {
    next = handle->next;
    SMELT_LINK(&to->handles, handle);
    handle->heap = to;
  }
  to->allowance += from->allowance;
  free(from);
  return true;
}

static smelt_status refuse_joining(void) {
  return smelt_fail_with(SMELT_ERROR_RESOURCES,
                         "the instances cannot share a heap: there is no room for it, "
                         "or each has a total limit of its own");
}

smelt_status smelt_heap_share(smelt_guest first, smelt_guest second) {
  if (!smelt_life_of(first) || !smelt_life_of(second)) return SMELT_TRAP_NULL_REFERENCE;
  smelt_lock_take(&members_lock);
  const listed_member* one = member_with(first.life->instance);
  const listed_member* other = member_with(second.life->instance);
  bool is_joined = one && other && join(one->member.heap, other->member.heap);
  smelt_lock_leave(&members_lock);
  if (one && other) return is_joined ? SMELT_OK : refuse_joining();
  return smelt_fail_with(SMELT_ERROR_LINK, "the instance was made before there was a collector");
}

// ---- Coming and going ----

static bool holds_references(const smelt_item* item) {
  return item->kind == SMELT_TABLE ||
         (item->kind == SMELT_GLOBAL && strchr("axre", smelt_kind_of_type(item->type)));
}

// The address by which an import's other owners are known, or null.
static const void* address_of(const smelt_item* item, const smelt_extern* given) {
  if (item->kind == SMELT_FUNC) return given->as.func.context;
  if (!holds_references(item)) return NULL;
  return item->kind == SMELT_TABLE ? (const void*)given->as.table : given->as.global.value;
}

static bool list(listed_member* listed, const void* address) {
  smelt_keyed* entry = &listed->addresses[listed->address_count];
  *entry = (smelt_keyed){.key = (uintptr_t)address, .owner = listed};
  bool is_added = smelt_key_table_add(&addresses, entry);
  listed->address_count += is_added;
  return is_added;
}

static bool link_member(listed_member* listed, const smelt_extern* imports) {
  smelt_instance* instance = listed->member.instance;
  const smelt_module* module = instance->module;
  for (uint32_t i = 0; i < module->import_count; ++i) {
    const smelt_item* item = &module->imports[i].item;
    const listed_member* other = member_with(address_of(item, &imports[i]));
    if (other && !join(other->member.heap, listed->member.heap)) return false;
    if (holds_references(item) && !list(listed, smelt_object_of(instance, item))) return false;
    // A cast has to see the function's own type.
    if (item->kind == SMELT_FUNC && strcmp(imports[i].as.func.signature, item->type) != 0)
      ((smelt_func*)smelt_slot_of(instance, item))->signature = imports[i].as.func.signature;
  }
  for (uint32_t i = 0; i < module->export_count; ++i) {
    const smelt_item* item = &module->exports[i].item;
    if (holds_references(item) && !list(listed, smelt_object_of(instance, item))) return false;
  }
  return true;
}

static size_t count_addresses(const smelt_module* module) {
  size_t count = 1;
  for (uint32_t i = 0; i < module->import_count; ++i)
    count += holds_references(&module->imports[i].item);
  for (uint32_t i = 0; i < module->export_count; ++i)
    count += holds_references(&module->exports[i].item);
  return count;
}

smelt_status smelt_adopt(smelt_instance* instance, const smelt_extern* imports,
                         const smelt_limits* limits) {
  const smelt_module* module = instance->module;
  listed_member* listed = calloc(1, sizeof *listed + count_addresses(module) * sizeof(smelt_keyed));
  smelt_heap* heap = calloc(1, sizeof *heap);
  smelt_lock_take(&members_lock);
  bool is_listed = listed && heap && list(listed, instance);
  if (is_listed) {
    heap->space.limit = UINT64_MAX;
    if (smelt_uses_gc(module)) {
      heap->space.limit =
          limits && limits->memory_bytes ? limits->memory_bytes : SMELT_LARGEST_HEAP;
      heap->space.is_tested = module->heap->collects_always;
    }
    listed->member.instance = instance;
    enrol(&listed->member, heap);
  } else {
    free(listed);
    free(heap);
  }
  bool is_linked = is_listed && link_member(listed, imports);
  smelt_lock_leave(&members_lock);
  return is_linked ? SMELT_OK : refuse_joining();
}

smelt_heap* smelt_dismiss(smelt_instance* instance, bool* is_shared) {
  smelt_lock_take(&members_lock);
  listed_member* listed = member_with(instance);
  smelt_heap* heap = listed ? listed->member.heap : NULL;
  smelt_allocator* allocator = smelt_allocator_of(instance);
  if (listed) {
    if (allocator) smelt_space_retire(allocator);
    for (size_t i = 0; i < listed->address_count; ++i)
      smelt_key_table_remove(&addresses, &listed->addresses[i]);
    SMELT_UNLINK(&listed->member);
    --heap->member_count;
  }
  *is_shared = heap && heap->member_count > 0;
  smelt_lock_leave(&members_lock);
  free(listed);
  return heap;
}
