// Accepting connections on a granted listener, and shutting them down.
#include "wasi/system.h"

#include <errno.h>

#include "wasi/calls.h"
#include "wasi/convert.h"
#include "wasi/descriptor.h"
#include "wasi/guest.h"

static uint32_t acquire_socket(smelt_wasi* wasi, uint32_t fd, uint32_t rights,
                               wasi_descriptor** descriptor) {
  WASI_TRY(smelt_wasi_acquire(wasi, fd, 0, descriptor));
  if ((*descriptor)->kind != WASI_SOCKET) return WASI_ENOTSOCK;
  return smelt_wasi_check_rights(*descriptor, rights);
}

uint32_t smelt_wasi_sock_accept(void* wasi, uint32_t fd, uint32_t flags, uint32_t result) {
  WASI_HELD listener = NULL;
  WASI_TRY(acquire_socket(wasi, fd, WASI_RIGHT_SOCK_ACCEPT, &listener));
  if (flags & ~(uint32_t)WASI_FD_NONBLOCK) return WASI_EINVAL;
  uint8_t* number_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, 4, 4, &number_out));
  if (!smelt_wasi_has_room(wasi)) return WASI_EMFILE;

  WASI_TRY(smelt_wasi_await(listener, false));
  int host_fd = -1;
  RETRY(host_fd, smelt_host_accept(listener->host_fd, flags != 0));
  WASI_TRY(smelt_wasi_outcome(host_fd));
  wasi_descriptor* connection = smelt_wasi_new_descriptor(WASI_SOCKET, host_fd);
  if (!connection) return WASI_ENOMEM;
  connection->type = WASI_TYPE_SOCKET_STREAM;
  connection->flags = flags;
  connection->rights = listener->inheriting;
  uint32_t number = 0;
  WASI_TRY(smelt_wasi_insert(wasi, connection, &number));
  wasi_store32(number_out, number);
  return WASI_OK;
}

uint32_t smelt_wasi_sock_shutdown(void* wasi, uint32_t fd, uint32_t how) {
  WASI_HELD connection = NULL;
  WASI_TRY(acquire_socket(wasi, fd, WASI_RIGHT_SOCK_SHUTDOWN, &connection));
  if (how == 0 || how > (WASI_SHUT_READ | WASI_SHUT_WRITE)) return WASI_EINVAL;
  static const int directions[] = {SHUT_RD, SHUT_WR, SHUT_RDWR};
  return smelt_wasi_outcome(shutdown(connection->host_fd, directions[how - 1]));
}
