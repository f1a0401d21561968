// As much of DWARF 4 and 5 as tells which functions are inlined at an address.
#pragma once

#include "dwarf_unit.h"
#include "symbols.h"

// Adds to each frame the names of the functions inlined at its address.
void smelt_name_inlined(const dwarf_sections* sections, native_frame* frames, size_t count);
