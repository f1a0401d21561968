// Carries out the requests that script_host.h describes.
#include "script_host.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spectest.h"

enum { STACK_BYTES = 8 << 20 };

typedef struct script_instance {
  const smelt_module* module;
  smelt_instance* instance;
  bool started;
} script_instance;

typedef struct registration {
  smelt_name name;
  size_t instance;
} registration;

typedef struct script_host {
  const smelt_module* const* modules;
  size_t module_count;
  bool guarded;
  script_instance* instances;
  size_t instance_count;
  registration* registrations;
  size_t registration_count;
} script_host;

static void require(bool condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "the script's host cannot go on: %s\n", what);
  exit(1);
}

static void* resize(void* array, size_t count, size_t size) {
  void* resized = realloc(array, (count + 1) * size);
  require(resized != NULL, "out of memory");
  return resized;
}

// ---- Requests ----

typedef struct word {
  char text[24];
} word;

static bool read_word(word* out) { return scanf("%23s", out->text) == 1; }

static word read_operand(void) {
  word operand;
  require(read_word(&operand), "a request is cut short");
  return operand;
}

static uint64_t read_number(void) { return strtoull(read_operand().text, NULL, 16); }

static char read_type(void) { return read_operand().text[0]; }

static size_t read_index(size_t count) {
  uint64_t index = read_number();
  require(index < count, "a request names nothing");
  return (size_t)index;
}

// The caller frees its bytes.
static smelt_name read_name(void) {
  uint32_t length = (uint32_t)read_number();
  char* bytes = resize(NULL, length, 1);
  for (uint32_t i = 0; i < length; ++i) bytes[i] = (char)read_number();
  bytes[length] = '\0';
  return (smelt_name){bytes, length};
}

// Floats go by their bits, so that no NaN changes on the way.
static void read_value(smelt_value* value) {
  char type = read_type();
  uint64_t low = read_number();
  uint64_t high = read_number();
  switch (type) {
    case 'i':
    case 'f': value->i32 = (uint32_t)low; break;
    case 'v': value->v128 = (smelt_v128){low, high}; break;
    case 'r': value->ref = (void*)(uintptr_t)low; break;
    default: value->i64 = low;
  }
}

// ---- Answers ----

static void print_value(char type, const void* object) {
  uint32_t narrow = 0;
  uintptr_t reference = 0;
  uint64_t halves[2] = {0, 0};
  if (type == 'i' || type == 'f') {
    memcpy(&narrow, object, sizeof narrow);
  } else if (type == 'r') {
    memcpy(&reference, object, sizeof reference);
  } else {
    memcpy(halves, object, type == 'v' ? sizeof halves : sizeof *halves);
  }
  printf(" %" PRIx64 " %" PRIx64, halves[0] | narrow | reference, halves[1]);
}

static void print_status(smelt_status status) {
  if (status == SMELT_OK) {
    printf("ok");
  } else if (status == SMELT_TRAP_UNCAUGHT_EXCEPTION) {
    printf("exception");
  } else {
    printf("%s %s", status < SMELT_EXITED ? "trap" : "error", smelt_status_text(status));
  }
}

// ---- The commands ----

