// Carries out the requests that script_host.h describes.
#include "script_host.h"

#include <inttypes.h>
#include <smelt/gc.h>
#include <smelt/threading.h>
#include <stdarg.h>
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

// One for each thread. They share the modules and the instances.
typedef struct script_host {
  const smelt_module* const* modules;
  size_t module_count;
  bool guarded;
  script_instance* instances;
  size_t instance_count;

  const char *input, *input_end;
  char* output;
  size_t output_size;
  registration* registrations;
  size_t registration_count;
  struct script_host** threads;
  size_t thread_count;
  smelt_thread_handle handle;
} script_host;

static _Thread_local script_host* current;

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

static bool read_word(word* out) {
  while (current->input < current->input_end && *current->input <= ' ') current->input++;
  size_t length = 0;
  while (current->input < current->input_end && *current->input > ' ' &&
         length + 1 < sizeof out->text) {
    out->text[length++] = *current->input++;
  }
  out->text[length] = '\0';
  return length > 0;
}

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

// Floats go by their bits, so that no NaN changes on the way. Returns what keeps an anyref alive.
static smelt_handle* read_value(smelt_instance* instance, smelt_value* value) {
  smelt_handle* handle = NULL;
  char type = read_type();
  uint64_t low = read_number();
  uint64_t high = read_number();
  switch (type) {
    case 'i':
    case 'f': value->i32 = (uint32_t)low; break;
    case 'v': value->v128 = (smelt_v128){low, high}; break;
    case 'r': value->ref = (void*)(uintptr_t)low; break;
    case 'a':
      if (smelt_to_anyref(smelt_guest_of(instance), (void*)(uintptr_t)low, &value->ref) == SMELT_OK)
        smelt_handle_create(smelt_guest_of(instance), value->ref, &handle);
      break;
    default: value->i64 = low;
  }
  return handle;
}

// ---- Answers ----

static void answer_bytes(const char* bytes, size_t size) {
  current->output = resize(current->output, current->output_size + size, 1);
  if (size > 0) memcpy(current->output + current->output_size, bytes, size);
  current->output_size += size;
}

__attribute__((format(printf, 1, 2))) static void answer(const char* format, ...) {
  char text[128];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  answer_bytes(text, strlen(text));
}

static void print_value(smelt_instance* instance, char type, const void* object) {
  uint32_t narrow = 0;
  uintptr_t reference = 0;
  uint64_t halves[2] = {0, 0};
  if (type == 'i' || type == 'f') {
    memcpy(&narrow, object, sizeof narrow);
  } else if (type == 'r') {
    memcpy(&reference, object, sizeof reference);
  } else if (type == 'a') {
    void* anyref = *(void* const*)object;
    halves[1] = smelt_form_of(smelt_guest_of(instance), anyref);
    if (halves[1] == SMELT_FORM_EXTERN)
      smelt_to_externref(smelt_guest_of(instance), anyref, &anyref);
    reference = (uintptr_t)anyref;
  } else {
    memcpy(halves, object, type == 'v' ? sizeof halves : sizeof *halves);
  }
  answer(" %" PRIx64 " %" PRIx64, halves[0] | narrow | reference, halves[1]);
}

static void print_status(smelt_status status) {
  if (status == SMELT_OK) {
    answer("ok");
  } else if (status == SMELT_TRAP_UNCAUGHT_EXCEPTION) {
    answer("exception");
  } else {
    bool is_trap = status < SMELT_EXITED || status > SMELT_ERROR_RESOURCES;
    answer("%s %s", is_trap ? "trap" : "error", smelt_status_text(status));
  }
}

// ---- The commands ----

