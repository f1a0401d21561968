// Pages on Windows. A closed page is reserved, and an open one is committed.
#include "pages.h"

#include <smelt/platform.h>

#ifdef SMELT_WINDOWS

#include <string.h>
#include <windows.h>

size_t smelt_page_size(void) { return 4096; }

uint8_t* smelt_map_pages(size_t size, bool open) {
  return VirtualAlloc(NULL, size, open ? MEM_RESERVE | MEM_COMMIT : MEM_RESERVE,
                      open ? PAGE_READWRITE : PAGE_NOACCESS);
}

void smelt_unmap_pages(uint8_t* base, size_t size) {
  (void)size;
  VirtualFree(base, 0, MEM_RELEASE);
}

// Twice the size is reserved, so that a memory that keeps growing is seldom copied.
uint8_t* smelt_remap_pages(uint8_t* base, size_t size, size_t new_size) {
  MEMORY_BASIC_INFORMATION next;
  if (VirtualQuery(base + size, &next, sizeof next) && next.AllocationBase == base &&
      next.RegionSize >= new_size - size) {
    return smelt_open_pages(base + size, new_size - size) ? base : NULL;
  }
  uint8_t* moved = smelt_map_pages(2 * new_size, false);
  if (!moved) return NULL;
  if (!smelt_open_pages(moved, new_size)) {
    smelt_unmap_pages(moved, 0);
    return NULL;
  }
  memcpy(moved, base, size);
  smelt_unmap_pages(base, size);
  return moved;
}

bool smelt_open_pages(uint8_t* base, size_t size) {
  return VirtualAlloc(base, size, MEM_COMMIT, PAGE_READWRITE) != NULL;
}

// A size of zero would stand for the whole reservation.
bool smelt_discard_pages(uint8_t* base, size_t size) {
  return size == 0 || VirtualFree(base, size, MEM_DECOMMIT);
}

bool smelt_close_pages(uint8_t* base, size_t size) { return smelt_discard_pages(base, size); }

bool smelt_replace_pages(uint8_t* base, size_t size) {
  return smelt_discard_pages(base, size) && smelt_open_pages(base, size);
}

bool smelt_is_mapped(uint8_t* base, size_t size) {
  MEMORY_BASIC_INFORMATION region;
  for (uint8_t* at = base; at < base + size; at += region.RegionSize) {
    if (!VirtualQuery(at, &region, sizeof region) || region.State == MEM_FREE) return false;
  }
  return true;
}

void smelt_enlarge_pages(uint8_t* base, size_t used, size_t size) {
  (void)base, (void)used, (void)size;
}

uint64_t smelt_address_space_limit(void) { return UINT64_MAX; }

#endif
