// Creating a context, and giving it arguments, variables, streams, directories and listeners.
#include "wasi/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wasi/context.h"
#include "wasi/descriptor.h"

static ptrdiff_t read_nothing(void* user, void* bytes, size_t size) {
  (void)user, (void)bytes, (void)size;
  return 0;
}

static ptrdiff_t discard(void* user, void* bytes, size_t size) {
  (void)user, (void)bytes;
  return (ptrdiff_t)size;
}

smelt_wasi* smelt_wasi_create(void) {
  smelt_wasi* wasi = calloc(1, sizeof *wasi);
  if (!wasi) return NULL;
  wasi->provider = smelt_wasi_provider;
  pthread_mutex_init(&wasi->table_lock, NULL);
  wasi->descriptor_limit = SMELT_WASI_DEFAULT_DESCRIPTOR_LIMIT;
  wasi->trace_fd = -1;
  for (size_t i = 0; i < WASI_FUNCTION_COUNT; i++) {
    wasi->bindings[i] = (wasi_binding){wasi, &smelt_wasi_functions[i], NULL};
  }
  for (uint32_t fd = 0; fd < 3; fd++) {
    wasi_descriptor* stream = smelt_wasi_new_descriptor(WASI_STREAM, -1);
    if (stream) {
      stream->rights = (fd == 0 ? WASI_RIGHT_FD_READ : WASI_RIGHT_FD_WRITE) |
                       WASI_RIGHT_FD_FDSTAT_SET_FLAGS | WASI_RIGHT_FD_FILESTAT_GET |
                       WASI_RIGHT_POLL_FD_READWRITE;
      stream->callback = fd == 0 ? read_nothing : discard;
    }
    uint32_t number = 0;
    if (!stream || smelt_wasi_insert(wasi, stream, &number)) {
      smelt_wasi_destroy(wasi);
      return NULL;
    }
  }
  return wasi;
}

void smelt_wasi_destroy(smelt_wasi* wasi) {
  if (!wasi) return;
  for (uint32_t fd = 0; fd < wasi->table_size; fd++) smelt_wasi_release(wasi->table[fd]);
  pthread_mutex_destroy(&wasi->table_lock);
  free((void*)wasi->table);
  free(wasi->arguments.bytes);
  free(wasi->variables.bytes);
  free(wasi);
}

// Makes room for one more string of `size` bytes, its NUL included, and returns that room.
static char* append(wasi_strings* strings, size_t size) {
  if (size > INT32_MAX - strings->size) return NULL;
  uint32_t needed = strings->size + (uint32_t)size;
  if (needed > strings->capacity) {
    char* bytes = realloc(strings->bytes, (size_t)needed * 2);
    if (!bytes) return NULL;
    strings->bytes = bytes;
    strings->capacity = needed * 2;
  }
  strings->size = needed;
  strings->count++;
  return strings->bytes + needed - size;
}

int smelt_wasi_add_argument(smelt_wasi* wasi, const char* argument) {
  size_t size = strlen(argument) + 1;
  char* room = append(&wasi->arguments, size);
  if (!room) return ENOMEM;
  memcpy(room, argument, size);
  return 0;
}

int smelt_wasi_set_variable(smelt_wasi* wasi, const char* name, const char* value) {
  if (!*name || strchr(name, '=')) return EINVAL;
  wasi_strings* variables = &wasi->variables;
  size_t prefix = strlen(name) + 1;
  size_t value_size = strlen(value) + 1;
  char* added = append(variables, prefix + value_size);
  if (!added) return ENOMEM;
  memcpy(added, name, prefix);
  added[prefix - 1] = '=';
  memcpy(added + prefix, value, value_size);

  for (char* old = variables->bytes; old != added; old += strlen(old) + 1) {
    if (strncmp(old, added, prefix) != 0) continue;
    variables->size -= (uint32_t)strlen(old) + 1;
    variables->count--;
    memmove(old, old + strlen(old) + 1, variables->size - (size_t)(old - variables->bytes));
    break;
  }
  return 0;
}

static int grant(smelt_wasi* wasi, wasi_descriptor* descriptor) {
  uint32_t number = 0;
  uint32_t error = smelt_wasi_insert(wasi, descriptor, &number);
  if (!error) return 0;
  return error == WASI_EMFILE ? EMFILE : ENOMEM;
}

int smelt_wasi_add_directory(smelt_wasi* wasi, const char* host_path, const char* guest_path,
                             smelt_wasi_access access) {
  int host_fd = open(host_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (host_fd < 0) return errno;
  wasi_descriptor* directory = smelt_wasi_new_descriptor(WASI_FILE, host_fd);
  if (!directory) return ENOMEM;
  directory->type = WASI_TYPE_DIRECTORY;
  directory->rights = WASI_DIRECTORY_RIGHTS;
  directory->inheriting = WASI_DIRECTORY_RIGHTS | WASI_FILE_RIGHTS;
  directory->read_only = access == SMELT_WASI_READ_ONLY;
  directory->preopen_name = strdup(guest_path);
  if (!directory->preopen_name) {
    smelt_wasi_release(directory);
    return ENOMEM;
  }
  return grant(wasi, directory);
}

int smelt_wasi_add_listener(smelt_wasi* wasi, int host_fd) {
  int flags = fcntl(host_fd, F_GETFL);
  if (flags < 0) return errno;
  wasi_descriptor* listener = smelt_wasi_new_descriptor(WASI_SOCKET, host_fd);
  if (!listener) return ENOMEM;
  listener->type = WASI_TYPE_SOCKET_STREAM;
  listener->rights = WASI_SOCKET_RIGHTS | WASI_RIGHT_SOCK_ACCEPT;
  listener->inheriting = WASI_SOCKET_RIGHTS;
  listener->flags = flags & O_NONBLOCK ? WASI_FD_NONBLOCK : 0;
  return grant(wasi, listener);
}

static int redirect(smelt_wasi* wasi, uint32_t guest_fd, int host_fd,
                    smelt_wasi_stream_callback callback, void* user) {
  wasi_descriptor* stream = guest_fd < 3 ? wasi->table[guest_fd] : NULL;
  if (!stream || stream->kind != WASI_STREAM) return EBADF;
  stream->host_fd = host_fd;
  stream->type = WASI_TYPE_NOT_YET_KNOWN;
  stream->callback = callback;
  stream->callback_user = user;
  return 0;
}

int smelt_wasi_set_stream(smelt_wasi* wasi, uint32_t guest_fd, int host_fd) {
  return host_fd < 0 ? EBADF : redirect(wasi, guest_fd, host_fd, NULL, NULL);
}

int smelt_wasi_set_stream_callback(smelt_wasi* wasi, uint32_t guest_fd,
                                   smelt_wasi_stream_callback callback, void* user) {
  return callback ? redirect(wasi, guest_fd, -1, callback, user) : EINVAL;
}

void smelt_wasi_set_spawner(smelt_wasi* wasi, smelt_wasi_spawner spawner, void* user) {
  wasi->spawner = spawner;
  wasi->spawner_user = user;
}

void smelt_wasi_limit_descriptors(smelt_wasi* wasi, uint32_t count) {
  wasi->descriptor_limit = count;
}

void smelt_wasi_trace(smelt_wasi* wasi, int host_fd) { wasi->trace_fd = host_fd; }

void smelt_wasi_use_portable_resolver(smelt_wasi* wasi) { wasi->portable_resolver = true; }

void smelt_wasi_set_memory(smelt_wasi* wasi, const smelt_memory* memory) { wasi->memory = memory; }

uint32_t smelt_wasi_exit_code(const smelt_wasi* wasi) { return wasi->exit_code; }
