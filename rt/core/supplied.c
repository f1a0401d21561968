// The imports that the runtime supplies itself.
//
// Several of them ignore their parameters, which every supported calling convention allows.

#include "internal.h"
#include "javascript.h"

static void trap_on_import(void* context) {
  const smelt_import* import = context;
  char message[200];
  (void)snprintf(message, sizeof message, "called the unresolved import %s.%s",
                 import->module.bytes, import->name.bytes);
  smelt_raise(SMELT_TRAP_HOST, message);
}

static void trap_on_some_import(void) {
  smelt_raise(SMELT_TRAP_HOST, "called an unresolved import");
}

// Several results come back through a hidden first parameter on some machines, so that the context
// cannot be found.
smelt_extern smelt_trapping_import(const smelt_import* import) {
  if (import->item.kind != SMELT_FUNC) return (smelt_extern){.kind = SMELT_MISSING};
  const char* results = strrchr(import->item.type, ':') + 1;
  smelt_code code = strlen(results) <= 1 ? (smelt_code)trap_on_import : trap_on_some_import;
  return (smelt_extern){SMELT_FUNC, {{import->item.type, code, (void*)import, NULL}}};
}

// ---- Emscripten ----

// It returns the error as Emscripten's own stand-alone stubs do.
static uint32_t not_implemented(void) {
  enum { WASI_ENOSYS = 52 };
  return (uint32_t)-WASI_ENOSYS;
}

smelt_extern smelt_emscripten_import(const smelt_import* import) {
  bool is_supplied =
      import->item.kind == SMELT_FUNC &&
      smelt_is_emscripten_stub(import->module.bytes, import->name.bytes, import->item.type);
  if (!is_supplied) return (smelt_extern){.kind = SMELT_MISSING};
  return (smelt_extern){SMELT_FUNC, {{import->item.type, (smelt_code)not_implemented, NULL, NULL}}};
}
