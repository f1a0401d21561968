// The rows of wasi/functions.def, as data.
#include "wasi/functions.h"

#include "wasi/calls.h"

const wasi_function smelt_wasi_functions[WASI_FUNCTION_COUNT] = {
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) \
  {module, name, signature, parameters, (smelt_code)smelt_wasi_##function},
#include "wasi/functions.def"
};
