// Path confinement.
//
// Checking a path and then using it is a race: in between, a directory on it can be swapped for a
// symbolic link. So nothing here checks text. A path is resolved once, to a descriptor, and the
// call then acts on that descriptor or on a single name in it.
//
// Linux resolves beneath a directory by itself, with openat2. Elsewhere we walk: each component is
// opened from the one before without following links, a link's target is spliced into the path by
// hand, and ".." goes back to the descriptor we came from rather than asking the file system.
#include "wasi/system.h"

#include <errno.h>
#include <string.h>

#include "wasi/convert.h"
#include "wasi/guest.h"
#include "wasi/resolve.h"

enum { MAX_LINKS = 40, MAX_DEPTH = WASI_MAX_PATH / 2, NEW_FILE_MODE = 0666 };

static int fail(int error) {
  errno = error;
  return -1;
}

// ---- The walk ----

typedef struct walk {
  int directories[MAX_DEPTH];  // the way from the root, which is the first and is borrowed
  int depth;
  int links;
  char* rest;  // what is left to resolve; it ends where `buffer` does, so links go in front
  char buffer[2 * WASI_MAX_PATH];
} walk;

// After opening `name` has failed: if it is a link, puts its target in front of the rest.
static int splice_link(walk* w, const char* name) {
  int error = errno;
  if (error != ELOOP && error != ENOTDIR && error != EMLINK) return -1;
  char target[WASI_MAX_PATH];
  ssize_t length = readlinkat(w->directories[w->depth], name, target, sizeof target);
  if (length < 0) return fail(error);
  if (++w->links > MAX_LINKS) return fail(ELOOP);
  if (length == 0) return fail(ENOENT);
  if (target[0] == '/') return fail(EPERM);
  if (length == sizeof target || length > w->rest - w->buffer) return fail(ENAMETOOLONG);
  w->rest -= length;
  memcpy(w->rest, target, (size_t)length);
  return 0;
}

static int open_name(const walk* w, const char* name, int flags) {
  int fd = -1;
  RETRY(fd, openat(w->directories[w->depth], name, flags | O_NOFOLLOW | O_CLOEXEC, NEW_FILE_MODE));
  return fd;
}

static int descend(walk* w, const char* name) {
  if (w->depth + 1 == MAX_DEPTH) return fail(ENAMETOOLONG);
  int fd = open_name(w, name, WASI_SEARCH);
  if (fd < 0) return splice_link(w, name);
  w->directories[++w->depth] = fd;
  return 0;
}

static int walk_rest(walk* w, int flags) {
  for (;;) {
    char name[1024];
    size_t length = strcspn(w->rest, "/");
    if (length >= sizeof name) return fail(ENAMETOOLONG);
    memcpy(name, w->rest, length);
    name[length] = '\0';
    w->rest += length;
    char* next = w->rest + strspn(w->rest, "/");
    bool last = *next == '\0';

    if (strcmp(name, "..") == 0) {
      if (w->depth == 0) return fail(EPERM);
      close(w->directories[w->depth--]);
      name[1] = '\0';
    }
    if (length == 0 || strcmp(name, ".") == 0) {
      if (last) return open_name(w, ".", flags);
      w->rest = next;
    } else if (!last) {
      if (descend(w, name) < 0) return -1;
    } else {
      bool slash = next != w->rest;
      if (slash && (flags & O_CREAT)) return fail(EISDIR);
      int fd = open_name(w, name, slash ? flags | O_DIRECTORY : flags);
      if (fd >= 0 || ((flags & O_NOFOLLOW) && !slash)) return fd;
      if (splice_link(w, name) < 0) return -1;
    }
  }
}

__attribute__((noinline)) static int open_by_walking(int root, const char* path, int flags) {
  if (path[0] == '\0') return fail(ENOENT);
  if (path[0] == '/') return fail(EPERM);
  walk w;
  size_t size = strlen(path) + 1;
  w.directories[0] = root;
  w.depth = 0;
  w.links = 0;
  w.rest = memcpy(w.buffer + sizeof w.buffer - size, path, size);
  int fd = walk_rest(&w, flags);
  int error = errno;
  while (w.depth > 0) close(w.directories[w.depth--]);
  errno = error;
  return fd;
}

int smelt_wasi_open_beneath(const smelt_wasi* wasi, int root, const char* path, int flags) {
  if (!wasi->portable_resolver) {
    int fd = smelt_host_open_beneath(root, path, flags, NEW_FILE_MODE);
    if (fd >= 0 || errno != ENOSYS) return fd;
  }
  return open_by_walking(root, path, flags);
}

// ---- Places ----

void smelt_wasi_leave(wasi_place* place) {
  if (place->owns_directory) close(place->directory);
  place->owns_directory = false;
}

uint32_t smelt_wasi_locate(const smelt_wasi* wasi, int root, wasi_place* place) {
  char* path = place->path;
  if (path[0] == '\0') return WASI_ENOENT;
  if (path[0] == '/') return WASI_EPERM;
  size_t length = strlen(path);
  place->trailing_slash = path[length - 1] == '/';
  while (path[length - 1] == '/') path[--length] = '\0';

  char* slash = strrchr(path, '/');
  place->name = slash ? slash + 1 : path;
  place->directory = root;
  if (strcmp(place->name, "..") == 0) {
    place->name = ".";
    place->directory = smelt_wasi_open_beneath(wasi, root, path, WASI_SEARCH);
  } else if (slash) {
    *slash = '\0';
    place->directory = smelt_wasi_open_beneath(wasi, root, path, WASI_SEARCH);
    *slash = '/';
  } else {
    return WASI_OK;
  }
  place->owns_directory = place->directory >= 0;
  return smelt_wasi_outcome(place->directory);
}

// Rewrites the path so that its last component, a link, gives way to the link's target.
static uint32_t replace_with_target(wasi_place* place) {
  char target[WASI_MAX_PATH];
  ssize_t length = readlinkat(place->directory, place->name, target, sizeof target);
  if (length < 0) return errno == EINVAL ? WASI_OK : smelt_wasi_error(errno);  // no longer a link
  if (length > 0 && target[0] == '/') return WASI_EPERM;
  size_t start = (size_t)(place->name - place->path);
  if (start + (size_t)length >= sizeof place->path) return WASI_ENAMETOOLONG;
  memcpy(place->path + start, target, (size_t)length);
  place->path[start + (size_t)length] = '\0';
  return WASI_OK;
}

uint32_t smelt_wasi_locate_existing(const smelt_wasi* wasi, int root, bool follow,
                                    wasi_place* place, struct stat* status) {
  bool needs_directory = false;
  for (int links = 0; links <= MAX_LINKS; links++) {
    uint32_t error = smelt_wasi_locate(wasi, root, place);
    if (error) return error;
    needs_directory |= place->trailing_slash;
    if (fstatat(place->directory, place->name, status, AT_SYMLINK_NOFOLLOW) < 0) {
      return smelt_wasi_error(errno);
    }
    if (!S_ISLNK(status->st_mode) || !(follow || needs_directory)) {
      return needs_directory && !S_ISDIR(status->st_mode) ? WASI_ENOTDIR : WASI_OK;
    }
    error = replace_with_target(place);
    if (error) return error;
    smelt_wasi_leave(place);
  }
  return WASI_ELOOP;
}
