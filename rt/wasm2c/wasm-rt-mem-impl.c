// Memories: the wasm_rt_memory_t views of smelt_memory, and growth, which keeps them current.
#include <search.h>
#include <smelt/threading.h>

#include "layer/layer.h"

#ifdef WASM_RT_GROW_FAILED_HANDLER
void WASM_RT_GROW_FAILED_HANDLER(void);
#endif

// A memory that the host allocated owns itself; an instance's does not.
typedef struct {
  smelt_memory* native;
  smelt_memory storage;
} memory_link;

// Covers the view as well as the memory.
static smelt_lock shared_view_lock = SMELT_UNLOCKED;

// The two types of view differ only in their pointers. A shared one is read by other threads.
#define FIELD(view, memory, name)                                    \
  ((memory)->type.shared ? &((wasm_rt_shared_memory_t*)(view))->name \
                         : &((wasm_rt_memory_t*)(view))->name)

static void show_size(void* view, const smelt_memory* memory) {
  uint64_t size = smelt_memory_size(memory);
  if (memory->type.shared) {
    ((wasm_rt_shared_memory_t*)view)->data_end = (void*)(memory->base + size);
  } else {
    ((wasm_rt_memory_t*)view)->data = memory->base;
    ((wasm_rt_memory_t*)view)->data_end = memory->base + size;
  }
  __atomic_store_n(FIELD(view, memory, size), size, __ATOMIC_RELEASE);
  __atomic_store_n(FIELD(view, memory, pages), size >> memory->type.page_size_log2,
                   __ATOMIC_RELEASE);
}

// A host that is built with WASM_RT_USE_MMAP may keep `data` across growth. Where its settings are
// those for guard pages, or `max_pages` is zero, it may also raise `max_pages` later.
static void keep_in_place(smelt_memory* memory, uint64_t max_pages) {
  if (!WASM_RT_USE_MMAP || memory->type.is64 || memory->type.page_size_log2 != 16) return;
#if UINTPTR_MAX > UINT32_MAX && \
    !(defined(WASM_RT_MEMCHECK_BOUNDS_CHECK) && WASM_RT_MEMCHECK_BOUNDS_CHECK)
  max_pages = 0;
#endif
  uint64_t most_bytes = max_pages == 0 || max_pages > 65536 ? UINT64_MAX : max_pages << 16;
  if (smelt_memory_pin(memory, most_bytes) != SMELT_OK) {
    smelt_w2c_die("%s; WASM_RT_USE_MMAP=0 lets it move", smelt_last_message());
  }
}

static void open_view(void* view, memory_link* link, uint64_t max_pages) {
  smelt_memory* memory = link->native;
  keep_in_place(memory, max_pages);
  if (memory->type.shared) ((wasm_rt_shared_memory_t*)view)->data = (void*)memory->base;
  *FIELD(view, memory, page_size) = UINT32_C(1) << memory->type.page_size_log2;
  *FIELD(view, memory, max_pages) = max_pages;
  *FIELD(view, memory, is64) = memory->type.is64;
  *FIELD(view, memory, smelt) = smelt_w2c_seal(link);
  show_size(view, memory);
}

static smelt_memory* memory_behind(smelt_w2c_handle handle, const char* what) {
  return ((memory_link*)smelt_w2c_unseal(handle, what))->native;
}

static uint64_t grow_viewed(void* view, smelt_memory* memory, uint64_t pages) {
  if (memory->type.shared) smelt_lock_take(&shared_view_lock);
  uint64_t old = smelt_memory_size(memory) >> memory->type.page_size_log2;
  uint64_t most = view ? *FIELD(view, memory, max_pages) : UINT64_MAX;
  old = old <= most && pages <= most - old ? smelt_memory_grow(memory, pages) : UINT64_MAX;
  if (view) show_size(view, memory);
  if (memory->type.shared) smelt_lock_leave(&shared_view_lock);
  return old;
}

static uint64_t grow_or_report(void* view, smelt_memory* memory, uint64_t pages) {
  uint64_t old = grow_viewed(view, memory, pages);
#ifdef WASM_RT_GROW_FAILED_HANDLER
  if (old == UINT64_MAX) {
    smelt_entry* entry = smelt_thread.entry;
    bool in_guest = smelt_thread.in_guest;
    smelt_thread.entry = NULL;
    smelt_thread.in_guest = false;
    WASM_RT_GROW_FAILED_HANDLER();
    smelt_thread.entry = entry;
    smelt_thread.in_guest = in_guest;
  }
#endif
  return old;
}

static void allocate(void* view, uint64_t pages, uint64_t max_pages, bool is64, uint32_t page_size,
                     bool shared) {
  if (page_size != 1 && page_size != WASM_DEFAULT_PAGE_SIZE) {
    smelt_w2c_die("a memory's page size is 1 or 65536, not %lu", (unsigned long)page_size);
  }
  smelt_memory_type type = {
      .minimum = pages,
      .maximum = max_pages,
      .has_maximum = shared,  // which sets its reservation; any other goes by the view's
      .is64 = is64,
      .shared = shared,
      .page_size_log2 = page_size == 1 ? 0 : 16,
      .guarded = SMELT_W2C_GUARD_PAGES && !is64 && page_size != 1,
  };
  memory_link* link = smelt_w2c_allocate(1, sizeof *link);
  link->native = &link->storage;
  smelt_status status = smelt_memory_init(link->native, &type, NULL);
#ifdef SMELT_HOST_HANDLES_FAULTS
  // Such a host may have chosen explicit bounds because it has little address space.
  type.guarded = false;
  if (status != SMELT_OK) status = smelt_memory_init(link->native, &type, NULL);
#endif
  if (status != SMELT_OK) smelt_w2c_die("%s", smelt_last_message());
  open_view(view, link, max_pages);
}

