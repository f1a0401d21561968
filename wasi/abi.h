// The numbers and record sizes of WASI, and its little-endian encoding. They are those of preview 1
// (wasi_snapshot_preview1), and preview 0 (wasi_unstable) shares all but the few named for it.
#pragma once

#include <stdint.h>

enum {
  WASI_OK,
#define WASI_ERROR(name) WASI_##name,
#include "wasi/errors.def"
  WASI_ENOTCAPABLE,
};

enum {
  WASI_TYPE_UNKNOWN,
  WASI_TYPE_BLOCK_DEVICE,
  WASI_TYPE_CHARACTER_DEVICE,
  WASI_TYPE_DIRECTORY,
  WASI_TYPE_REGULAR_FILE,
  WASI_TYPE_SOCKET_DGRAM,
  WASI_TYPE_SOCKET_STREAM,
  WASI_TYPE_SYMBOLIC_LINK,
};

enum {
  WASI_RIGHT_FD_DATASYNC = 1 << 0,
  WASI_RIGHT_FD_READ = 1 << 1,
  WASI_RIGHT_FD_SEEK = 1 << 2,
  WASI_RIGHT_FD_FDSTAT_SET_FLAGS = 1 << 3,
  WASI_RIGHT_FD_SYNC = 1 << 4,
  WASI_RIGHT_FD_TELL = 1 << 5,
  WASI_RIGHT_FD_WRITE = 1 << 6,
  WASI_RIGHT_FD_ADVISE = 1 << 7,
  WASI_RIGHT_FD_ALLOCATE = 1 << 8,
  WASI_RIGHT_PATH_CREATE_DIRECTORY = 1 << 9,
  WASI_RIGHT_PATH_CREATE_FILE = 1 << 10,
  WASI_RIGHT_PATH_LINK_SOURCE = 1 << 11,
  WASI_RIGHT_PATH_LINK_TARGET = 1 << 12,
  WASI_RIGHT_PATH_OPEN = 1 << 13,
  WASI_RIGHT_FD_READDIR = 1 << 14,
  WASI_RIGHT_PATH_READLINK = 1 << 15,
  WASI_RIGHT_PATH_RENAME_SOURCE = 1 << 16,
  WASI_RIGHT_PATH_RENAME_TARGET = 1 << 17,
  WASI_RIGHT_PATH_FILESTAT_GET = 1 << 18,
  WASI_RIGHT_PATH_FILESTAT_SET_SIZE = 1 << 19,
  WASI_RIGHT_PATH_FILESTAT_SET_TIMES = 1 << 20,
  WASI_RIGHT_FD_FILESTAT_GET = 1 << 21,
  WASI_RIGHT_FD_FILESTAT_SET_SIZE = 1 << 22,
  WASI_RIGHT_FD_FILESTAT_SET_TIMES = 1 << 23,
  WASI_RIGHT_PATH_SYMLINK = 1 << 24,
  WASI_RIGHT_PATH_REMOVE_DIRECTORY = 1 << 25,
  WASI_RIGHT_PATH_UNLINK_FILE = 1 << 26,
  WASI_RIGHT_POLL_FD_READWRITE = 1 << 27,
  WASI_RIGHT_SOCK_SHUTDOWN = 1 << 28,
  WASI_RIGHT_SOCK_ACCEPT = 1 << 29,
};

enum {
  WASI_FD_APPEND = 1,
  WASI_FD_DSYNC = 2,
  WASI_FD_NONBLOCK = 4,
  WASI_FD_RSYNC = 8,
  WASI_FD_SYNC = 16,
  WASI_FD_ALL = 31,
};

enum {
  WASI_OPEN_CREATE = 1,
  WASI_OPEN_DIRECTORY = 2,
  WASI_OPEN_EXCLUSIVE = 4,
  WASI_OPEN_TRUNCATE = 8,
  WASI_OPEN_ALL = 15,
};

enum {
  WASI_SET_ACCESSED = 1,
  WASI_SET_ACCESSED_NOW = 2,
  WASI_SET_MODIFIED = 4,
  WASI_SET_MODIFIED_NOW = 8,
  WASI_SET_ALL = 15,
};

enum { WASI_LOOKUP_FOLLOW = 1 };
enum { WASI_SEEK_SET, WASI_SEEK_CUR, WASI_SEEK_END };
enum { WASI_CLOCK_REALTIME, WASI_CLOCK_MONOTONIC, WASI_CLOCK_PROCESS, WASI_CLOCK_THREAD };
enum { WASI_EVENT_CLOCK, WASI_EVENT_READ, WASI_EVENT_WRITE };
enum { WASI_CLOCK_ABSOLUTE = 1 };
enum { WASI_EVENT_HANGUP = 1 };
enum { WASI_RECEIVE_PEEK = 1, WASI_RECEIVE_WAIT_ALL = 2 };
enum { WASI_SHUT_READ = 1, WASI_SHUT_WRITE = 2 };

enum {
  WASI_DIRENT_SIZE = 24,
  WASI_EVENT_SIZE = 32,
  WASI_FDSTAT_SIZE = 24,
  WASI_FILESTAT_SIZE = 64,
  WASI_IOVEC_SIZE = 8,
  WASI_PRESTAT_SIZE = 8,
  WASI_SUBSCRIPTION_SIZE = 48,
};

// Preview 0 orders the origins of a seek differently. Its filestat has a 32-bit count of links, and
// its subscription to a clock begins with an identifier that nothing uses.
typedef enum wasi_preview { WASI_PREVIEW_0, WASI_PREVIEW_1 } wasi_preview;
enum { WASI_UNSTABLE_SEEK_CUR, WASI_UNSTABLE_SEEK_END, WASI_UNSTABLE_SEEK_SET };
enum { WASI_UNSTABLE_FILESTAT_SIZE = 56, WASI_UNSTABLE_SUBSCRIPTION_SIZE = 56 };

static inline uint32_t wasi_filestat_size(wasi_preview preview) {
  if (preview == WASI_PREVIEW_0) return WASI_UNSTABLE_FILESTAT_SIZE;
  return WASI_FILESTAT_SIZE;
}

static inline uint32_t wasi_subscription_size(wasi_preview preview) {
  if (preview == WASI_PREVIEW_0) return WASI_UNSTABLE_SUBSCRIPTION_SIZE;
  return WASI_SUBSCRIPTION_SIZE;
}

// Another guest thread may be writing the bytes. Volatile keeps the compiler from fetching one a
// second time, after the value has been checked.
static inline uint32_t wasi_load32(const volatile uint8_t* at) {
  return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t wasi_load64(const volatile uint8_t* at) {
  return wasi_load32(at) | (uint64_t)wasi_load32(at + 4) << 32;
}

static inline void wasi_store16(uint8_t* at, uint32_t value) {
  at[0] = (uint8_t)value;
  at[1] = (uint8_t)(value >> 8);
}

static inline void wasi_store32(uint8_t* at, uint32_t value) {
  wasi_store16(at, value);
  wasi_store16(at + 2, value >> 16);
}

static inline void wasi_store64(uint8_t* at, uint64_t value) {
  wasi_store32(at, (uint32_t)value);
  wasi_store32(at + 4, (uint32_t)(value >> 32));
}
