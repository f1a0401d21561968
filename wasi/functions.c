// The rows of wasi/functions.def, as data.
#include "wasi/functions.h"

#include "wasi/calls.h"

typedef struct {
#define SMELT_WASI_BOTH(...) SMELT_WASI_IMPORT("", __VA_ARGS__)
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) \
  char function##_module[sizeof module], function##_name[sizeof name],   \
      function##_signature[sizeof signature], function##_parameters[sizeof parameters];
#include "wasi/functions.def"
} all_texts;

static const all_texts texts = {
#define SMELT_WASI_BOTH(...) SMELT_WASI_IMPORT("", __VA_ARGS__)
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) \
  module, name, signature, parameters,
#include "wasi/functions.def"
};

const char* smelt_wasi_text(uint16_t offset) { return (const char*)&texts + offset; }

const wasi_function smelt_wasi_functions[WASI_FUNCTION_COUNT] = {
#define SMELT_WASI_BOTH(...) SMELT_WASI_IMPORT("", __VA_ARGS__)
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters)                  \
  {offsetof(all_texts, function##_module), offsetof(all_texts, function##_name),          \
   offsetof(all_texts, function##_signature), offsetof(all_texts, function##_parameters), \
   (smelt_code)smelt_wasi_##function},
#include "wasi/functions.def"
};
