// Links the module and serves wasi-threads, where a thread is one more instance of the module that
// shares the imported memory and the WASI context.
#include "wasi/system.h"

#include <smelt/module.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "finish.h"
#include "program.h"
#include "report.h"
#include "wasi/line.h"

enum {
  DEFAULT_STACK_SIZE = 8 << 20,
  HOST_STACK_SIZE = 1 << 20,  // covers the runtime's reserve and thread-local storage
  DEFAULT_MAX_THREADS = 128,
  MAX_THREAD_ID = 0x1fffffff,
};

// A status has eight bits, and a code that is not zero must not come out as success.
static int exit_status(uint32_t code) {
  uint8_t status = (uint8_t)code;
  return status == 0 && code != 0 ? RUNNER_EXIT_FAILURE : status;
}

void smelt_runner_check(const runner_program* program, smelt_status status) {
  if (status == SMELT_OK) return;
  smelt_runner_claim_ending();
  if (status == SMELT_EXITED) exit(exit_status(smelt_wasi_exit_code(program->wasi)));
  if (status == SMELT_ERROR_LINK || status == SMELT_ERROR_RESOURCES) {
    smelt_line line = {0};
    smelt_line_add_text(&line, smelt_last_message());
    smelt_runner_fail(RUNNER_EXIT_FAILURE, "cannot instantiate the module: %s", line.text);
  }
  smelt_runner_report_trap();
  _exit(RUNNER_EXIT_TRAP);
}

// A thread's instance imports the first one's memory, and so shares its cap.
static smelt_status create_instance(const runner_program* program, smelt_instance** instance) {
  const runner_options* options = &program->options;
  smelt_status status =
      smelt_instance_create(program->module, program->imports, &options->limits, instance);
  if (status != SMELT_OK || options->max_total_memory == 0) return status;
  status = smelt_instance_limit(*instance, options->max_total_memory);
  if (status != SMELT_OK) smelt_instance_destroy(*instance);
  return status;
}

// ---- Threads ----

size_t smelt_runner_stack_size(const runner_program* program) {
  return program->options.max_stack ? (size_t)program->options.max_stack : DEFAULT_STACK_SIZE;
}

int smelt_runner_start_thread(const runner_program* program, smelt_thread_handle* thread,
                              void* (*body)(void*), void* argument) {
  size_t size = (smelt_runner_stack_size(program) + HOST_STACK_SIZE) & ~(size_t)0xffff;
  return smelt_thread_start(thread, size, body, argument);
}

typedef struct guest_thread {
  runner_program* program;
  smelt_instance* instance;
  uint32_t id;
  uint32_t argument;
} guest_thread;

static void* run_thread(void* argument) {
  guest_thread thread = *(guest_thread*)argument;
  free(argument);
  runner_program* program = thread.program;
  smelt_limit_stack(smelt_runner_stack_size(program));
  smelt_runner_check(program, smelt_instance_start(thread.instance));
  smelt_value values[] = {{.i32 = thread.id}, {.i32 = thread.argument}};
  smelt_runner_check(program, smelt_invoke(thread.instance, program->thread_entry, values));
  smelt_instance_destroy(thread.instance);
  program->live_threads--;
  return NULL;
}

static bool launch(runner_program* program, uint32_t id, uint32_t argument) {
  guest_thread* thread = malloc(sizeof *thread);
  if (!thread) return false;
  *thread = (guest_thread){program, NULL, id, argument};
  if (create_instance(program, &thread->instance) == SMELT_OK) {
    smelt_thread_handle handle;
    if (smelt_runner_start_thread(program, &handle, run_thread, thread) == 0) {
      smelt_thread_detach(handle);
      return true;
    }
    smelt_instance_destroy(thread->instance);
  }
  free(thread);
  return false;
}

static int32_t spawn(void* user, uint32_t argument) {
  runner_program* program = user;
  const runner_options* options = &program->options;
  uint64_t most = options->limits_threads ? options->max_threads : DEFAULT_MAX_THREADS;
  if (program->live_threads++ < most && program->last_thread_id < MAX_THREAD_ID) {
    uint32_t id = ++program->last_thread_id;
    if (id <= MAX_THREAD_ID && launch(program, id, argument)) return (int32_t)id;
  }
  program->live_threads--;
  return -1;
}

// Threads need their entry, and WASI's memory must be an import. Every imported memory must be
// shared, or one thread could move it under another by growing it.
static void offer_threads(runner_program* program) {
  const smelt_module* module = program->module;
  const char* name = "wasi_thread_start";
  const smelt_export* entry = smelt_find_export(module, name, strlen(name));
  if (program->preload_count > 0) return;  // their instances would serve all threads at once
  if (!entry || entry->item.kind != SMELT_FUNC || strcmp(entry->item.type, "ii:") != 0) return;
  const smelt_memory* memory = program->guest_memory;
  bool imported = false;
  for (uint32_t i = 0; i < module->import_count; i++) {
    const smelt_extern* import = &program->imports[i];
    if (import->kind != SMELT_MEMORY) continue;
    if (!import->as.memory->type.shared) return;
    imported |= import->as.memory == memory;
  }
  if (!imported) return;
  program->thread_entry = entry;
  smelt_wasi_set_spawner(program->wasi, spawn, program);
}

