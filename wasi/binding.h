// A WASI function, and what ties it to one context and one memory.
#pragma once

#include <smelt/wasi.h>

// The strings are offsets for smelt_wasi_text, which keeps every executable a tenth smaller.
typedef struct wasi_function {
  uint16_t module;  // empty for one that is in both previews
  uint16_t name;
  uint16_t signature;
  uint16_t parameters;
  smelt_code code;
} wasi_function;

enum {
  WASI_FUNCTION_COUNT = 0
// NOLINTNEXTLINE(bugprone-macro-parentheses): each row is a term of the sum.
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) +1
#define SMELT_WASI_BOTH(...) SMELT_WASI_IMPORT("", "", "", , "")
#include "wasi/functions.def"
};

// The context of an import.
typedef struct wasi_binding {
  smelt_wasi* wasi;
  const wasi_function* function;
  const smelt_memory* memory;  // the importing instance's; null for the context's
} wasi_binding;
