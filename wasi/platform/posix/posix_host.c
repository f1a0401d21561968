// What POSIX systems do in different ways.
#include "wasi/system.h"

#ifdef SMELT_POSIX

#include <stdlib.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

static int fail(int error) {
  errno = error;
  return -1;
}

int smelt_host_open_directory(const char* path) {
  return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int smelt_host_open_beneath(int root, const char* path, int flags, unsigned mode) {
#ifdef __linux__
#ifndef SYS_openat2
#define SYS_openat2 437  // older headers lack it
#endif
  static _Atomic bool absent;
  if (absent) return fail(ENOSYS);
  enum { NO_MAGIC_LINKS = 0x02, BENEATH = 0x08 };
  if (!(flags & O_PATH)) flags |= O_LARGEFILE;
  struct {
    uint64_t flags, mode, resolve;
  } how = {(uint64_t)(flags | O_CLOEXEC), flags & O_CREAT ? mode : 0, BENEATH | NO_MAGIC_LINKS};
  long fd = -1;
  RETRY(fd, syscall(SYS_openat2, root, path, &how, sizeof how));
  if (fd >= 0) return (int)fd;
  if (errno == ENOSYS) absent = true;
  if (errno == EXDEV) return fail(EPERM);
  // EAGAIN: a rename somewhere raced with "..". EPERM: a seccomp filter may refuse the call.
  return errno == EAGAIN || errno == EPERM ? fail(ENOSYS) : -1;
#else
  (void)root, (void)path, (void)flags, (void)mode;
  return fail(ENOSYS);
#endif
}

int smelt_host_adopt_listener(int socket) { return socket < 0 ? fail(EBADF) : socket; }

int smelt_host_accept(int listener, bool nonblocking) {
#ifdef SOCK_CLOEXEC
  return accept4(listener, NULL, NULL, SOCK_CLOEXEC | (nonblocking ? SOCK_NONBLOCK : 0));
#else
  int fd = accept(listener, NULL, NULL);
  if (fd >= 0) {
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    fcntl(fd, F_SETFL, nonblocking ? O_NONBLOCK : 0);
  }
  return fd;
#endif
}

int smelt_host_advise(int fd, int64_t offset, int64_t length, uint32_t advice) {
#ifdef POSIX_FADV_NORMAL
  static const int advices[] = {POSIX_FADV_NORMAL,   POSIX_FADV_SEQUENTIAL, POSIX_FADV_RANDOM,
                                POSIX_FADV_WILLNEED, POSIX_FADV_DONTNEED,   POSIX_FADV_NOREUSE};
  return posix_fadvise(fd, offset, length, advices[advice]);
#else
  return (void)fd, (void)offset, (void)length, (void)advice, 0;
#endif
}

int smelt_host_allocate(int fd, int64_t offset, int64_t length) {
#if defined(__linux__) || defined(__FreeBSD__)
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(fd, offset, length);
  return error;
#else
  return (void)fd, (void)offset, (void)length, ENOTSUP;
#endif
}

int smelt_host_sync_data(int fd) {
#ifdef __APPLE__
  return fsync(fd);
#else
  return fdatasync(fd);
#endif
}

int smelt_host_poll(struct pollfd* waits, nfds_t count, uint64_t nanoseconds) {
#ifdef __linux__
  enum { SECOND = 1000000000 };
  struct timespec timeout = {.tv_sec = (time_t)(nanoseconds / SECOND),
                             .tv_nsec = (long)(nanoseconds % SECOND)};
  return ppoll(waits, count, &timeout, NULL);
#else
  return poll(waits, count, (int)((nanoseconds + 999999) / 1000000));
#endif
}

int smelt_host_random(uint8_t* bytes, uint32_t size) {
#ifdef __linux__
  while (size > 0) {
    long filled = 0;
    RETRY(filled, syscall(SYS_getrandom, bytes, (size_t)size, 0));
    if (filled < 0) return -1;
    bytes += filled;
    size -= (uint32_t)filled;
  }
#else
  arc4random_buf(bytes, size);
#endif
  return 0;
}

#endif