// ---- Imports ----

static void add_import_name(smelt_line* line, const smelt_import* import) {
  smelt_line_add_escaped(line, import->module.bytes, import->module.length);
  smelt_line_add(line, ".");
  smelt_line_add_escaped(line, import->name.bytes, import->name.length);
}

static void* allocate(size_t count, size_t size) {
  void* bytes = calloc(count + 1, size);
  if (!bytes) smelt_runner_fail(RUNNER_EXIT_FAILURE, "out of memory");
  return bytes;
}

static smelt_extern find_preloaded(const runner_program* program, const smelt_import* import) {
  for (size_t i = 0; i < program->preload_count; i++) {
    const smelt_preload* preload = &program->preloads[i];
    if (strlen(preload->name) != import->module.length ||
        strcmp(preload->name, import->module.bytes) != 0)
      continue;
    const smelt_export* found =
        smelt_find_export(preload->module, import->name.bytes, import->name.length);
    if (found) return smelt_instance_export(program->instances[i], found);
  }
  return (smelt_extern){.kind = SMELT_MISSING};
}

// All but WASI's functions, for which it gives SMELT_MISSING.
static smelt_extern provide(void* user, const smelt_import* import) {
  runner_program* program = user;
  smelt_extern found = find_preloaded(program, import);
  if (found.kind) return found;
  if (import->item.kind == SMELT_MEMORY) {
    smelt_memory* memory = allocate(0, sizeof *memory);
    smelt_runner_check(program,
                       smelt_memory_init(memory, import->item.memory, &program->options.limits));
    return (smelt_extern){SMELT_MEMORY, {.memory = memory}};
  }
  if (smelt_wasi_resolve(program->wasi, import).kind) return found;
  found = smelt_emscripten_import(import);
  if (!found.kind && program->options.trap_unknown_imports) found = smelt_trapping_import(import);
  if (found.kind) return found;
  smelt_line line = {0};
  add_import_name(&line, import);
  smelt_runner_fail(RUNNER_EXIT_FAILURE, "nothing provides the import %s", line.text);
}

// WASI's memory is the export "memory". Failing that, it is the first one imported or exported.
static void choose_memory(runner_program* program) {
  const smelt_module* module = program->module;
  const smelt_export* named = smelt_find_export(module, "memory", strlen("memory"));
  for (uint32_t i = 0; i < module->export_count; i++) {
    const smelt_export* candidate = &module->exports[i];
    if (candidate->item.kind == SMELT_MEMORY && (candidate == named || !program->guest_memory)) {
      program->guest_memory = smelt_instance_export(program->instance, candidate).as.memory;
    }
  }
  smelt_wasi_set_memory(program->wasi, program->guest_memory);
}

// The latest instance joins the others' cap.
static void apply_total_limit(const runner_program* program) {
  uint64_t total = program->options.max_total_memory;
  if (total != 0)
    smelt_runner_check(
        program, smelt_instances_limit(program->instances, program->preload_count + 1, total));
}

// Its WASI calls use its own memory.
static void start_next_preload(runner_program* program) {
  const smelt_module* module = program->preloads[program->preload_count].module;
  smelt_instance** instance = &program->instances[program->preload_count];
  smelt_extern* imports = allocate(module->import_count, sizeof *imports);
  smelt_runner_check(program, smelt_instance_link(module, imports, provide, program,
                                                  (smelt_provider*)program->wasi,
                                                  &program->options.limits, instance));
  free(imports);
  apply_total_limit(program);
  smelt_runner_check(program, smelt_instance_start(*instance));
  program->preload_count++;
}

void smelt_runner_link(runner_program* program) {
  size_t count = 0;
  while (program->preloads[count].module) count++;
  program->instances = (smelt_instance**)allocate(count, sizeof(smelt_instance*));
  while (program->preload_count < count) start_next_preload(program);

  const smelt_module* module = program->module;
  program->imports = allocate(module->import_count, sizeof *program->imports);
  for (uint32_t i = 0; i < module->import_count; i++) {
    smelt_extern found = provide(program, &module->imports[i]);
    program->imports[i] =
        found.kind ? found : smelt_wasi_resolve(program->wasi, &module->imports[i]);
    if (found.kind == SMELT_MEMORY && !program->guest_memory)
      program->guest_memory = found.as.memory;
  }
  smelt_runner_check(program, smelt_instance_create(module, program->imports,
                                                    &program->options.limits, &program->instance));
  program->instances[count] = program->instance;
  apply_total_limit(program);
  choose_memory(program);
  offer_threads(program);
}
