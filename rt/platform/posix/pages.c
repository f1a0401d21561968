// Pages through mmap.
#define _GNU_SOURCE
#include "pages.h"

#include <smelt/platform.h>

#ifdef SMELT_POSIX

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

size_t smelt_page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

uint8_t* smelt_map_pages(size_t size, bool open) {
  int protection = open ? PROT_READ | PROT_WRITE : PROT_NONE;
  void* base = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return base == MAP_FAILED ? NULL : base;
}

void smelt_unmap_pages(uint8_t* base, size_t size) { munmap(base, size); }

uint8_t* smelt_remap_pages(uint8_t* base, size_t size, size_t new_size) {
#ifdef __linux__
  void* moved = mremap(base, size, new_size, MREMAP_MAYMOVE);
  return moved == MAP_FAILED ? NULL : moved;
#else
  uint8_t* moved = smelt_map_pages(new_size, true);
  if (!moved) return NULL;
  memcpy(moved, base, size);
  munmap(base, size);
  return moved;
#endif
}

bool smelt_open_pages(uint8_t* base, size_t size) {
  return mprotect(base, size, PROT_READ | PROT_WRITE) == 0;
}

bool smelt_close_pages(uint8_t* base, size_t size) { return mprotect(base, size, PROT_NONE) == 0; }

// MADV_DONTNEED would not do: some systems and emulators report success and keep the contents.
bool smelt_replace_pages(uint8_t* base, size_t size) {
  return mmap(base, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
         MAP_FAILED;
}

bool smelt_discard_pages(uint8_t* base, size_t size) {
  return mmap(base, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

bool smelt_is_mapped(uint8_t* base, size_t size) { return msync(base, size, MS_ASYNC) == 0; }

void smelt_enlarge_pages(uint8_t* base, size_t used, size_t size) {
#ifdef __linux__
  enum { COLLAPSE = 25 };  // MADV_COLLAPSE, from Linux 6.1, which older headers lack
  if (madvise(base, size, MADV_HUGEPAGE) == 0 && used > 0) (void)madvise(base, used, COLLAPSE);
#else
  (void)base, (void)used, (void)size;
#endif
}

uint64_t smelt_address_space_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX;
  return limit.rlim_cur;
}

#endif
