// The guest's descriptors and their table.
//
// A call holds a counted reference to each descriptor it uses. So when another guest thread closes
// one meanwhile, the host's number stays taken and cannot come to mean some other file.
#pragma once

#include "wasi/system.h"

#include "wasi/context.h"

enum {
  WASI_SHARED_RIGHTS = WASI_RIGHT_FD_DATASYNC | WASI_RIGHT_FD_FDSTAT_SET_FLAGS |
                       WASI_RIGHT_FD_SYNC | WASI_RIGHT_FD_FILESTAT_GET |
                       WASI_RIGHT_FD_FILESTAT_SET_TIMES,
  WASI_FILE_RIGHTS = WASI_SHARED_RIGHTS | WASI_RIGHT_FD_READ | WASI_RIGHT_FD_SEEK |
                     WASI_RIGHT_FD_TELL | WASI_RIGHT_FD_WRITE | WASI_RIGHT_FD_ADVISE |
                     WASI_RIGHT_FD_ALLOCATE | WASI_RIGHT_FD_FILESTAT_SET_SIZE |
                     WASI_RIGHT_POLL_FD_READWRITE,
  WASI_PATH_RIGHTS = WASI_RIGHT_PATH_CREATE_DIRECTORY | WASI_RIGHT_PATH_CREATE_FILE |
                     WASI_RIGHT_PATH_LINK_SOURCE | WASI_RIGHT_PATH_LINK_TARGET |
                     WASI_RIGHT_PATH_OPEN | WASI_RIGHT_FD_READDIR | WASI_RIGHT_PATH_READLINK |
                     WASI_RIGHT_PATH_RENAME_SOURCE | WASI_RIGHT_PATH_RENAME_TARGET |
                     WASI_RIGHT_PATH_FILESTAT_GET | WASI_RIGHT_PATH_FILESTAT_SET_SIZE |
                     WASI_RIGHT_PATH_FILESTAT_SET_TIMES | WASI_RIGHT_PATH_SYMLINK |
                     WASI_RIGHT_PATH_REMOVE_DIRECTORY | WASI_RIGHT_PATH_UNLINK_FILE,
  WASI_DIRECTORY_RIGHTS = WASI_SHARED_RIGHTS | WASI_PATH_RIGHTS,
  WASI_SOCKET_RIGHTS = WASI_RIGHT_FD_READ | WASI_RIGHT_FD_WRITE | WASI_RIGHT_FD_FDSTAT_SET_FLAGS |
                       WASI_RIGHT_FD_FILESTAT_GET | WASI_RIGHT_POLL_FD_READWRITE |
                       WASI_RIGHT_SOCK_SHUTDOWN,
  // All that can be done below a read-only grant. Being the source of a hard link is not among
  // them, since the file could be written through its new name.
  WASI_READING_RIGHTS =
      WASI_RIGHT_FD_DATASYNC | WASI_RIGHT_FD_FDSTAT_SET_FLAGS | WASI_RIGHT_FD_SYNC |
      WASI_RIGHT_FD_FILESTAT_GET | WASI_RIGHT_FD_READ | WASI_RIGHT_FD_SEEK | WASI_RIGHT_FD_TELL |
      WASI_RIGHT_FD_ADVISE | WASI_RIGHT_POLL_FD_READWRITE | WASI_RIGHT_PATH_OPEN |
      WASI_RIGHT_FD_READDIR | WASI_RIGHT_PATH_READLINK | WASI_RIGHT_PATH_FILESTAT_GET,
};

enum { WASI_TYPE_NOT_YET_KNOWN = 255 };

typedef enum wasi_kind {
  WASI_FILE,    // anything opened by path, directories too
  WASI_STREAM,  // a standard stream: a borrowed host descriptor or a callback
  WASI_SOCKET,
} wasi_kind;

// Where fd_readdir stands in a directory.
typedef struct wasi_listing {
  DIR* stream;           // owns the host descriptor once it exists
  struct dirent* entry;  // read from the stream but not yet delivered whole
  uint64_t cookie;       // the count of entries before that one
} wasi_listing;

typedef struct wasi_descriptor {
  _Atomic uint32_t references;
  wasi_kind kind;
  int host_fd;
  bool read_only;
  _Atomic uint8_t type;  // found when first needed, which saves most opens a system call
  _Atomic uint32_t flags;
  _Atomic uint32_t rights;
  _Atomic uint32_t inheriting;
  char* preopen_name;
  smelt_wasi_stream_callback callback;
  void* callback_user;
  smelt_lock listing_lock;
  wasi_listing listing;
} wasi_descriptor;

// A descriptor with one reference and no rights. On failure it closes `host_fd` and returns null.
wasi_descriptor* smelt_wasi_new_descriptor(wasi_kind kind, int host_fd);

// Drops a reference. Null is allowed. Returns the error of closing the host's descriptor, if any.
uint32_t smelt_wasi_release(wasi_descriptor* descriptor);

// Whether the limit leaves a number free, for calls that should fail before they have an effect.
bool smelt_wasi_has_room(smelt_wasi* wasi);

// Gives the descriptor the lowest free number. It consumes the reference, on failure too.
uint32_t smelt_wasi_insert(smelt_wasi* wasi, wasi_descriptor* descriptor, uint32_t* fd);

// Takes a reference to `fd` and checks its rights. Release `*descriptor` whatever the result.
uint32_t smelt_wasi_acquire(smelt_wasi* wasi, uint32_t fd, uint32_t rights,
                            wasi_descriptor** descriptor);

uint32_t smelt_wasi_check_rights(wasi_descriptor* descriptor, uint32_t rights);

uint8_t smelt_wasi_descriptor_type(wasi_descriptor* descriptor);

// In a call that can be interrupted, waits until the descriptor is ready, so that the system call
// after it need not block. Gives WASI_INTERRUPTED if the call is to stop.
uint32_t smelt_wasi_await(const wasi_descriptor* descriptor, bool writes);

static inline void wasi_release_variable(wasi_descriptor** variable) {
  smelt_wasi_release(*variable);
}

// Declares a descriptor variable that is released when its scope ends.
#define WASI_HELD __attribute__((cleanup(wasi_release_variable))) wasi_descriptor*
