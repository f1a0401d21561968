// smelt's native runtime and the layer over it as one file, under the name that a build for stock
// wasm2c already compiles.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "layer/call.c"
#include "layer/exception.c"
#include "layer/init.c"
#include "layer/reference.c"
#include "layer/table.c"
#include "layer/trap.c"
#include "rt/all.c"
