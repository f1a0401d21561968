// Supplies a module's imports from the list in wasi/functions.def.
#include "wasi/system.h"

#include <stdlib.h>
#include <string.h>

#include "wasi/context.h"
#include "wasi/entry.h"
#include "wasi/functions.h"
#include "wasi/link.h"

static bool is_named(smelt_name name, const char* text) {
  return strcmp(name.bytes, text) == 0 && name.length == strlen(text);
}

static bool is_in(smelt_name module, const char* wanted) {
  if (wanted[0]) return is_named(module, wanted);
  return is_named(module, "wasi_snapshot_preview1") || is_named(module, "wasi_unstable");
}

static smelt_extern resolve_among(void* bindings, const smelt_import* import) {
  for (size_t i = 0; i < WASI_FUNCTION_COUNT; i++) {
    const wasi_function* function = &smelt_wasi_functions[i];
    if (is_named(import->name, smelt_wasi_text(function->name)) &&
        is_in(import->module, smelt_wasi_text(function->module))) {
      return (smelt_extern){SMELT_FUNC, {smelt_wasi_entry(bindings, i)}};
    }
  }
  return (smelt_extern){.kind = SMELT_MISSING};
}

smelt_extern smelt_wasi_resolve(smelt_wasi* wasi, const smelt_import* import) {
  return resolve_among(wasi->bindings, import);
}

static const smelt_export* find_export(const smelt_module* module, const char* name,
                                       smelt_kind kind) {
  const smelt_export* found = smelt_find_export(module, name, strlen(name));
  return found && found->item.kind == kind ? found : NULL;
}

static const smelt_memory* memory_of(const smelt_module* module, smelt_instance* instance) {
  const smelt_export* memory = find_export(module, "memory", SMELT_MEMORY);
  smelt_export imported;
  for (uint32_t i = 0; !memory && i < module->import_count; i++) {
    imported = (smelt_export){.item = module->imports[i].item};
    if (imported.item.kind == SMELT_MEMORY) memory = &imported;
  }
  return memory ? smelt_instance_export(instance, memory).as.memory : NULL;
}

void smelt_wasi_attach(smelt_wasi* wasi, const smelt_module* module, smelt_instance* instance) {
  const smelt_memory* memory = memory_of(module, instance);
  if (memory) smelt_wasi_set_memory(wasi, memory);
}

// An instance gets bindings of its own, so that its pointers mean its own memory however many
// others use the context.
static void* copy_bindings(smelt_provider* self) {
  const smelt_wasi* wasi = (smelt_wasi*)self;
  void* bindings = malloc(sizeof wasi->bindings);
  return bindings ? memcpy(bindings, wasi->bindings, sizeof wasi->bindings) : NULL;
}

static const smelt_export* attach(void* state, const smelt_module* module,
                                  smelt_instance* instance) {
  wasi_binding* bindings = state;
  const smelt_memory* memory = memory_of(module, instance);
  for (size_t i = 0; i < WASI_FUNCTION_COUNT; i++) bindings[i].memory = memory;
  return NULL;
}

const smelt_provider smelt_wasi_provider = {copy_bindings, resolve_among, attach};

smelt_status smelt_wasi_instantiate(smelt_wasi* wasi, const smelt_module* module,
                                    const smelt_limits* limits, smelt_instance** instance) {
  smelt_extern* imports = calloc((size_t)module->import_count + 1, sizeof *imports);
  if (!imports) return SMELT_ERROR_RESOURCES;
  for (uint32_t i = 0; i < module->import_count; i++) {
    imports[i] = smelt_wasi_resolve(wasi, &module->imports[i]);
  }
  smelt_status status = smelt_instance_create(module, imports, limits, instance);
  free(imports);
  if (status == SMELT_OK) smelt_wasi_attach(wasi, module, *instance);
  return status;
}
