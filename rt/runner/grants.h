// Makes the guest's WASI context.
#pragma once

#include <smelt/wasi.h>

#include "options.h"

// A context with the process's standard streams, these arguments and the options' grants. Exits
// with a message if one cannot be given.
smelt_wasi* smelt_runner_create_wasi(const runner_options* options, int argc, char** argv);
