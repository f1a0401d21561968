// Linear memories. There are four layouts:
//
//   guarded   reserves all that a 32-bit address and a 32-bit offset can reach, and opens pages as
//             it grows; everything else in the reservation faults
//   shared    reserves its maximum, since it cannot move while other threads use it
//   pinned    the same, for a host that keeps pointers into it
//   otherwise maps only the most that it has needed, and may move when it grows
#include <smelt/threading.h>

#include "image.h"
#include "internal.h"
#include "pages.h"

static const uint64_t LARGEST_MEMORY = sizeof(size_t) > 4 ? UINT64_C(1) << 40 : INT32_MAX;

static smelt_lock shared_growth = SMELT_UNLOCKED;

static uint64_t lesser(uint64_t a, uint64_t b) { return a < b ? a : b; }

static size_t whole_pages(uint64_t bytes) {
  size_t page = smelt_page_size();
  return ((size_t)bytes + page - 1) & ~(page - 1);
}

static bool reserves_maximum(const smelt_memory* memory) {
  return memory->type.shared || memory->pinned;
}

// For a memory without guard pages. Never zero, so that an empty memory has a base.
static size_t mapped_size(const smelt_memory* memory, uint64_t size) {
  if (reserves_maximum(memory)) size = memory->size_limit;
  return whole_pages(size > 0 ? size : 1);
}

// The system moves only what is one mapping, which a snapshot's pages and the rest are not.
static bool move(smelt_memory* memory, uint64_t size) {
  size_t after = mapped_size(memory, size);
  if (after <= memory->held) return true;
  uint8_t* base = memory->restored ? smelt_map_pages(after, true)
                                   : smelt_remap_pages(memory->base, memory->held, after);
  if (!base) return false;
  if (memory->restored) {
    memcpy(base, memory->base, (size_t)memory->size);
    smelt_unmap_pages(memory->base, memory->held);
  }
  memory->base = base;
  memory->held = after;
  memory->restored = false;
  return true;
}

static bool make_room_for(smelt_memory* memory, uint64_t size) {
  if (!memory->type.guarded && !reserves_maximum(memory)) return move(memory, size);
  size_t open = whole_pages(memory->size);
  size_t added = whole_pages(size) - open;
  return added == 0 || smelt_open_pages(memory->base + open, added);
}

static void set_size(smelt_memory* memory, uint64_t size) {
  smelt_note_size(memory->mapping, size);
  __atomic_store_n(&memory->size, size, __ATOMIC_SEQ_CST);
}

static bool resize(smelt_memory* memory, uint64_t size) {
  if (!smelt_budget_take(memory->budget, size - memory->size)) return false;
  if (!make_room_for(memory, size)) {
    smelt_budget_give(memory->budget, size - memory->size);
    return false;
  }
  set_size(memory, size);
  return true;
}

static uint64_t size_limit(const smelt_memory_type* type, const smelt_limits* limits) {
  // The size in pages has to fit the address type, and must not look like memory.grow's -1.
  uint64_t pages = type->is64 ? UINT64_MAX : (UINT64_C(1) << 32) >> type->page_size_log2;
  if (!type->is64) pages = lesser(pages, UINT32_MAX);
  if (type->has_maximum) pages = lesser(pages, type->maximum);
  uint64_t bytes = LARGEST_MEMORY;
  if (limits && limits->memory_bytes) bytes = lesser(bytes, limits->memory_bytes);
  return lesser(pages, bytes >> type->page_size_log2) << type->page_size_log2;
}

// Adds the limit on address space, if there is one, since that is then the likely cause.
static smelt_status fail_to_map(const char* problem) {
  uint64_t limit = smelt_address_space_limit();
  if (limit == UINT64_MAX) {
    return smelt_fail(SMELT_ERROR_RESOURCES, "%s", problem);
  }
  return smelt_fail(SMELT_ERROR_RESOURCES, "%s (ulimit -v allows %" PRIu64 " MiB)", problem,
                    limit >> 20);
}