static bool same_name(smelt_name a, smelt_name b) {
  return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static const smelt_export* find_export(const script_instance* owner, smelt_name name) {
  return owner->started ? smelt_find_export(owner->module, name.bytes, name.length) : NULL;
}

static smelt_extern resolve(const script_host* host, const smelt_import* import) {
  const smelt_extern missing = {.kind = SMELT_MISSING};
  for (size_t i = host->registration_count; i-- > 0;) {
    if (!same_name(host->registrations[i].name, import->module)) continue;
    const script_instance* owner = &host->instances[host->registrations[i].instance];
    const smelt_export* which = find_export(owner, import->name);
    return which != NULL ? smelt_instance_export(owner->instance, which) : missing;
  }
  if (!same_name(import->module, (smelt_name){"spectest", sizeof "spectest" - 1})) return missing;
  return smelt_spectest_export(import->name, host->guarded);
}

static void instantiate(script_host* host) {
  script_instance made = {.module = host->modules[read_index(host->module_count)]};
  smelt_extern* imports = resize(NULL, made.module->import_count, sizeof *imports);
  bool all_found = true;
  for (uint32_t i = 0; i < made.module->import_count; ++i) {
    imports[i] = resolve(host, &made.module->imports[i]);
    all_found = all_found && imports[i].kind != SMELT_MISSING;
  }
  smelt_status status = smelt_instance_create(made.module, imports, NULL, &made.instance);
  free(imports);
  if (status == SMELT_OK) {
    smelt_instance_skip_initialize(made.instance);
    status = smelt_instance_start(made.instance);
  } else {
    made.instance = NULL;
  }
  made.started = status == SMELT_OK;
  host->instances = resize(host->instances, host->instance_count, sizeof made);
  host->instances[host->instance_count++] = made;

  if (status == SMELT_ERROR_LINK) {
    printf("unlinkable %s", all_found ? "incompatible import type" : "unknown import");
  } else {
    print_status(status);
  }
}

static void register_instance(script_host* host) {
  registration entry = {.instance = read_index(host->instance_count)};
  entry.name = read_name();
  host->registrations = resize(host->registrations, host->registration_count, sizeof entry);
  host->registrations[host->registration_count++] = entry;
  printf("ok");
}

// Answers the request itself if there is no such export.
static const smelt_export* read_export(const script_instance* owner) {
  smelt_name name = read_name();
  const smelt_export* which = find_export(owner, name);
  free((void*)name.bytes);
  if (which == NULL) printf("error %s", owner->started ? "no such export" : "no instance");
  return which;
}

static void invoke(const script_instance* owner) {
  const smelt_export* which = read_export(owner);
  size_t argument_count = (size_t)read_number();
  smelt_value* values = resize(NULL, argument_count, sizeof *values);
  for (size_t i = 0; i < argument_count; ++i) read_value(&values[i]);
  size_t result_count = (size_t)read_number();
  values = resize(values, argument_count + result_count, sizeof *values);

  smelt_status status = SMELT_ERROR_LINK;
  if (which != NULL) {
    status = smelt_invoke(owner->instance, which, values);
    print_status(status);
  }
  for (size_t i = 0; i < result_count; ++i) {
    char type = read_type();
    if (status == SMELT_OK) print_value(type, &values[i]);
  }
  free(values);
}

static void get(const script_instance* owner) {
  const smelt_export* which = read_export(owner);
  char type = read_type();
  if (which == NULL) return;
  printf("ok");
  print_value(type, smelt_instance_export(owner->instance, which).as.global.value);
}

// Later instances first, since they may import from earlier ones.
static void release(script_host* host) {
  for (size_t i = host->instance_count; i-- > 0;) {
    smelt_instance_destroy(host->instances[i].instance);
  }
  for (size_t i = 0; i < host->registration_count; ++i) {
    free((void*)host->registrations[i].name.bytes);
  }
  free(host->instances);
  free(host->registrations);
}

int smelt_script_main(const smelt_module* const* modules, size_t module_count, bool guarded) {
  script_host host = {.modules = modules, .module_count = module_count, .guarded = guarded};
  if (guarded) smelt_handle_faults();
  smelt_limit_stack(STACK_BYTES);
  for (word verb; read_word(&verb);) {
    if (strcmp(verb.text, "new") == 0) {
      instantiate(&host);
    } else if (strcmp(verb.text, "register") == 0) {
      register_instance(&host);
    } else if (strcmp(verb.text, "invoke") == 0) {
      invoke(&host.instances[read_index(host.instance_count)]);
    } else {
      require(strcmp(verb.text, "get") == 0, "a request is unknown");
      get(&host.instances[read_index(host.instance_count)]);
    }
    // If the next request crashes, the answers so far say which one it was.
    printf("\n");
    fflush(stdout);
  }
  release(&host);
  return 0;
}
