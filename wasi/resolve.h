// Path confinement: the only code that lets the host look up a guest's path.
#pragma once

#include "wasi/system.h"

#include "wasi/guest.h"

// As openat, but fails with EPERM if resolving the path would at any step leave `root`.
int smelt_wasi_open_beneath(const smelt_wasi* wasi, int root, const char* path, int flags);

// A name in a directory beneath the root. The name has no slash and is never "..", so a system call
// on the pair that follows no symbolic link stays inside.
typedef struct wasi_place {
  int directory;
  bool owns_directory;
  bool trailing_slash;  // the path demands that the name be a directory
  const char* name;     // points into `path`, or is "."
  char path[WASI_MAX_PATH];
} wasi_place;

// Resolves all of `place->path` but its last component, which need not exist.
uint32_t smelt_wasi_locate(const smelt_wasi* wasi, int root, wasi_place* place);

// Resolves `place->path` to something that exists, and describes it. A final symbolic link is
// followed if `follow` or a trailing slash says so.
uint32_t smelt_wasi_locate_existing(const smelt_wasi* wasi, int root, bool follow,
                                    wasi_place* place, struct stat* status);

void smelt_wasi_leave(wasi_place* place);

// Declares a place whose directory is closed when its scope ends.
#define WASI_PLACE(name)                                      \
  __attribute__((cleanup(smelt_wasi_leave))) wasi_place name; \
  (name).owns_directory = false
