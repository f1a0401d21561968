// Gives the guest its arguments, and the variables, directories and sockets that the options name.
#include "wasi/system.h"

#include <errno.h>
#include <smelt/runner.h>
#include <stdlib.h>
#include <string.h>

#include "finish.h"
#include "grants.h"
#include "host_process.h"

static void check(int error, const char* action, const char* subject) {
  if (error) {
    smelt_runner_fail(RUNNER_EXIT_FAILURE, "cannot %s '%s': %s", action, subject, strerror(error));
  }
}

// A copy of `text` up to `end`, or of all of it if that is null.
static char* copy_until(const char* text, const char* end) {
  char* copy = strdup(text);
  if (!copy) smelt_runner_fail(RUNNER_EXIT_FAILURE, "out of memory");
  if (end) copy[end - text] = '\0';
  return copy;
}

static const char* own_variable(const char* name) {
  size_t length = strlen(name);
  for (char** entry = smelt_runner_variables(); *entry; entry++) {
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return NULL;
}

static void grant_variable(smelt_wasi* wasi, const char* text) {
  const char* equals = strchr(text, '=');
  char* name = copy_until(text, equals);
  const char* value = equals ? equals + 1 : own_variable(name);
  if (value) check(smelt_wasi_set_variable(wasi, name, value), "set variable", name);
  free(name);
}

// The run options are not the guest's business.
static void grant_all_variables(smelt_wasi* wasi) {
  for (char** entry = smelt_runner_variables(); *entry; entry++) {
    bool is_ours = strncmp(*entry, SMELT_OPTIONS_VARIABLE "=", sizeof SMELT_OPTIONS_VARIABLE) == 0;
    if (!is_ours && **entry != '=' && strchr(*entry, '=')) grant_variable(wasi, *entry);
  }
}

static void grant_directory(smelt_wasi* wasi, const char* text, smelt_wasi_access access) {
  const char* separator = strstr(text, "::");
  char* host = copy_until(text, separator);
  check(smelt_wasi_add_directory(wasi, host, separator ? separator + 2 : host, access),
        "grant directory", host);
  free(host);
}

static void grant_listener(smelt_wasi* wasi, const char* text) {
  runner_address address;
  check(smelt_runner_read_address(text, &address) ? 0 : EINVAL, "listen on", text);
  int fd = smelt_runner_listen(&address);
  check(fd >= 0 ? smelt_wasi_add_listener(wasi, fd) : errno, "listen on", text);
}

// The folders that lead to the module or the executable were not granted.
static const char* program_name(const runner_options* options, const char* path) {
  if (options->argv0) return options->argv0;
  const char* slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

smelt_wasi* smelt_runner_create_wasi(const runner_options* options, int argc, char** argv) {
  smelt_wasi* wasi = smelt_wasi_create();
  if (!wasi) smelt_runner_fail(RUNNER_EXIT_FAILURE, "out of memory");
  if (options->trace_wasi) smelt_wasi_trace(wasi, STDERR_FILENO);
  for (int fd = 0; fd < 3; fd++) smelt_wasi_set_stream(wasi, (uint32_t)fd, fd);
  uint32_t descriptors = options->max_open_files ? (uint32_t)options->max_open_files
                                                 : SMELT_WASI_DEFAULT_DESCRIPTOR_LIMIT;
  smelt_wasi_limit_descriptors(wasi, descriptors);
  smelt_runner_allow_descriptors(descriptors);
  for (int i = 0; i < argc; i++) {
    const char* argument = i == 0 ? program_name(options, argv[0]) : argv[i];
    check(smelt_wasi_add_argument(wasi, argument), "pass argument", argument);
  }
  if (options->inherit_env) grant_all_variables(wasi);
  for (size_t i = 0; i < options->grant_count; i++) {
    runner_grant grant = options->grants[i];
    if (grant.option == RUNNER_ENV) grant_variable(wasi, grant.value);
    if (grant.option == RUNNER_DIR) grant_directory(wasi, grant.value, SMELT_WASI_READ_WRITE);
    if (grant.option == RUNNER_DIR_RO) grant_directory(wasi, grant.value, SMELT_WASI_READ_ONLY);
  }
  for (size_t i = 0; i < options->grant_count; i++) {
    if (options->grants[i].option == RUNNER_LISTEN) grant_listener(wasi, options->grants[i].value);
  }
  return wasi;
}
