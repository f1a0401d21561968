// Values as text, for --invoke. A type is a pointer into a signature, spelled as in smelt/rt.h.
#pragma once

#include <smelt/rt.h>

#include "wasi/line.h"

// Where the type after this one begins.
const char* smelt_runner_next_type(const char* type);

const char* smelt_runner_type_name(const char* type);

// Integers are decimal or 0x hexadecimal, signed or unsigned. Floats are as for strtod. A v128 is
// one hexadecimal number, and a reference can only be "null".
bool smelt_runner_read_value(const char* type, const char* text, smelt_value* value);

// Integers are signed, and floats have the fewest digits that read back as the same value.
void smelt_runner_add_value(smelt_line* line, const char* type, smelt_value value);