static bool same_name(smelt_name a, smelt_name b) {
  return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static const smelt_export* find_export(const script_instance* owner, smelt_name name) {
  return owner->started ? smelt_find_export(owner->module, name.bytes, name.length) : NULL;
}

static smelt_lock spectest_lock = SMELT_UNLOCKED;

static smelt_extern resolve(const script_host* host, const smelt_import* import) {
  const smelt_extern missing = {.kind = SMELT_MISSING};
  for (size_t i = host->registration_count; i-- > 0;) {
    if (!same_name(host->registrations[i].name, import->module)) continue;
    const script_instance* owner = &host->instances[host->registrations[i].instance];
    const smelt_export* which = find_export(owner, import->name);
    return which != NULL ? smelt_instance_export(owner->instance, which) : missing;
  }
  if (!same_name(import->module, (smelt_name){"spectest", sizeof "spectest" - 1})) return missing;
  smelt_lock_take(&spectest_lock);
  smelt_extern found = smelt_spectest_export(import->name, host->guarded);
  smelt_lock_leave(&spectest_lock);
  return found;
}

static void instantiate(script_host* host) {
  script_instance made = {.module = host->modules[read_index(host->module_count)]};
  size_t number = read_index(host->instance_count);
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
  host->instances[number] = made;

  if (status == SMELT_ERROR_LINK) {
    answer("unlinkable %s", all_found ? "incompatible import type" : "unknown import");
  } else {
    print_status(status);
  }
}

static void register_instance(script_host* host) {
  registration entry = {.instance = read_index(host->instance_count)};
  entry.name = read_name();
  host->registrations = resize(host->registrations, host->registration_count, sizeof entry);
  host->registrations[host->registration_count++] = entry;
  answer("ok");
}

// Answers the request itself if there is no such export.
static const smelt_export* read_export(const script_instance* owner) {
  smelt_name name = read_name();
  const smelt_export* which = find_export(owner, name);
  free((void*)name.bytes);
  if (which == NULL) answer("error %s", owner->started ? "no such export" : "no instance");
  return which;
}

static void invoke(const script_instance* owner) {
  const smelt_export* which = read_export(owner);
  size_t argument_count = (size_t)read_number();
  smelt_value* values = resize(NULL, argument_count, sizeof *values);
  smelt_handle** handles = (smelt_handle**)resize(NULL, argument_count, sizeof(smelt_handle*));
  for (size_t i = 0; i < argument_count; ++i) handles[i] = read_value(owner->instance, &values[i]);
  size_t result_count = (size_t)read_number();
  values = resize(values, argument_count + result_count, sizeof *values);

  smelt_status status = SMELT_ERROR_LINK;
  if (which != NULL) {
    status = smelt_invoke(owner->instance, which, values);
    print_status(status);
  }
  for (size_t i = 0; i < result_count; ++i) {
    char type = read_type();
    if (status == SMELT_OK) print_value(owner->instance, type, &values[i]);
  }
  for (size_t i = 0; i < argument_count; ++i) smelt_handle_destroy(handles[i]);
  free((void*)handles);
  free(values);
}

static void get(const script_instance* owner) {
  const smelt_export* which = read_export(owner);
  char type = read_type();
  if (which == NULL) return;
  answer("ok");
  print_value(owner->instance, type, smelt_instance_export(owner->instance, which).as.global.value);
}

// ---- Threads ----

static void* serve(void* argument);

static void start_thread(script_host* host) {
  size_t length = (size_t)read_number();
  require(length <= (size_t)(host->input_end - host->input), "a request is cut short");
  script_host* thread = resize(NULL, 0, sizeof *thread);
  *thread = (script_host){host->modules,
                          host->module_count,
                          host->guarded,
                          host->instances,
                          host->instance_count,
                          .input = host->input,
                          .input_end = host->input + length};
  host->input += length;
  host->threads =
      (script_host**)resize((void*)host->threads, host->thread_count, sizeof(script_host*));
  host->threads[host->thread_count++] = thread;
  require(smelt_thread_start(&thread->handle, STACK_BYTES, serve, thread) == 0,
          "a thread cannot start");
  answer("ok");
}

static void wait_for_thread(script_host* host) {
  size_t position = read_index(host->thread_count--);
  script_host* thread = host->threads[position];
  for (size_t i = position; i < host->thread_count; ++i) host->threads[i] = host->threads[i + 1];
  smelt_thread_join(thread->handle);
  answer_bytes(thread->output, thread->output_size);
  free(thread->output);
  free(thread);
  answer("ok");
}

// ---- Serving ----

static script_host first_host;

static void carry_out(script_host* host, const char* verb) {
  if (strcmp(verb, "new") == 0) {
    instantiate(host);
  } else if (strcmp(verb, "register") == 0) {
    register_instance(host);
  } else if (strcmp(verb, "invoke") == 0) {
    invoke(&host->instances[read_index(host->instance_count)]);
  } else if (strcmp(verb, "thread") == 0) {
    start_thread(host);
  } else if (strcmp(verb, "wait") == 0) {
    wait_for_thread(host);
  } else {
    require(strcmp(verb, "get") == 0, "a request is unknown");
    get(&host->instances[read_index(host->instance_count)]);
  }
}

static void* serve(void* argument) {
  script_host* host = current = argument;
  smelt_limit_stack(STACK_BYTES);
  for (word verb; read_word(&verb);) {
    carry_out(host, verb.text);
    answer("\n");
    if (host != &first_host) continue;
    // If the next request crashes, the answers so far say which one it was.
    fwrite(host->output, 1, host->output_size, stdout);
    fflush(stdout);
    host->output_size = 0;
  }
  for (size_t i = 0; i < host->registration_count; ++i)
    free((void*)host->registrations[i].name.bytes);
  free(host->registrations);
  free((void*)host->threads);
  return NULL;
}

static char* read_input(size_t* size) {
  char* text = NULL;
  *size = 0;
  for (size_t room = 1 << 16; !feof(stdin) && !ferror(stdin); room *= 2) {
    text = resize(text, *size + room, 1);
    *size += fread(text + *size, 1, room, stdin);
  }
  return text;
}

int smelt_script_main(const smelt_module* const* modules, size_t module_count, bool guarded) {
  size_t size = 0;
  char* input = read_input(&size);
  script_host* host = current = &first_host;
  *host = (script_host){modules, module_count, guarded, .input = input, .input_end = input + size};
  host->instance_count = (size_t)read_number();
  host->instances = calloc(host->instance_count + 1, sizeof *host->instances);
  require(host->instances != NULL, "out of memory");
  if (guarded) smelt_handle_faults();
  serve(host);
  // Later instances first, since they may import from earlier ones.
  for (size_t i = host->instance_count; i-- > 0;)
    smelt_instance_destroy(host->instances[i].instance);
  free(host->instances);
  free(host->output);
  free(input);
  return 0;
}
