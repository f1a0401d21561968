// How a context supplies the imports of a module's typed API.
#pragma once

#include <smelt/wasi.h>

// The first member of every context.
extern const smelt_provider smelt_wasi_provider;