// Gives a memory without guard pages its first `size` bytes.
static smelt_status map_first_pages(smelt_memory* memory, uint64_t size) {
  bool reserves = reserves_maximum(memory);
  memory->size = reserves ? 0 : size;
  memory->held = mapped_size(memory, size);
  memory->base = smelt_map_pages(memory->held, !reserves);
  if (memory->base && resize(memory, size)) return SMELT_OK;

  char problem[160];
  if (reserves && !memory->base) {
    (void)snprintf(
        problem, sizeof problem,
        "cannot reserve %" PRIu64 " MiB of address space: %s, so it needs room for its maximum",
        (memory->size_limit + (1 << 20) - 1) >> 20,
        memory->type.shared ? "a shared memory cannot move" : "this memory must not move");
  } else {
    (void)snprintf(problem, sizeof problem, "cannot allocate a memory of %" PRIu64 " pages",
                   memory->type.minimum);
  }
  smelt_memory_release(memory);
  return fail_to_map(problem);
}

smelt_status smelt_memory_init(smelt_memory* memory, const smelt_memory_type* type,
                               const smelt_limits* limits) {
  *memory = (smelt_memory){.type = *type, .size_limit = size_limit(type, limits)};
  if (type->guarded && (type->is64 || type->page_size_log2 != 16 || !SMELT_HAS_GUARD_PAGES)) {
    return smelt_fail(SMELT_ERROR_RESOURCES,
                      "guard pages cannot serve this memory; translate with --bounds=explicit");
  }
  if (type->minimum > memory->size_limit >> type->page_size_log2) {
    return smelt_fail(SMELT_ERROR_RESOURCES,
                      "a memory of %" PRIu64 " pages exceeds the limit of %" PRIu64 " bytes",
                      type->minimum, memory->size_limit);
  }
  uint64_t size = type->minimum << type->page_size_log2;
  if (SMELT_HAS_GUARD_PAGES && type->guarded) {
    smelt_reservation reservation;
    const char* problem = smelt_reserve(&reservation, (size_t)size);
    if (problem) return fail_to_map(problem);
    memory->base = reservation.base;
    memory->mapping = reservation.mapping;
    set_size(memory, size);
    return SMELT_OK;
  }
  return map_first_pages(memory, size);
}

smelt_status smelt_memory_pin(smelt_memory* memory, uint64_t most_bytes) {
  if (memory->type.guarded || reserves_maximum(memory)) return SMELT_OK;
  uint64_t size = memory->size;
  smelt_unmap_pages(memory->base, memory->held);
  memory->pinned = true;
  memory->size_limit = lesser(memory->size_limit, most_bytes > size ? most_bytes : size);
  return map_first_pages(memory, size);
}

// An access can reach a few bytes further, but then its first byte faults.
smelt_status smelt_memory_borrow(smelt_memory* memory, const smelt_memory_type* type,
                                 uint8_t* base) {
  const size_t reach = (size_t)(UINT64_C(8) << 30);
  *memory = (smelt_memory){.type = *type, .size_limit = size_limit(type, NULL), .borrowed = true};
  if (!type->guarded || type->minimum > memory->size_limit >> 16 || !smelt_is_mapped(base, reach)) {
    return smelt_fail_with(SMELT_ERROR_RESOURCES,
                           "it is not 8 GiB of address space for guard pages");
  }
  memory->base = base;
  memory->mapping = smelt_watch(base, reach);
  set_size(memory, type->minimum << 16);
  return memory->mapping ? SMELT_OK : smelt_fail_with(SMELT_ERROR_RESOURCES, "out of memory");
}

// Code that is running, or an instance that imported the memory when it was larger, may have proved
// an address in bounds that now is not. With guard pages it traps. Without them the pages stay
// mapped, so that it still reaches nothing but this memory.
smelt_status smelt_memory_restore(smelt_memory* memory, const smelt_image* image, uint64_t size) {
  if (size > memory->size_limit || (size > memory->size && !resize(memory, size))) {
    return smelt_fail_with(SMELT_ERROR_RESOURCES, "the snapshot's memory exceeds the limits");
  }
  bool moves = !memory->type.guarded && !reserves_maximum(memory);
  size_t used = moves ? memory->held : whole_pages(memory->size);
  size_t open = memory->type.guarded ? whole_pages(size) : used;
  smelt_budget_give(memory->budget, memory->size - size);
  set_size(memory, size);
  memory->restored = true;
  if (smelt_image_place(image, memory->base, open) &&
      (open == used || smelt_discard_pages(memory->base + open, used - open))) {
    return SMELT_OK;
  }
  // A failure can leave a hole, where the system would put something of the host's.
  if (!smelt_discard_pages(memory->base, used)) abort();
  smelt_budget_give(memory->budget, size);
  memory->size = memory->size_limit = 0;
  return fail_to_map("cannot map the snapshot's memory");
}

