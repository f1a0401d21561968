// The addresses that a DWARF entry covers.
#pragma once

#include "dwarf_unit.h"

// Calls `visit` with each range of addresses that the entry covers.
typedef void (*dwarf_range_visitor)(void* user, uint64_t begin, uint64_t end);
void smelt_visit_ranges(const dwarf_unit* unit, const dwarf_entry* entry, dwarf_range_visitor visit,
                        void* user);
