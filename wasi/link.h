// The table of imports, and the way into them.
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

extern const wasi_function smelt_wasi_functions[WASI_FUNCTION_COUNT];

// The first member of every context.
extern const smelt_provider smelt_wasi_provider;

// What a guest imports for the function with that index.
struct wasi_binding;
smelt_func smelt_wasi_entry(struct wasi_binding* bindings, size_t index);
