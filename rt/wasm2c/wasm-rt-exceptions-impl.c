// A build for stock wasm2c may name this file. What it would hold is in wasm-rt-impl.c.
#include "wasm-rt-exceptions.h"
