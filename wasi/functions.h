// The table of all imports.
#pragma once

#include "wasi/binding.h"

extern const wasi_function smelt_wasi_functions[WASI_FUNCTION_COUNT];

const char* smelt_wasi_text(uint16_t offset);
