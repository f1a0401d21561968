// Runs a program from `dart compile wasm`, in the place of its JavaScript.
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "imports.h"
#include "values.h"

extern const smelt_module program_module;

static smelt_instance* instance;

// Each string constant is a global of the module "", and is its own name.
static smelt_status create(void) {
  static smelt_tag javascript_tag = {"x:"};
  uint32_t count = program_module.import_count;
  size_t bytes = 0;
  for (uint32_t i = 0; i < count; ++i) bytes += program_module.imports[i].name.length;
  reserve_constants(count, bytes);

  smelt_extern* imports = calloc(count + 1, sizeof *imports);
  void** strings = (void**)calloc(count + 1, sizeof *strings);
  if (!imports || !strings) abort();
  for (uint32_t i = 0; i < count; ++i) {
    const smelt_import* import = &program_module.imports[i];
    if (import->item.kind == SMELT_FUNC) imports[i] = find_function(import);
    if (import->item.kind == SMELT_TAG)
      imports[i] = (smelt_extern){SMELT_TAG, {.tag = &javascript_tag}};
    if (import->item.kind != SMELT_GLOBAL || import->module.length != 0) continue;
    strings[i] = new_constant(import->name.bytes, import->name.length);
    imports[i] = (smelt_extern){SMELT_GLOBAL, {.global = {(void*)&strings[i], "!x", false}}};
  }
  smelt_status status = smelt_instance_create(&program_module, imports, NULL, &instance);
  free(imports);
  free((void*)strings);
  guest = smelt_guest_of(instance);
  return status == SMELT_OK ? smelt_instance_start(instance) : status;
}

static void call(const char* name, void* argument) {
  const smelt_export* function = smelt_find_export(&program_module, name, strlen(name));
  if (!function) smelt_raise(SMELT_ERROR_LINK, "the module is not a Dart program");
  smelt_value values[] = {{.ref = argument}};
  check(smelt_invoke(instance, function, values));
}

static void run(void* words) {
  char** arguments = (char**)words;
  uint32_t count = 0;
  while (arguments[count]) ++count;
  void* list = new_array(count);
  for (uint32_t i = 0; i < count; ++i) put(list, i, new_text(arguments[i]));
  call("$invokeMain", list);
  for (smelt_handle* task = NULL; (task = next_microtask()); smelt_handle_destroy(task))
    call("$invokeCallback", smelt_handle_reference(task));
}

int main(int argc, char** argv) {
  setlocale(LC_CTYPE, "C.UTF-8");
  smelt_status status = create();
  if (status == SMELT_OK) status = smelt_protect(run, (void*)(argv + (argc > 0)));
  if (status != SMELT_OK) fprintf(stderr, "%s: %s\n", argv[0], smelt_last_message());
  smelt_instance_destroy(instance);
  return status != SMELT_OK;
}
