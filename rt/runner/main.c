// Runs a module as a program: reads the options, links, and calls `_start` or the export asked for.
#include "wasi/system.h"

#include <errno.h>
#include <smelt/backtrace.h>
#include <smelt/runner.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "finish.h"
#include "grants.h"
#include "host_process.h"
#include "program.h"
#include "values.h"
#include "words.h"

// Static, since the guest's other threads may still be running when main returns.
static struct {
  runner_program program;
  char** variable_words;
  const smelt_export* entry;  // null if there is nothing to call
  const char* result_types;
  char* room;
  smelt_value* values;  // aligned in it
} run;

static void read_options(runner_options* options, const char* const* built_in) {
  char message[512];
  if (!smelt_runner_read_options(options, built_in, message, sizeof message)) {
    smelt_runner_fail(RUNNER_EXIT_USAGE, "%s", message);
  }
  const char* text = smelt_runner_trusted_variable(SMELT_OPTIONS_VARIABLE);
  if (!text) return;
  run.variable_words = smelt_runner_split_words(text);
  if (!run.variable_words) {
    smelt_runner_fail(RUNNER_EXIT_USAGE, SMELT_OPTIONS_VARIABLE ": a quotation is not closed");
  }
  if (!smelt_runner_read_options(options, (const char* const*)run.variable_words, message,
                                 sizeof message)) {
    smelt_runner_fail(RUNNER_EXIT_USAGE, SMELT_OPTIONS_VARIABLE ": %s", message);
  }
}

static const smelt_export* find_function(const char* name) {
  const smelt_export* found = smelt_find_export(run.program.module, name, strlen(name));
  return found && found->item.kind == SMELT_FUNC ? found : NULL;
}

// Lists the first few exported functions, and returns how many there are.
static uint32_t list_functions(smelt_line* line) {
  enum { SHOWN = 12 };
  const smelt_module* module = run.program.module;
  uint32_t count = 0;
  for (uint32_t i = 0; i < module->export_count; i++) {
    const smelt_export* function = &module->exports[i];
    if (function->item.kind != SMELT_FUNC || ++count > SHOWN) continue;
    smelt_line_add(line, count == 1 ? "" : ", ");
    smelt_line_add_escaped(line, function->name.bytes, function->name.length);
  }
  if (count > SHOWN) smelt_line_add(line, " and %u more", count - SHOWN);
  if (count == 0) smelt_line_add(line, "none");
  return count;
}

// Without --invoke, a module needs `_start`, unless instantiating it is all it can be meant for.
static void choose_entry(const char* invoke) {
  run.entry = find_function(invoke ? invoke : "_start");
  if (run.entry) return;
  smelt_line functions = {0};
  uint32_t count = list_functions(&functions);
  if (invoke) {
    smelt_runner_fail(RUNNER_EXIT_FAILURE, "the module exports no function '%s' (it has: %s)",
                      invoke, functions.text);
  }
  if (count > 0 && !find_function("_initialize")) {
    smelt_runner_fail(
        RUNNER_EXIT_FAILURE,
        "the module exports no '_start'; choose a function with --invoke (it has: %s)",
        functions.text);
  }
}

static void read_arguments(int count, char** arguments) {
  const char* name = run.entry->name.bytes;
  const char* signature = run.entry->item.type;
  if (*signature == '{') signature = smelt_runner_next_type(signature);
  smelt_line types = {0};
  int expected = 0;
  const char* type = signature;
  for (; *type != ':'; type = smelt_runner_next_type(type)) {
    smelt_line_add(&types, "%s%s", expected++ ? ", " : "", smelt_runner_type_name(type));
  }
  run.result_types = type + 1;
  // A command reads its arguments through WASI.
  if (count != expected && (expected > 0 || strcmp(name, "_start") != 0)) {
    smelt_runner_fail(RUNNER_EXIT_USAGE, "%s(%s) takes %d argument%s, but got %d", name, types.text,
                      expected, expected == 1 ? "" : "s", count);
  }
  run.room = malloc((strlen(signature) + 1) * sizeof(smelt_value));
  if (!run.room) smelt_runner_fail(RUNNER_EXIT_FAILURE, "out of memory");
  run.values = (smelt_value*)(run.room + -(uintptr_t)run.room % sizeof(smelt_value));
  type = signature;
  for (int i = 0; i < expected; i++, type = smelt_runner_next_type(type)) {
    if (!smelt_runner_read_value(type, arguments[i], &run.values[i])) {
      smelt_runner_fail(RUNNER_EXIT_USAGE, "argument %d of %s: '%s' is not a valid %s", i + 1, name,
                        arguments[i], smelt_runner_type_name(type));
    }
  }
}

static void print_results(void) {
  const smelt_value* value = run.values;
  for (const char* type = run.result_types; *type; type = smelt_runner_next_type(type)) {
    smelt_line line = {0};
    smelt_runner_add_value(&line, type, *value++);
    if (puts(line.text) < 0 || fflush(stdout) != 0) {
      smelt_runner_fail(RUNNER_EXIT_FAILURE, "cannot write the results: %s", strerror(errno));
    }
  }
}

static void* run_guest(void* unused) {
  runner_program* program = &run.program;
  smelt_limit_stack(smelt_runner_stack_size(program));
  uint64_t cap = program->options.limits.memory_bytes;
  if (cap != 0 && cap <= SIZE_MAX) smelt_limit_exceptions((size_t)cap);
  smelt_runner_link(program);
  smelt_runner_check(program, smelt_instance_start(program->instance));
  const smelt_export* initialize = find_function("_initialize");
  if (initialize && initialize != run.entry && strcmp(initialize->item.type, ":") != 0) {
    smelt_runner_fail(RUNNER_EXIT_FAILURE, "'_initialize' must take and return nothing");
  }
  if (run.entry)
    smelt_runner_check(program, smelt_invoke(program->instance, run.entry, run.values));
  return unused;
}

int smelt_runner_main(const smelt_module* module, const char* const* options, int argc,
                      char** argv) {
  static const smelt_preload none = {0};
  return smelt_runner_main_linked(module, &none, options, argc, argv);
}

int smelt_runner_main_linked(const smelt_module* module, const smelt_preload* preloads,
                             const char* const* options, int argc, char** argv) {
  runner_program* program = &run.program;
  smelt_runner_prepare_process(&argc, &argv);
  program->preloads = preloads;
  program->module = module;
  read_options(&program->options, options);
  choose_entry(program->options.invoke);
  if (run.entry) read_arguments(argc > 0 ? argc - 1 : 0, argv + 1);

  if (program->options.timeout_text) {
    smelt_runner_arm_timeout(program->options.timeout_microseconds, program->options.timeout_text);
  }
  smelt_handle_faults();
  smelt_record_backtraces(true);
  program->wasi = smelt_runner_create_wasi(&program->options, argc, argv);

  if (program->options.max_stack) {  // it may be more than the process's own stack
    smelt_thread_handle thread;
    int error = smelt_runner_start_thread(program, &thread, run_guest, NULL);
    if (error) {
      smelt_runner_fail(RUNNER_EXIT_FAILURE, "cannot allocate the stack for --max-stack: %s",
                        strerror(error));
    }
    smelt_thread_join(thread);
  } else {
    run_guest(NULL);
  }
  smelt_runner_claim_ending();
  if (run.entry) print_results();
  return 0;
}
