// Address space from the system. An open page can be read and written, and a closed one faults.
#ifndef SMELT_RT_PAGES_H
#define SMELT_RT_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

size_t smelt_page_size(void);

// Pages of zeros, or null.
uint8_t* smelt_map_pages(size_t size, bool open);
void smelt_unmap_pages(uint8_t* base, size_t size);

// Makes a mapping of open pages larger, and returns where it now is. Null leaves it as it was.
uint8_t* smelt_remap_pages(uint8_t* base, size_t size, size_t new_size);

bool smelt_open_pages(uint8_t* base, size_t size);
bool smelt_close_pages(uint8_t* base, size_t size);  // which may lose their contents

// Puts open pages of zeros in their place, and gives back the memory that they held.
bool smelt_replace_pages(uint8_t* base, size_t size);

// Puts closed pages in their place, whatever was there.
bool smelt_discard_pages(uint8_t* base, size_t size);

// Whether all of the range is mapped, open or closed.
bool smelt_is_mapped(uint8_t* base, size_t size);

// Asks for large pages in an open range, which spare the processor most of its misses in
// translating addresses. The small pages among the first `used` bytes are replaced at once. Nothing
// may come of it, and the contents stay as they are.
enum { SMELT_LARGE_PAGE = 2 << 20 };
void smelt_enlarge_pages(uint8_t* base, size_t used, size_t size);

// The process's limit in bytes, or UINT64_MAX if it has none.
uint64_t smelt_address_space_limit(void);

#endif
