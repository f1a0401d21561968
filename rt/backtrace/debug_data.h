// What a module says of its own code: which function a C name is, and what is at a line of it.
#pragma once

#include <smelt/backtrace.h>

#include "symbols.h"

// `stem` is what follows `fn_` in a C name. False if the module has no such function.
bool smelt_find_function(const smelt_module* module, const char* stem, size_t length,
                         uint32_t* index);

// Null if it has none.
const char* smelt_function_name_of(const smelt_module* module, uint32_t index);

// Zero if it is not known.
uint32_t smelt_offset_at(const smelt_module* module, uint32_t function, native_line at);

// Places in the source are numbered.
enum { SMELT_NO_PLACE = -1 };
int32_t smelt_place_at(const smelt_module* module, uint32_t offset);

// Fills in the frame, and returns the place at which its function was inlined.
int32_t smelt_read_place(const smelt_module* module, int32_t place, smelt_frame* frame);
