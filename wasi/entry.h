// The way from a guest into a call.
#pragma once

#include "wasi/binding.h"

// What a guest imports for the function with that index.
smelt_func smelt_wasi_entry(wasi_binding* bindings, size_t index);
