// Makes WASI calls on Windows for a test that runs on this machine.
#include <fcntl.h>
#include <io.h>
#include <smelt/wasi.h>
#include <stdio.h>
#include <string.h>

#include "protocol.h"
#include "wasi/calls.h"

static uint8_t bytes[WINE_MEMORY_SIZE];
static const smelt_memory memory = {.base = bytes, .size = sizeof bytes};

// In this convention every integer has a slot of 64 bits, and a callee ignores those that it lacks.
typedef uint32_t (*any_call)(void*, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                             uint64_t, uint64_t, uint64_t);

static uint64_t serve(const wine_request* request) {
  smelt_wasi* wasi = (smelt_wasi*)request->context;
  const uint64_t* a = request->arguments;
  if (strcmp(request->function, "create") == 0) {
    wasi = smelt_wasi_create();
    smelt_wasi_set_memory(wasi, &memory);
    return (uintptr_t)wasi;
  }
  if (strcmp(request->function, "add_directory") == 0) {
    return smelt_wasi_add_directory(wasi, request->text, "/granted", (smelt_wasi_access)a[0]);
  }
#define CALL(name)                                                                             \
  if (strcmp(request->function, #name) == 0)                                                   \
    return ((any_call)(smelt_code)smelt_wasi_##name)(wasi, a[0], a[1], a[2], a[3], a[4], a[5], \
                                                     a[6], a[7], a[8]);
  CALL(destroy)
  CALL(limit_descriptors)
  CALL(use_portable_resolver)
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) CALL(function)
#include "wasi/functions.def"
  return UINT64_MAX;
}

int main(void) {
  _setmode(0, _O_BINARY);
  _setmode(1, _O_BINARY);
  wine_request request;
  while (fread(&request, sizeof request, 1, stdin) == 1 &&
         fread(bytes, sizeof bytes, 1, stdin) == 1) {
    uint64_t result = serve(&request);
    fwrite(&result, sizeof result, 1, stdout);
    fwrite(bytes, sizeof bytes, 1, stdout);
    fflush(stdout);
  }
}
