// Gives the guest its arguments, and the variables, directories and sockets that the options name.
#include "wasi/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <smelt/runner.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "finish.h"
#include "grants.h"

static void check(int error, const char* action, const char* subject) {
  if (error) {
    smelt_runner_fail(RUNNER_EXIT_FAILURE, "cannot %s '%s': %s", action, subject, strerror(error));
  }
}

// If the process starts with a standard stream closed, the next file opened would take its number
// and receive what is meant for the stream.
static void occupy_standard_streams(void) {
  struct pollfd streams[] = {{.fd = 0}, {.fd = 1}, {.fd = 2}};
  if (poll(streams, 3, 0) <= 0) return;
  for (int fd = 0; fd < 3; fd++) {
    if ((streams[fd].revents & POLLNVAL) && fcntl(fd, F_GETFD) < 0) {
      check(open("/dev/null", O_RDWR) < 0 ? errno : 0, "open", "/dev/null");
    }
  }
}

// A guest at its limit must leave some over, for resolving its paths and reporting its trap.
static void raise_descriptor_limit(uint64_t guest_count) {
  enum { HOST_ALLOWANCE = 64 };
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) < 0) return;
  rlim_t wanted = guest_count + HOST_ALLOWANCE;
  if (limit.rlim_cur >= wanted) return;
  limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A copy of `text` up to `end`, or of all of it if that is null.
static char* copy_until(const char* text, const char* end) {
  char* copy = end ? strndup(text, (size_t)(end - text)) : strdup(text);
  if (!copy) smelt_runner_fail(RUNNER_EXIT_FAILURE, "out of memory");
  return copy;
}

static void grant_variable(smelt_wasi* wasi, const char* text) {
  const char* equals = strchr(text, '=');
  char* name = copy_until(text, equals);
  const char* value = equals ? equals + 1 : getenv(name);
  if (value) check(smelt_wasi_set_variable(wasi, name, value), "set variable", name);
  free(name);
}

// The run options are not the guest's business.
static void grant_all_variables(smelt_wasi* wasi) {
  extern char** environ;  // NOLINT(readability-redundant-declaration): not every system declares it
  for (char** entry = environ; *entry; entry++) {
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
  socklen_t size = address.any.sa_family == AF_INET ? sizeof address.v4 : sizeof address.v6;
  int fd = socket(address.any.sa_family, SOCK_STREAM, 0);
  int yes = 1;
  bool listening = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
                   bind(fd, &address.any, size) == 0 && listen(fd, SOMAXCONN) == 0;
  check(listening ? smelt_wasi_add_listener(wasi, fd) : errno, "listen on", text);
}

// The folders that lead to the module or the executable were not granted.
static const char* program_name(const runner_options* options, const char* path) {
  if (options->argv0) return options->argv0;
  const char* slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

smelt_wasi* smelt_runner_create_wasi(const runner_options* options, int argc, char** argv) {
  occupy_standard_streams();
  smelt_wasi* wasi = smelt_wasi_create();
  if (!wasi) smelt_runner_fail(RUNNER_EXIT_FAILURE, "out of memory");
  if (options->trace_wasi) smelt_wasi_trace(wasi, STDERR_FILENO);
  for (int fd = 0; fd < 3; fd++) smelt_wasi_set_stream(wasi, (uint32_t)fd, fd);
  uint32_t descriptors = options->max_open_files ? (uint32_t)options->max_open_files
                                                 : SMELT_WASI_DEFAULT_DESCRIPTOR_LIMIT;
  smelt_wasi_limit_descriptors(wasi, descriptors);
  raise_descriptor_limit(descriptors);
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
