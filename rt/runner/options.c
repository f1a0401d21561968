// Reads the run options. The smelt command and every built executable share this code.
#include "wasi/system.h"

#include <smelt/runner.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "quantity.h"

enum { KIB = 1 << 10, SECOND = 1000000 };

static bool read_between(const char* text, runner_quantity kind, uint64_t least, uint64_t most,
                         uint64_t* value) {
  return smelt_runner_read_quantity(text, kind, value) && *value >= least && *value <= most;
}

bool smelt_runner_read_address(const char* text, runner_address* address) {
  const char* colon = strrchr(text, ':');
  char host[64];
  uint64_t port = 0;
  if (!colon || (size_t)(colon - text) >= sizeof host) return false;
  if (!read_between(colon + 1, RUNNER_COUNT, 0, UINT16_MAX, &port)) return false;
  size_t length = (size_t)(colon - text);
  memcpy(host, text, length);
  host[length] = '\0';
  memset(address, 0, sizeof *address);
  if (host[0] == '[' && host[length - 1] == ']') {
    host[length - 1] = '\0';
    address->v6.sin6_family = AF_INET6;
    address->v6.sin6_port = htons((uint16_t)port);
    return inet_pton(AF_INET6, host + 1, &address->v6.sin6_addr) == 1;
  }
  address->v4.sin_family = AF_INET;
  address->v4.sin_port = htons((uint16_t)port);
  const char* numeric = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
  return inet_pton(AF_INET, numeric, &address->v4.sin_addr) == 1;
}

// These two return null, or what the option's value should have been.

static const char* check_grant(runner_option option, const char* value) {
  if (option == RUNNER_ENV) return *value && *value != '=' ? NULL : "NAME or NAME=VALUE";
  if (option == RUNNER_LISTEN) {
    runner_address address;
    return smelt_runner_read_address(value, &address) ? NULL : "an address such as 127.0.0.1:8080";
  }
  const char* separator = strstr(value, "::");
  return *value && separator != value && (!separator || separator[2]) ? NULL
                                                                      : "HOST or HOST::GUEST";
}

static const char* apply(runner_options* options, runner_option option, const char* value) {
  switch (option) {
    case RUNNER_DIR:
    case RUNNER_DIR_RO:
    case RUNNER_ENV:
    case RUNNER_LISTEN:
      options->grants[options->grant_count++] = (runner_grant){option, value};
      return check_grant(option, value);
    case RUNNER_INVOKE: options->invoke = value; break;
    case RUNNER_ARGV0: options->argv0 = value; break;
    case RUNNER_TIMEOUT:
      options->timeout_text = value;
      return read_between(value, RUNNER_DURATION, 1, (uint64_t)INT32_MAX * SECOND,
                          &options->timeout_microseconds)
                 ? NULL
                 : "a duration above zero, such as 2s or 500ms";
    case RUNNER_MAX_MEMORY:
    case RUNNER_MAX_TOTAL_MEMORY:
      return read_between(value, RUNNER_SIZE, 1, UINT64_MAX,
                          option == RUNNER_MAX_MEMORY ? &options->limits.memory_bytes
                                                      : &options->max_total_memory)
                 ? NULL
                 : "a size above zero, such as 64MiB";
    case RUNNER_MAX_STACK:
      return read_between(value, RUNNER_SIZE, 16ULL * KIB, SIZE_MAX / 2, &options->max_stack)
                 ? NULL
                 : "a size of at least 16KiB";
    case RUNNER_MAX_TABLE_ELEMENTS:
      return read_between(value, RUNNER_COUNT, 1, UINT64_MAX, &options->limits.table_elements)
                 ? NULL
                 : "a number above zero";
    case RUNNER_MAX_THREADS:
      options->limits_threads = true;
      return read_between(value, RUNNER_COUNT, 0, INT32_MAX, &options->max_threads) ? NULL
                                                                                    : "a number";
    case RUNNER_MAX_OPEN_FILES:
      return read_between(value, RUNNER_COUNT, 3, INT32_MAX, &options->max_open_files)
                 ? NULL
                 : "a number of at least 3";
    case RUNNER_INHERIT_ENV: options->inherit_env = true; break;
    case RUNNER_TRACE_WASI: options->trace_wasi = true; break;
    case RUNNER_TRAP_UNKNOWN_IMPORTS: options->trap_unknown_imports = true; break;
  }
  return NULL;
}

static const struct {
  char name[24];
  bool takes_value;
} known[] = {
#define SMELT_RUN_OPTION(id, name, value, help) {name, sizeof(value) > 1},
#include "options.def"
};
enum { KNOWN_COUNT = sizeof known / sizeof *known };

// Finds the option in "--name" or "--name=value". KNOWN_COUNT if there is none.
static size_t find_option(const char* word, const char** value) {
  size_t length = strcspn(word, "=");
  *value = word[length] ? word + length + 1 : NULL;
  size_t i = 0;
  while (i < KNOWN_COUNT && (strncmp(word, known[i].name, length) != 0 || known[i].name[length])) {
    i++;
  }
  return i;
}

bool smelt_runner_read_options(runner_options* options, const char* const* words, char* message,
                               size_t message_size) {
  size_t count = 0;
  while (words && words[count]) count++;
  if (count == 0) return true;
  runner_grant* grants = realloc(options->grants, (options->grant_count + count) * sizeof *grants);
  if (!grants) {
    snprintf(message, message_size, "out of memory");
    return false;
  }
  options->grants = grants;

  for (size_t i = 0; i < count; i++) {
    const char* value = NULL;
    size_t option = find_option(words[i], &value);
    if (option == KNOWN_COUNT || (value && !known[option].takes_value)) {
      snprintf(message, message_size, "unknown run option '%s'", words[i]);
      return false;
    }
    if (!value) value = known[option].takes_value ? words[++i] : "";
    if (!value) {
      snprintf(message, message_size, "%s needs a value", known[option].name);
      return false;
    }
    const char* expected = apply(options, (runner_option)option, value);
    if (expected) {
      snprintf(message, message_size, "%s '%s': expected %s", known[option].name, value, expected);
      return false;
    }
  }
  return true;
}

bool smelt_runner_check_options(const char* const* options, char* message, size_t message_size) {
  runner_options read = {0};
  bool good = smelt_runner_read_options(&read, options, message, message_size);
  free(read.grants);
  return good;
}
