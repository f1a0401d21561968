// The part of POSIX that the WASI layer uses, on Windows. Part of "wasi/system.h".
//
// A descriptor is either one of the C library's, which only standard streams are, or one that these
// calls have made. A name is one component in UTF-8, and no call follows a link.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>
#include <winsock2.h>
#include <ws2tcpip.h>

// The C library has some of these names for other things, or with less meaning.
#define close smelt_windows_close
#define openat smelt_windows_openat
#undef fstat
#define fstat smelt_windows_fstat
#define fstatat smelt_windows_fstatat
#define readlinkat smelt_windows_readlinkat
#define symlinkat smelt_windows_symlinkat
#define linkat smelt_windows_linkat
#define renameat smelt_windows_renameat
#define unlinkat smelt_windows_unlinkat
#define mkdirat smelt_windows_mkdirat
#define utimensat smelt_windows_utimensat
#define futimens smelt_windows_futimens
#undef ftruncate
#define ftruncate smelt_windows_ftruncate
#define fsync smelt_windows_fsync
#undef lseek
#define lseek smelt_windows_lseek
#define isatty smelt_windows_isatty
#define fcntl smelt_windows_fcntl
#define ioctl smelt_windows_ioctl
#define poll smelt_windows_poll
#define read smelt_windows_read
#define write smelt_windows_write
#define readv smelt_windows_readv
#define writev smelt_windows_writev
#define pread smelt_windows_pread
#define pwrite smelt_windows_pwrite
#define preadv smelt_windows_preadv
#define pwritev smelt_windows_pwritev
#define sendmsg smelt_windows_sendmsg
#define recvmsg smelt_windows_recvmsg
#define shutdown smelt_windows_shutdown
#define fdopendir smelt_windows_fdopendir
#define readdir smelt_windows_readdir
#define rewinddir smelt_windows_rewinddir
#define closedir smelt_windows_closedir
#define clock_gettime smelt_windows_clock_gettime
#define clock_getres smelt_windows_clock_getres
#define sched_yield smelt_windows_sched_yield
#undef stat
#define stat smelt_windows_stat
#undef off_t
#define off_t int64_t
#define mode_t uint32_t
#define clockid_t int

#ifndef STDERR_FILENO
#define STDERR_FILENO 2
#endif

#define EDQUOT 200
#define EMULTIHOP 201
#define ESTALE 202

#undef S_IFBLK
#undef S_ISREG
#undef S_ISDIR
#define S_IFBLK 0x6000
#define S_IFLNK 0xa000
#define S_IFSOCK 0xc000
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISLNK(mode) (((mode) & S_IFMT) == S_IFLNK)

#undef CLOCK_REALTIME
#undef CLOCK_MONOTONIC
#undef CLOCK_PROCESS_CPUTIME_ID
#undef CLOCK_THREAD_CPUTIME_ID
enum { CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID };

// A descriptor keeps the flags of the lowest byte.
enum {
  O_RDONLY = 0,
  O_WRONLY = 1,
  O_RDWR = 2,
  O_APPEND = 4,
  O_NONBLOCK = 8,
  O_SYNC = 1 << 8,
  O_DSYNC = O_SYNC,
  O_CREAT = 1 << 9,
  O_EXCL = 1 << 10,
  O_TRUNC = 1 << 11,
  O_DIRECTORY = 1 << 12,
  O_NOFOLLOW = 1 << 13,
  O_PATH = 1 << 14,
  O_CLOEXEC = 0,
  O_NOCTTY = 0,
  WASI_SEARCH = O_PATH | O_DIRECTORY,
};
enum { F_GETFL, F_SETFL };
enum { AT_SYMLINK_NOFOLLOW = 1, AT_REMOVEDIR = 2 };
enum { UTIME_NOW = -1, UTIME_OMIT = -2 };
enum { MSG_NOSIGNAL = 0, SHUT_RD = SD_RECEIVE, SHUT_WR = SD_SEND, SHUT_RDWR = SD_BOTH };

struct stat {
  uint64_t st_dev, st_ino, st_nlink;
  mode_t st_mode;
  off_t st_size;
  struct timespec st_atim, st_mtim, st_ctim;
  bool is_reparse_point;
};

struct iovec {
  void* iov_base;
  size_t iov_len;
};

struct msghdr {
  struct iovec* msg_iov;
  int msg_iovlen;
};

#define pollfd smelt_windows_pollfd
typedef unsigned nfds_t;
struct pollfd {
  int fd;
  short events, revents;
};

typedef struct smelt_windows_listing DIR;
enum { DT_UNKNOWN };
#define DTTOIF(type) (type)
struct dirent {
  uint64_t d_ino;
  mode_t d_type;
  char d_name[3 * 255 + 1];
};

int close(int fd);
int fcntl(int fd, int command, ...);
int isatty(int fd);

int openat(int directory, const char* name, int flags, unsigned mode);
int fstatat(int directory, const char* name, struct stat* status, int flags);
int utimensat(int directory, const char* name, const struct timespec times[2], int flags);
int mkdirat(int directory, const char* name, unsigned mode);
int unlinkat(int directory, const char* name, int flags);
int renameat(int directory, const char* name, int new_directory, const char* new_name);
int linkat(int directory, const char* name, int new_directory, const char* new_name, int flags);
int symlinkat(const char* target, int directory, const char* name);
ssize_t readlinkat(int directory, const char* name, char* target, size_t size);

int fstat(int fd, struct stat* status);
int futimens(int fd, const struct timespec times[2]);
int ftruncate(int fd, off_t size);
int fsync(int fd);

DIR* fdopendir(int fd);
struct dirent* readdir(DIR* listing);
void rewinddir(DIR* listing);
int closedir(DIR* listing);

off_t lseek(int fd, off_t offset, int origin);
ssize_t read(int fd, void* bytes, size_t size);
ssize_t write(int fd, const void* bytes, size_t size);
ssize_t pread(int fd, void* bytes, size_t size, off_t offset);
ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset);
ssize_t readv(int fd, const struct iovec* vectors, int count);
ssize_t writev(int fd, const struct iovec* vectors, int count);
ssize_t preadv(int fd, const struct iovec* vectors, int count, off_t offset);
ssize_t pwritev(int fd, const struct iovec* vectors, int count, off_t offset);

ssize_t sendmsg(int fd, const struct msghdr* message, int flags);
ssize_t recvmsg(int fd, struct msghdr* message, int flags);
int shutdown(int fd, int how);

int poll(struct pollfd* waits, nfds_t count, int milliseconds);
int ioctl(int fd, unsigned long command, int* available);  // only FIONREAD

int clock_gettime(clockid_t clock, struct timespec* time);
int clock_getres(clockid_t clock, struct timespec* time);
int sched_yield(void);
