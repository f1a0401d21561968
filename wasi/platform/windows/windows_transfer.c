// Moving bytes through files, streams and sockets on Windows.
#include "wasi/system.h"

#ifdef SMELT_WINDOWS

#include "wasi/nonblocking.h"
#include "wasi/platform/windows/handles.h"

enum { HERE = -1, LOCK_COUNT = 64 };

// A transfer at an offset moves the file's position, which then has to be put back. Meanwhile
// nothing else may use that position.
static SRWLOCK* position_lock(int fd) {
  static SRWLOCK locks[LOCK_COUNT];
  return &locks[(unsigned)fd / 4 % LOCK_COUNT];
}

off_t lseek(int fd, off_t offset, int origin) {
  LARGE_INTEGER position;
  AcquireSRWLockExclusive(position_lock(fd));
  BOOL moved = SetFilePointerEx(smelt_windows_handle(fd), (LARGE_INTEGER){.QuadPart = offset},
                                &position, (DWORD)origin);
  ReleaseSRWLockExclusive(position_lock(fd));
  return moved ? position.QuadPart : smelt_windows_fail_as_last();
}

// An offset of HERE in `at` is the end of the file.
static ssize_t move_piece(HANDLE handle, const struct iovec* piece, OVERLAPPED* at, bool writes) {
  DWORD moved = 0;
  if (writes ? WriteFile(handle, piece->iov_base, (DWORD)piece->iov_len, &moved, at)
             : ReadFile(handle, piece->iov_base, (DWORD)piece->iov_len, &moved, at)) {
    return moved;
  }
  DWORD error = GetLastError();
  bool is_end = !writes && (error == ERROR_HANDLE_EOF || error == ERROR_BROKEN_PIPE);
  return is_end ? 0 : smelt_windows_fail_as_last();
}

static ssize_t move(int fd, const struct iovec* vectors, int count, off_t offset, bool writes) {
  HANDLE handle = smelt_windows_handle(fd);
  bool is_stored = GetFileType(handle) == FILE_TYPE_DISK;
  bool appends = writes && (smelt_windows_flags(fd) & O_APPEND);
  LARGE_INTEGER position = {0};
  if (is_stored) AcquireSRWLockExclusive(position_lock(fd));
  if (offset != HERE) SetFilePointerEx(handle, position, &position, FILE_CURRENT);
  ssize_t total = 0;
  for (int i = 0; i < count; i++) {
    uint64_t start = (uint64_t)(appends ? HERE : offset + total);
    OVERLAPPED at = {.Offset = (DWORD)start, .OffsetHigh = (DWORD)(start >> 32)};
    ssize_t moved = move_piece(handle, &vectors[i], appends || offset != HERE ? &at : NULL, writes);
    if (moved < 0 && total == 0) total = -1;
    if (moved < 0) break;
    total += moved;
    if (!writes && !is_stored && isatty(fd)) {
      smelt_windows_is_within_line =
          moved > 0 && ((const char*)vectors[i].iov_base)[moved - 1] != '\n';
    }
    // Asking a stream for more could block while the guest already has some to work on.
    if ((size_t)moved < vectors[i].iov_len || !(writes || is_stored)) break;
  }
  if (offset != HERE) SetFilePointerEx(handle, position, NULL, FILE_BEGIN);
  if (is_stored) ReleaseSRWLockExclusive(position_lock(fd));
  struct stat status;
  if (total < 0 && errno != EPIPE && fstat(fd, &status) == 0 && S_ISDIR(status.st_mode))
    errno = EISDIR;
  return total;
}

ssize_t readv(int fd, const struct iovec* vectors, int count) {
  return move(fd, vectors, count, HERE, false);
}
ssize_t writev(int fd, const struct iovec* vectors, int count) {
  return move(fd, vectors, count, HERE, true);
}
ssize_t preadv(int fd, const struct iovec* vectors, int count, off_t offset) {
  return move(fd, vectors, count, offset, false);
}
ssize_t pwritev(int fd, const struct iovec* vectors, int count, off_t offset) {
  return move(fd, vectors, count, offset, true);
}
ssize_t read(int fd, void* bytes, size_t size) { return pread(fd, bytes, size, HERE); }
ssize_t write(int fd, const void* bytes, size_t size) { return pwrite(fd, bytes, size, HERE); }
ssize_t pread(int fd, void* bytes, size_t size, off_t offset) {
  return preadv(fd, &(struct iovec){bytes, size}, 1, offset);
}
ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset) {
  return pwritev(fd, &(struct iovec){(void*)bytes, size}, 1, offset);
}

// Windows does not say whether a write to a stream would wait.
ssize_t smelt_wasi_move_without_waiting(int host_fd, wasi_vectors* vectors, bool writes) {
  if (!writes && poll(&(struct pollfd){host_fd, POLLIN, 0}, 1, 0) == 0)
    return smelt_windows_fail(EAGAIN);
  return move(host_fd, vectors->items, vectors->count, HERE, writes);
}

// ---- Sockets ----

static SOCKET socket_of(int fd) { return (SOCKET)smelt_windows_handle(fd); }

static ssize_t move_on_socket(int fd, const struct msghdr* message, DWORD flags, bool writes) {
  WSABUF buffers[WASI_MAX_VECTORS];
  DWORD count = (DWORD)message->msg_iovlen;
  if (count == 0) return 0;
  for (DWORD i = 0; i < count; i++) {
    buffers[i] = (WSABUF){(ULONG)message->msg_iov[i].iov_len, message->msg_iov[i].iov_base};
  }
  if (flags & MSG_PEEK) flags = MSG_PEEK;  // it does not go with waiting for all
  if (smelt_windows_flags(fd) & O_NONBLOCK) flags &= ~(DWORD)MSG_WAITALL;
  DWORD moved = 0;
  int result = writes ? WSASend(socket_of(fd), buffers, count, &moved, flags, NULL, NULL)
                      : WSARecv(socket_of(fd), buffers, count, &moved, &flags, NULL, NULL);
  if (result == 0) return moved;
  return !writes && WSAGetLastError() == WSAESHUTDOWN ? 0 : smelt_windows_fail_as_last();
}

ssize_t sendmsg(int fd, const struct msghdr* message, int flags) {
  return move_on_socket(fd, message, (DWORD)flags, true);
}
ssize_t recvmsg(int fd, struct msghdr* message, int flags) {
  return move_on_socket(fd, message, (DWORD)flags, false);
}

int smelt_host_adopt_listener(int socket) {
  if (socket < 0) return smelt_windows_fail(EBADF);
  return smelt_windows_descriptor((HANDLE)(intptr_t)socket, WINDOWS_SOCKET | O_RDWR);
}

// A connection inherits whether its listener blocks.
int smelt_host_accept(int listener, bool nonblocking) {
  SOCKET connection = accept(socket_of(listener), NULL, NULL);
  if (connection == INVALID_SOCKET) return smelt_windows_fail_as_last();
  SetHandleInformation((HANDLE)connection, HANDLE_FLAG_INHERIT, 0);
  int fd = smelt_windows_descriptor((HANDLE)connection, WINDOWS_SOCKET | O_RDWR);
  if (fd >= 0) fcntl(fd, F_SETFL, nonblocking ? O_NONBLOCK : 0);
  return fd;
}

#undef shutdown
int smelt_windows_shutdown(int fd, int how) {
  return shutdown(socket_of(fd), how) == 0 ? 0 : smelt_windows_fail_as_last();
}

#endif