void smelt_memory_release(smelt_memory* memory) {
  smelt_forget_tenants(memory);
  smelt_budget_leave(memory->budget, memory->size);
  if (SMELT_HAS_GUARD_PAGES && memory->borrowed) {
    if (memory->mapping) smelt_unwatch(memory->mapping);
  } else if (SMELT_HAS_GUARD_PAGES && memory->mapping) {
    smelt_unreserve(&(smelt_reservation){memory->base, (size_t)memory->size, memory->mapping});
  } else if (memory->base) {
    smelt_unmap_pages(memory->base, memory->held);
  }
  *memory = (smelt_memory){0};
}

// A guest that has grown its memory by a large page means to use it, and gets large pages for all
// that are wholly open. Until then it has small ones, so that a small instance stays cheap.
static void enlarge_pages(const smelt_memory* memory, uint64_t size_before) {
  const uintptr_t mask = SMELT_LARGE_PAGE - 1;
  uint64_t threshold = (memory->type.minimum << memory->type.page_size_log2) + SMELT_LARGE_PAGE;
  if (memory->size < threshold) return;
  uintptr_t base = (uintptr_t)memory->base;
  uintptr_t old_end = base + (uintptr_t)size_before;
  uintptr_t from = size_before < threshold ? (base + mask) & ~mask : old_end & ~mask;
  uintptr_t to = (base + (uintptr_t)memory->size) & ~mask;
  if (to <= from) return;
  uintptr_t used = (uintptr_t)lesser((old_end + mask) & ~mask, to);
  smelt_enlarge_pages(memory->base + (from - base), used > from ? used - from : 0, to - from);
}

uint64_t smelt_memory_grow(smelt_memory* memory, uint64_t pages) {
  if (memory->type.shared) smelt_lock_take(&shared_growth);
  unsigned shift = memory->type.page_size_log2;
  uint64_t size = memory->size;
  bool grown =
      pages <= (memory->size_limit - size) >> shift && resize(memory, size + (pages << shift));
  // A memory that moves has to stay one mapping, with one kind of page.
  if (grown && (memory->type.guarded || reserves_maximum(memory))) enlarge_pages(memory, size);
  if (memory->type.shared) smelt_lock_leave(&shared_growth);
  return grown ? size >> shift : UINT64_MAX;
}

bool smelt_memory_read(const smelt_memory* memory, uint64_t address, void* bytes, size_t length) {
  const uint8_t* from = smelt_memory_span(memory, address, length);
  if (from && length > 0) memmove(bytes, from, length);
  return from;
}

bool smelt_memory_write(const smelt_memory* memory, uint64_t address, const void* bytes,
                        size_t length) {
  uint8_t* to = smelt_memory_span(memory, address, length);
  if (to && length > 0) memmove(to, bytes, length);
  return to;
}

const char* smelt_memory_string(const smelt_memory* memory, uint64_t address, size_t* length) {
  uint64_t size = smelt_memory_size(memory);
  if (address >= size) return NULL;
  const char* start = (const char*)memory->base + address;
  const char* end = memchr(start, 0, (size_t)(size - address));
  if (!end) return NULL;
  *length = (size_t)(end - start);
  return start;
}

void smelt_memory_load(smelt_memory* memory, uint64_t address, const char* data,
                       const smelt_data_segment* segment, bool dropped, uint32_t from,
                       uint32_t count) {
  uint8_t* to = smelt_memory_span(memory, address, count);
  if (!to) smelt_trap_access(address, smelt_memory_size(memory));
  if ((uint64_t)from + count > (dropped ? 0 : segment->size)) smelt_trap(SMELT_TRAP_MEMORY_BOUNDS);
  memcpy(to, data + segment->start + from, count);
}

void smelt_memory_load_run(smelt_memory* memory, const char* data,
                           const smelt_data_segment* segments, bool* dropped, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    smelt_memory_load(memory, segments[i].address, data, &segments[i], false, 0, segments[i].size);
    dropped[i] = true;
  }
}
