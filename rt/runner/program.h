// A running module: its imports, and one instance of it for each of its threads.
#pragma once

#include <smelt/runner.h>
#include <smelt/threading.h>
#include <smelt/wasi.h>

#include "options.h"

typedef struct runner_program {
  const smelt_module* module;
  const smelt_preload* preloads;
  smelt_instance** instances;  // of the preloads so far, with room for one more
  size_t preload_count;
  runner_options options;
  smelt_wasi* wasi;
  smelt_extern* imports;
  smelt_instance* instance;          // the main thread's
  const smelt_memory* guest_memory;  // the one that WASI calls use

  const smelt_export* thread_entry;
  _Atomic uint32_t live_threads;
  _Atomic uint32_t last_thread_id;
} runner_program;

// Starts the preloads. Then it provides the imports and creates the main thread's instance, without
// starting it.
void smelt_runner_link(runner_program* program);

// Returns if `status` is SMELT_OK. Otherwise it ends the process, and with it every thread.
void smelt_runner_check(const runner_program* program, smelt_status status);

// The stack that each thread's guest code may use.
size_t smelt_runner_stack_size(const runner_program* program);

// Starts a thread that has room for that stack. Returns zero or an errno value.
int smelt_runner_start_thread(const runner_program* program, smelt_thread_handle* thread,
                              void* (*body)(void*), void* argument);
