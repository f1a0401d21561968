// Tells the imports that a toolchain's generated JavaScript would provide.
#ifndef SMELT_RT_JAVASCRIPT_H
#define SMELT_RT_JAVASCRIPT_H

#include <stdbool.h>

#ifdef __cplusplus
#include <cstring>
#else
#include "c_library.h"
#endif

#define SMELT_NEEDS_JAVASCRIPT                                                                \
  "This module needs the JavaScript that was built with it. Build it for WASI instead; with " \
  "Emscripten that is -sSTANDALONE_WASM, without exceptions or setjmp in JavaScript."

// What stand-alone Emscripten output can do without: the notice that its memory has grown, and the
// system calls that it does not map to WASI, which fail.
static inline bool smelt_is_emscripten_stub(const char* module, const char* name,
                                            const char* signature) {
  if (strcmp(module, "env") != 0) return false;
  const char* results = signature + strspn(signature, "iI");
  if (strcmp(name, "emscripten_notify_memory_growth") == 0) return strcmp(results, ":") == 0;
  return strncmp(name, "__syscall_", 10) == 0 && strcmp(results, ":i") == 0;
}

// This only words a message.
static inline bool smelt_is_javascript_import(const char* module, const char* name) {
  // Emscripten renames its imports' module to "a" when it optimises. "gojs" is Go's.
  if (strcmp(module, "a") == 0) return strlen(name) <= 2;
  if (strcmp(module, "gojs") == 0 || strncmp(name, "__wb", 4) == 0) return true;
  if (strcmp(module, "env") != 0) return false;
  size_t length = strlen(name);
  return strstr(name, "emscripten_") || strncmp(name, "invoke_", 7) == 0 ||
         strncmp(name, "__syscall_", 10) == 0 || strncmp(name, "_embind_", 8) == 0 ||
         (length > 3 && strcmp(name + length - 3, "_js") == 0);
}

#endif
