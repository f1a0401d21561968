// Descriptors on Windows. One of ours is its handle's number with a high bit set, so that it is
// none of the C library's. Its flags are kept in a table.
#include "wasi/system.h"

#ifdef SMELT_WINDOWS

#include <stdarg.h>

#include "wasi/platform/windows/handles.h"

enum { OURS = 1 << 30, HANDLE_STEP = 4 };

static SRWLOCK flags_lock = SRWLOCK_INIT;
static uint8_t* all_flags;
static size_t flags_size;

static size_t index_of(int fd) { return (size_t)(fd - OURS) / HANDLE_STEP; }

static bool set_flags(int fd, int flags) {
  size_t index = index_of(fd);
  AcquireSRWLockExclusive(&flags_lock);
  uint8_t* grown = index < flags_size ? NULL : realloc(all_flags, 2 * index + 1);
  if (grown) {
    all_flags = grown;
    flags_size = 2 * index + 1;
  }
  bool fits = index < flags_size;
  if (fits) all_flags[index] = (uint8_t)flags;
  ReleaseSRWLockExclusive(&flags_lock);
  return fits;
}

int smelt_windows_flags(int fd) {
  if (fd < OURS) return O_RDWR;
  AcquireSRWLockShared(&flags_lock);
  int flags = all_flags[index_of(fd)];
  ReleaseSRWLockShared(&flags_lock);
  return flags;
}

static bool close_handle(HANDLE handle, int flags) {
  return flags & WINDOWS_SOCKET ? closesocket((SOCKET)handle) == 0 : CloseHandle(handle);
}

int smelt_windows_descriptor(HANDLE handle, int flags) {
  int fd = (int)(uintptr_t)handle | OURS;
  if ((uintptr_t)handle < OURS && set_flags(fd, flags)) return fd;
  close_handle(handle, flags);
  return smelt_windows_fail(EMFILE);
}

HANDLE smelt_windows_handle(int fd) {
  return (HANDLE)(fd < OURS ? _get_osfhandle(fd) : (intptr_t)(fd - OURS));
}

int close(int fd) {
  if (fd < OURS) return _close(fd);
  return close_handle(smelt_windows_handle(fd), smelt_windows_flags(fd))
             ? 0
             : smelt_windows_fail_as_last();
}

int fcntl(int fd, int command, ...) {
  int flags = smelt_windows_flags(fd);
  if (command == F_GETFL) return flags;
  va_list arguments;
  va_start(arguments, command);
  int wanted = va_arg(arguments, int) & (O_APPEND | O_NONBLOCK);
  va_end(arguments);
  u_long nonblocking = (wanted & O_NONBLOCK) != 0;
  if ((flags & WINDOWS_SOCKET) &&
      ioctlsocket((SOCKET)smelt_windows_handle(fd), (long)FIONBIO, &nonblocking) != 0) {
    return smelt_windows_fail_as_last();
  }
  if (fd < OURS) return smelt_windows_fail(EBADF);
  return set_flags(fd, (flags & ~(O_APPEND | O_NONBLOCK)) | wanted) ? 0
                                                                    : smelt_windows_fail(ENOMEM);
}

// The C library's own takes NUL for a terminal too.
int isatty(int fd) {
  DWORD mode = 0;
  return GetConsoleMode(smelt_windows_handle(fd), &mode) != 0;
}

// ---- Errors ----

int smelt_windows_fail(int error) {
  errno = error;
  return -1;
}

static int errno_of(DWORD error) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_DELETE_PENDING: return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED:
    case WSAEACCES: return EACCES;
    case ERROR_PRIVILEGE_NOT_HELD: return EPERM;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_BUSY: return EBUSY;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY: return ENOTEMPTY;
    case ERROR_NOT_SAME_DEVICE: return EXDEV;
    case ERROR_TOO_MANY_LINKS: return EMLINK;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    case ERROR_TOO_MANY_OPEN_FILES:
    case WSAEMFILE: return EMFILE;
    case ERROR_INVALID_HANDLE: return EBADF;
    case ERROR_INVALID_PARAMETER:
    case ERROR_NEGATIVE_SEEK:
    case ERROR_NOT_A_REPARSE_POINT:
    case WSAEINVAL: return EINVAL;
    case ERROR_INVALID_FUNCTION:
    case ERROR_NOT_SUPPORTED:
    case WSAEOPNOTSUPP: return ENOTSUP;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
    case WSAESHUTDOWN: return EPIPE;
    case WSAEWOULDBLOCK: return EAGAIN;
    case WSAENOTSOCK: return ENOTSOCK;
    case WSAENOTCONN: return ENOTCONN;
    case WSAECONNRESET: return ECONNRESET;
    case WSAECONNABORTED: return ECONNABORTED;
    case WSAEADDRINUSE: return EADDRINUSE;
    case WSAEADDRNOTAVAIL: return EADDRNOTAVAIL;
    case WSAETIMEDOUT: return ETIMEDOUT;
    default: return EIO;
  }
}

int smelt_windows_fail_as_last(void) { return smelt_windows_fail(errno_of(GetLastError())); }

#endif
