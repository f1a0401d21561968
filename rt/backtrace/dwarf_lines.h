// The lines at addresses, from DWARF 2 to 5.
#pragma once

#include "reader.h"
#include "symbols.h"

// Sets each frame's `at`.
void smelt_find_lines(reader section, native_frame* frames, size_t count);
