// The run options, read from words.
#pragma once

#include "wasi/system.h"

#include <smelt/rt.h>

typedef enum runner_option {
#define SMELT_RUN_OPTION(id, name, value, help) RUNNER_##id,
#include "options.def"
} runner_option;

// A --dir, --dir-ro, --env or --listen.
typedef struct runner_grant {
  runner_option option;
  const char* value;
} runner_grant;

// Starts as all zeros, which stand for the defaults. Strings point into the words.
typedef struct runner_options {
  runner_grant* grants;  // from malloc
  size_t grant_count;
  const char* invoke;
  const char* argv0;
  const char* timeout_text;
  uint64_t timeout_microseconds;
  smelt_limits limits;
  uint64_t max_total_memory;
  uint64_t max_stack;
  uint64_t max_open_files;
  uint64_t max_threads;
  bool limits_threads;  // a cap of zero threads is meaningful
  bool inherit_env;
  bool trace_wasi;
  bool trap_unknown_imports;
} runner_options;

// Adds the words, which end with a null, to `options`. Returns false with the reason in `message`.
bool smelt_runner_read_options(runner_options* options, const char* const* words, char* message,
                               size_t message_size);

typedef union runner_address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
} runner_address;

// Reads "127.0.0.1:80", "localhost:80" or "[::1]:80". It never asks a name server.
bool smelt_runner_read_address(const char* text, runner_address* address);
