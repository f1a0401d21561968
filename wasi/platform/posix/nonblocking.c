// Non-blocking transfers on a descriptor that belongs to someone else.
//
// O_NONBLOCK is a flag of the open file, which a standard stream shares with the shell and with
// whatever else it has started. Setting it would make their reads and writes fail, and nothing
// could clear it after the process was killed. So it is never set, and each transfer avoids waiting
// in a way that suits the file:
//
//   a file on a disk       never waits
//   a socket               takes a flag with each call
//   a pipe or a terminal   is opened a second time, which gives it flags of its own
//   anything else          is asked whether it is ready
//
// The last is also what remains when a file cannot be opened again. It can still wait if another
// reader or writer gets in between the question and the transfer.
#include "wasi/system.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "wasi/nonblocking.h"

#ifdef SMELT_POSIX

static ssize_t move(int fd, const wasi_vectors* vectors, bool writes) {
  return writes ? writev(fd, vectors->items, vectors->count)
                : readv(fd, vectors->items, vectors->count);
}

static ssize_t move_on_socket(int fd, wasi_vectors* vectors, bool writes) {
  struct msghdr message = {.msg_iov = vectors->items, .msg_iovlen = vectors->count};
  return writes ? sendmsg(fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL)
                : recvmsg(fd, &message, MSG_DONTWAIT);
}

// A non-blocking descriptor for the same pipe or terminal, with the same access, or -1. It serves
// one transfer: if it were kept, a pipe would stay open after the host had closed its end.
static int open_again(int fd, const struct stat* status) {
#ifdef __linux__
  // Opening /dev/tty or /dev/ptmx again could give another terminal than the one behind `fd`.
  unsigned terminal = 0;
  bool names_itself =
      S_ISFIFO(status->st_mode) ||
      (isatty(fd) && ioctl(fd, TIOCGDEV, &terminal) == 0 && terminal == status->st_rdev);
  int flags = names_itself ? fcntl(fd, F_GETFL) : -1;
  if (flags < 0 || (flags & O_PATH)) return -1;
  char path[40];
  snprintf(path, sizeof path, "/proc/thread-self/fd/%d", fd);
  return open(path, (flags & O_ACCMODE) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
#else
  (void)fd, (void)status;
  return -1;
#endif
}

// Sets errno if it is not. An error or a hang-up counts as ready, and the transfer reports it.
static bool is_ready(int fd, bool writes) {
  struct pollfd wait = {fd, writes ? POLLOUT : POLLIN, 0};
  int ready = poll(&wait, 1, 0);
  if (ready == 0) errno = EAGAIN;
  return ready > 0;
}

// Being ready promises room for only `piece` bytes, so this asks again after each piece.
static ssize_t write_in_pieces(int fd, wasi_vectors* vectors, size_t piece) {
  struct iovec* next = vectors->items;
  const struct iovec* end = next + vectors->count;
  ssize_t total = 0;
  while (next < end && is_ready(fd, true)) {
    int whole = 0;
    for (size_t room = piece; next + whole < end && next[whole].iov_len <= room; whole++) {
      room -= next[whole].iov_len;
    }
    ssize_t written = whole > 0 ? writev(fd, next, whole) : write(fd, next->iov_base, piece);
    if (written <= 0) return total > 0 ? total : written;
    total += written;
    size_t left = (size_t)written;
    for (; next < end && next->iov_len <= left; next++) left -= next->iov_len;
    if (left > 0) *next = (struct iovec){(char*)next->iov_base + left, next->iov_len - left};
  }
  return total > 0 ? total : -1;
}

ssize_t smelt_wasi_move_without_waiting(int host_fd, wasi_vectors* vectors, bool writes) {
  struct stat status;
  if (fstat(host_fd, &status) < 0) return -1;
  if (S_ISSOCK(status.st_mode)) return move_on_socket(host_fd, vectors, writes);
  if (!S_ISFIFO(status.st_mode) && !S_ISCHR(status.st_mode)) return move(host_fd, vectors, writes);

  int own = open_again(host_fd, &status);
  if (own >= 0) {
    ssize_t moved = move(own, vectors, writes);
    int error = errno;
    close(own);
    errno = error;
    return moved;
  }
  if (writes) return write_in_pieces(host_fd, vectors, isatty(host_fd) ? 1 : PIPE_BUF);
  return is_ready(host_fd, false) ? move(host_fd, vectors, false) : -1;
}

#endif
