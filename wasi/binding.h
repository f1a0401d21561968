// A WASI function, and what ties it to one context and one memory.
#pragma once

#include <smelt/wasi.h>

// The strings are arrays so that loading an executable has fewer pointers to relocate.
typedef struct wasi_function {
  char module[24];
  char name[24];
  char signature[12];
  char parameters[64];
  smelt_code code;
} wasi_function;

enum {
  WASI_FUNCTION_COUNT = 0
// NOLINTNEXTLINE(bugprone-macro-parentheses): each row is a term of the sum.
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) +1
#include "wasi/functions.def"
};

// The context of an import.
typedef struct wasi_binding {
  smelt_wasi* wasi;
  const wasi_function* function;
  const smelt_memory* memory;  // the importing instance's; null for the context's
} wasi_binding;
