// Giving a guest directories, listeners and streams.
#include "wasi/system.h"

#include <errno.h>
#include <string.h>

#include "wasi/descriptor.h"

static int grant(smelt_wasi* wasi, wasi_descriptor* descriptor) {
  uint32_t number = 0;
  uint32_t error = smelt_wasi_insert(wasi, descriptor, &number);
  if (!error) return 0;
  return error == WASI_EMFILE ? EMFILE : ENOMEM;
}

int smelt_wasi_add_directory(smelt_wasi* wasi, const char* host_path, const char* guest_path,
                             smelt_wasi_access access) {
  int host_fd = smelt_host_open_directory(host_path);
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
  host_fd = smelt_host_adopt_listener(host_fd);
  int flags = host_fd < 0 ? -1 : fcntl(host_fd, F_GETFL);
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
