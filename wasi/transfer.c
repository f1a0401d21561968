// Moving bytes through files, streams and sockets: one transfer for each WASI call.
#include "wasi/system.h"

#include <errno.h>

#include "wasi/calls.h"
#include "wasi/convert.h"
#include "wasi/descriptor.h"
#include "wasi/guest.h"
#include "wasi/nonblocking.h"

typedef struct transfer {
  bool writes;
  bool positioned;
  bool needs_socket;
  uint64_t offset;
  int socket_flags;
} transfer;

// Each of these returns a count of bytes, or -1 with errno set.

static ssize_t through_callback(const wasi_descriptor* stream, const wasi_vectors* vectors,
                                bool writes) {
  ssize_t total = 0;
  for (int i = 0; i < vectors->count; i++) {
    const struct iovec* vector = &vectors->items[i];
    ptrdiff_t moved = stream->callback(stream->callback_user, vector->iov_base, vector->iov_len);
    if (moved < 0) {
      errno = (int)-moved;
      return total > 0 ? total : -1;
    }
    total += moved;
    // Asking for more input could block while the guest already has some to work on.
    if (!writes || (size_t)moved < vector->iov_len) break;
  }
  return total;
}

static ssize_t through_socket(int fd, wasi_vectors* vectors, const transfer* how) {
  struct msghdr message = {.msg_iov = vectors->items, .msg_iovlen = vectors->count};
  return how->writes ? sendmsg(fd, &message, MSG_NOSIGNAL)
                     : recvmsg(fd, &message, how->socket_flags);
}

static ssize_t through_file(int fd, const wasi_vectors* vectors, const transfer* how) {
  const struct iovec* items = vectors->items;
  off_t offset = (off_t)how->offset;
  if (vectors->count == 0) return 0;
  if (vectors->count == 1) {  // the kernel takes a shorter path for a single buffer
    void* bytes = items->iov_base;
    size_t size = items->iov_len;
    if (!how->positioned) return how->writes ? write(fd, bytes, size) : read(fd, bytes, size);
    return how->writes ? pwrite(fd, bytes, size, offset) : pread(fd, bytes, size, offset);
  }
  int count = vectors->count;
  if (!how->positioned) return how->writes ? writev(fd, items, count) : readv(fd, items, count);
  return how->writes ? pwritev(fd, items, count, offset) : preadv(fd, items, count, offset);
}

static ssize_t move_bytes(const wasi_descriptor* descriptor, wasi_vectors* vectors,
                          const transfer* how) {
  if (descriptor->callback) return through_callback(descriptor, vectors, how->writes);
  if (descriptor->kind == WASI_STREAM && (descriptor->flags & WASI_FD_NONBLOCK) &&
      vectors->count > 0) {
    ssize_t moved = 0;
    RETRY(moved, smelt_wasi_move_without_waiting(descriptor->host_fd, vectors, how->writes));
    return moved;
  }
  for (;;) {
    ssize_t moved = descriptor->kind == WASI_SOCKET
                        ? through_socket(descriptor->host_fd, vectors, how)
                        : through_file(descriptor->host_fd, vectors, how);
    if (moved >= 0) return moved;
    if (errno == EINTR) continue;
    if (errno != EAGAIN || descriptor->kind != WASI_STREAM) return -1;
    // The guest's stream blocks, even if another process has made the host's not to.
    struct pollfd wait = {descriptor->host_fd, how->writes ? POLLOUT : POLLIN, 0};
    if (poll(&wait, 1, -1) < 0 && errno != EINTR) return -1;
  }
}

static uint32_t run(smelt_wasi* wasi, uint32_t fd, uint32_t address, uint32_t count,
                    uint32_t result, transfer how) {
  WASI_HELD descriptor = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, 0, &descriptor));
  if (how.needs_socket && descriptor->kind != WASI_SOCKET) return WASI_ENOTSOCK;
  uint32_t rights = how.writes ? WASI_RIGHT_FD_WRITE : WASI_RIGHT_FD_READ;
  WASI_TRY(smelt_wasi_check_rights(descriptor, rights | (how.positioned ? WASI_RIGHT_FD_SEEK : 0)));
  if (how.offset > INT64_MAX) return WASI_EINVAL;
  uint8_t* moved_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, 4, 4, &moved_out));
  wasi_vectors vectors;
  WASI_TRY(smelt_wasi_load_vectors(wasi, address, count, &vectors));
  bool fails_at_once = descriptor->rights & WASI_RIGHT_SOCK_ACCEPT;  // as a listener does
  if (vectors.count > 0 && !fails_at_once) WASI_TRY(smelt_wasi_await(descriptor, how.writes));
  ssize_t moved = move_bytes(descriptor, &vectors, &how);
  WASI_TRY(smelt_wasi_outcome(moved));
  wasi_store32(moved_out, (uint32_t)moved);
  return WASI_OK;
}

uint32_t smelt_wasi_fd_read(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                            uint32_t result) {
  return run(wasi, fd, vectors, count, result, (transfer){.writes = false});
}

uint32_t smelt_wasi_fd_write(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                             uint32_t result) {
  return run(wasi, fd, vectors, count, result, (transfer){.writes = true});
}

uint32_t smelt_wasi_fd_pread(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                             uint64_t offset, uint32_t result) {
  return run(wasi, fd, vectors, count, result, (transfer){.positioned = true, .offset = offset});
}

uint32_t smelt_wasi_fd_pwrite(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                              uint64_t offset, uint32_t result) {
  transfer how = {.writes = true, .positioned = true, .offset = offset};
  return run(wasi, fd, vectors, count, result, how);
}

uint32_t smelt_wasi_sock_recv(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                              uint32_t flags, uint32_t result, uint32_t result_flags) {
  if (flags > (WASI_RECEIVE_PEEK | WASI_RECEIVE_WAIT_ALL)) return WASI_EINVAL;
  uint8_t* flags_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result_flags, 2, 2, &flags_out));
  transfer how = {.needs_socket = true};
  if (flags & WASI_RECEIVE_PEEK) how.socket_flags |= MSG_PEEK;
  if (flags & WASI_RECEIVE_WAIT_ALL) how.socket_flags |= MSG_WAITALL;
  WASI_TRY(run(wasi, fd, vectors, count, result, how));
  wasi_store16(flags_out, 0);  // a stream socket truncates nothing
  return WASI_OK;
}

uint32_t smelt_wasi_sock_send(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                              uint32_t flags, uint32_t result) {
  if (flags != 0) return WASI_EINVAL;
  return run(wasi, fd, vectors, count, result, (transfer){.writes = true, .needs_socket = true});
}