// ---- Memories that the host has mapped itself ----

// Their views have no handle, and get none, since the host may free one at any time. So they are
// found by their address.
typedef struct {
  smelt_memory memory;
  size_t users;
} borrowed_memory;

static smelt_lock borrowed_lock = SMELT_UNLOCKED;
static void* borrowed_memories;

static int compare_bases(const void* a, const void* b) {
  uintptr_t first = (uintptr_t)((const smelt_memory*)a)->base;
  uintptr_t second = (uintptr_t)((const smelt_memory*)b)->base;
  return (first > second) - (first < second);
}

static smelt_memory* borrow(const wasm_rt_memory_t* view, const char* what) {
  smelt_memory_type type = {
      .minimum = view->pages,
      .page_size_log2 = 16,
      .guarded = SMELT_W2C_GUARD_PAGES && !view->is64 && view->page_size == WASM_DEFAULT_PAGE_SIZE,
  };
  smelt_lock_take(&borrowed_lock);
  void* node = tfind(&(smelt_memory){.base = view->data}, &borrowed_memories, compare_bases);
  if (!node) {
    borrowed_memory* made = smelt_w2c_allocate(1, sizeof *made);
    if (smelt_memory_borrow(&made->memory, &type, view->data) != SMELT_OK) {
      smelt_w2c_die(
          "%s comes neither from a wasm_rt_allocate_ function nor from a live instance, and %s",
          what, smelt_last_message());
    }
    node = tsearch(made, &borrowed_memories, compare_bases);
    if (!node) smelt_w2c_die("out of memory");
  }
  borrowed_memory* borrowed = *(borrowed_memory**)node;
  ++borrowed->users;
  smelt_lock_leave(&borrowed_lock);
  return &borrowed->memory;
}

void smelt_w2c_return_memory(smelt_memory* memory) {
  borrowed_memory* borrowed = (borrowed_memory*)memory;
  smelt_lock_take(&borrowed_lock);
  if (--borrowed->users == 0) {
    tdelete(borrowed, &borrowed_memories, compare_bases);
    smelt_memory_release(memory);
    free(borrowed);
  }
  smelt_lock_leave(&borrowed_lock);
}

// ---- For hosts ----

void wasm_rt_allocate_memory(wasm_rt_memory_t* memory, uint64_t pages, uint64_t max_pages,
                             bool is64, uint32_t page_size) {
  allocate(memory, pages, max_pages, is64, page_size, false);
}

void wasm_rt_allocate_memory_shared(wasm_rt_shared_memory_t* memory, uint64_t pages,
                                    uint64_t max_pages, bool is64, uint32_t page_size) {
  allocate(memory, pages, max_pages, is64, page_size, true);
}

uint64_t wasm_rt_grow_memory(wasm_rt_memory_t* memory, uint64_t pages) {
  if (!smelt_w2c_is_sealed(memory->smelt)) {
    smelt_memory* borrowed = borrow(memory, "the memory to grow");
    uint64_t old = grow_or_report(memory, borrowed, pages);
    smelt_w2c_return_memory(borrowed);
    return old;
  }
  return grow_or_report(memory, memory_behind(memory->smelt, "the memory to grow"), pages);
}

uint64_t wasm_rt_grow_memory_shared(wasm_rt_shared_memory_t* memory, uint64_t pages) {
  return grow_or_report(memory, memory_behind(memory->smelt, "the memory to grow"), pages);
}

static void close_view(smelt_w2c_handle* handle) {
  if (!handle->object) return;
  memory_link* link = smelt_w2c_unseal(*handle, "the memory to free");
  smelt_memory_release(link->native);
  free(link);
  *handle = (smelt_w2c_handle){0};
}

void wasm_rt_free_memory(wasm_rt_memory_t* memory) { close_view(&memory->smelt); }

void wasm_rt_free_memory_shared(wasm_rt_shared_memory_t* memory) { close_view(&memory->smelt); }

// ---- For generated code ----

void smelt_w2c_export_memory(void* view, smelt_memory* memory, uint64_t max_pages) {
  memory_link* link = smelt_w2c_allocate(1, sizeof *link);
  link->native = memory;
  memory->owner = view;
  open_view(view, link, max_pages);
}

smelt_memory* smelt_w2c_import_memory(void* view, bool shared, const char* what) {
  if (!view) smelt_w2c_die("%s is null", what);
  const wasm_rt_memory_t* plain = view;
  const wasm_rt_shared_memory_t* atomic = view;
  smelt_memory* memory = shared || smelt_w2c_is_sealed(plain->smelt)
                             ? memory_behind(shared ? atomic->smelt : plain->smelt, what)
                             : borrow(plain, what);
  if ((shared ? (uintptr_t)atomic->data : (uintptr_t)plain->data) != (uintptr_t)memory->base) {
    smelt_w2c_die("the host has changed the `data` of %s", what);
  }
  __atomic_store_n(&memory->owner, view, __ATOMIC_RELEASE);
  return memory;
}

uint64_t smelt_w2c_memory_grow(smelt_memory* memory, uint64_t pages) {
  return grow_or_report(__atomic_load_n(&memory->owner, __ATOMIC_ACQUIRE), memory, pages);
}
