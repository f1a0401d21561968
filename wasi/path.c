// The calls that take a path. Each lets resolve.c find a descriptor or a place, and then makes one
// system call on it that follows no link.
#include "wasi/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "wasi/calls.h"
#include "wasi/convert.h"
#include "wasi/descriptor.h"
#include "wasi/guest.h"
#include "wasi/resolve.h"

// A guest's (descriptor, path) pair, and the right that the call needs on the descriptor.
typedef struct operand {
  uint32_t fd;
  uint32_t path;
  uint32_t path_size;
  uint32_t right;
} operand;

static uint32_t locate(smelt_wasi* wasi, operand at, wasi_descriptor** root, wasi_place* place) {
  WASI_TRY(smelt_wasi_acquire(wasi, at.fd, at.right, root));
  WASI_TRY(smelt_wasi_load_path(wasi, at.path, at.path_size, place->path));
  return smelt_wasi_locate(wasi, (*root)->host_fd, place);
}

static uint32_t locate_existing(smelt_wasi* wasi, operand at, uint32_t lookup,
                                wasi_descriptor** root, wasi_place* place, struct stat* status) {
  WASI_TRY(smelt_wasi_acquire(wasi, at.fd, at.right, root));
  if (lookup > WASI_LOOKUP_FOLLOW) return WASI_EINVAL;
  WASI_TRY(smelt_wasi_load_path(wasi, at.path, at.path_size, place->path));
  return smelt_wasi_locate_existing(wasi, (*root)->host_fd, lookup != 0, place, status);
}

// WASI_OK if the place holds a directory itself, rather than a link to one.
static uint32_t check_directory(const wasi_place* place) {
  struct stat status;
  WASI_TRY(
      smelt_wasi_outcome(fstatat(place->directory, place->name, &status, AT_SYMLINK_NOFOLLOW)));
  return S_ISDIR(status.st_mode) ? WASI_OK : WASI_ENOTDIR;
}

// A link cannot be made under a name that ends in a slash.
static uint32_t check_link_name(const wasi_place* place) {
  if (!place->trailing_slash) return WASI_OK;
  uint32_t error = check_directory(place);
  return error == WASI_OK || error == WASI_ENOTDIR ? WASI_EEXIST : error;
}

static int host_open_flags(uint32_t lookup, uint32_t oflags, uint64_t rights, uint32_t flags) {
  int host = O_RDONLY;
  if (rights & WASI_RIGHT_FD_WRITE) host = rights & WASI_RIGHT_FD_READ ? O_RDWR : O_WRONLY;
  if (!lookup) host |= O_NOFOLLOW;
  if (oflags & WASI_OPEN_CREATE) host |= oflags & WASI_OPEN_EXCLUSIVE ? O_CREAT | O_EXCL : O_CREAT;
  if (oflags & WASI_OPEN_DIRECTORY) host |= O_DIRECTORY;
  if (oflags & WASI_OPEN_TRUNCATE) host |= O_TRUNC;
  if (flags & WASI_FD_APPEND) host |= O_APPEND;
  if (flags & WASI_FD_NONBLOCK) host |= O_NONBLOCK;
  if (flags & WASI_FD_DSYNC) host |= O_DSYNC;
  if (flags & (WASI_FD_SYNC | WASI_FD_RSYNC)) host |= O_SYNC;
  return host | O_NOCTTY;
}

// Of the rights asked for, only reading and writing count. Toolchains disagree on which of the
// others to ask for, so the new descriptor gets all that its directory may pass on.
uint32_t smelt_wasi_path_open(void* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                              uint32_t path_size, uint32_t oflags, uint64_t rights,
                              uint64_t inheriting, uint32_t flags, uint32_t result) {
  (void)inheriting;
  uint32_t needed = WASI_RIGHT_PATH_OPEN;
  if (oflags & WASI_OPEN_CREATE) needed |= WASI_RIGHT_PATH_CREATE_FILE;
  if (oflags & WASI_OPEN_TRUNCATE) needed |= WASI_RIGHT_PATH_FILESTAT_SET_SIZE;
  WASI_HELD root = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, needed, &root));
  if (lookup > WASI_LOOKUP_FOLLOW || oflags > WASI_OPEN_ALL || flags > WASI_FD_ALL ||
      ((oflags & WASI_OPEN_DIRECTORY) && oflags != WASI_OPEN_DIRECTORY)) {
    return WASI_EINVAL;
  }
  const uint32_t access_rights = WASI_RIGHT_FD_READ | WASI_RIGHT_FD_WRITE;
  uint32_t access = (uint32_t)rights & access_rights;
  uint32_t inherited = root->inheriting;
  if (access & ~inherited) return WASI_ENOTCAPABLE;
  if (root->read_only && (access & WASI_RIGHT_FD_WRITE)) return WASI_EPERM;
  uint8_t* number_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, 4, 4, &number_out));
  char text[WASI_MAX_PATH];
  WASI_TRY(smelt_wasi_load_path(wasi, path, path_size, text));
  if (!smelt_wasi_has_room(wasi)) return WASI_EMFILE;

  int host_flags = host_open_flags(lookup, oflags, rights, flags);
  int host_fd = smelt_wasi_open_beneath(wasi, root->host_fd, text, host_flags);
  WASI_TRY(smelt_wasi_outcome(host_fd));
  wasi_descriptor* opened = smelt_wasi_new_descriptor(WASI_FILE, host_fd);
  if (!opened) return WASI_ENOMEM;
  uint32_t granted = (inherited & ~access_rights) | access;
  if (oflags & WASI_OPEN_DIRECTORY) {
    atomic_init(&opened->type, WASI_TYPE_DIRECTORY);
    granted &= WASI_DIRECTORY_RIGHTS;
  }
  atomic_init(&opened->rights, granted);
  atomic_init(&opened->inheriting, inherited);
  atomic_init(&opened->flags, flags);
  opened->read_only = root->read_only;
  uint32_t number = 0;
  WASI_TRY(smelt_wasi_insert(wasi, opened, &number));
  wasi_store32(number_out, number);
  return WASI_OK;
}

uint32_t smelt_wasi_path_create_directory(void* wasi, uint32_t fd, uint32_t path,
                                          uint32_t path_size) {
  WASI_HELD root = NULL;
  WASI_PLACE(place);
  operand at = {fd, path, path_size, WASI_RIGHT_PATH_CREATE_DIRECTORY};
  WASI_TRY(locate(wasi, at, &root, &place));
  return smelt_wasi_outcome(mkdirat(place.directory, place.name, 0777));
}

uint32_t smelt_wasi_path_remove_directory(void* wasi, uint32_t fd, uint32_t path,
                                          uint32_t path_size) {
  WASI_HELD root = NULL;
  WASI_PLACE(place);
  operand at = {fd, path, path_size, WASI_RIGHT_PATH_REMOVE_DIRECTORY};
  WASI_TRY(locate(wasi, at, &root, &place));
  return smelt_wasi_outcome(unlinkat(place.directory, place.name, AT_REMOVEDIR));
}

uint32_t smelt_wasi_path_unlink_file(void* wasi, uint32_t fd, uint32_t path, uint32_t path_size) {
  WASI_HELD root = NULL;
  WASI_PLACE(place);
  operand at = {fd, path, path_size, WASI_RIGHT_PATH_UNLINK_FILE};
  WASI_TRY(locate(wasi, at, &root, &place));
  if (place.trailing_slash) {
    WASI_TRY(check_directory(&place));
    return WASI_EISDIR;
  }
  return smelt_wasi_outcome(unlinkat(place.directory, place.name, 0));
}

static uint32_t get_filestat(smelt_wasi* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                             uint32_t path_size, uint32_t result, wasi_preview preview) {
  WASI_HELD root = NULL;
  WASI_PLACE(place);
  struct stat status;
  operand at = {fd, path, path_size, WASI_RIGHT_PATH_FILESTAT_GET};
  WASI_TRY(locate_existing(wasi, at, lookup, &root, &place, &status));
  uint8_t* record = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, wasi_filestat_size(preview), 8, &record));
  smelt_wasi_store_filestat(record, &status, preview);
  return WASI_OK;
}

uint32_t smelt_wasi_path_filestat_get(void* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                                      uint32_t path_size, uint32_t result) {
  return get_filestat(wasi, fd, lookup, path, path_size, result, WASI_PREVIEW_1);
}

uint32_t smelt_wasi_unstable_path_filestat_get(void* wasi, uint32_t fd, uint32_t lookup,
                                               uint32_t path, uint32_t path_size, uint32_t result) {
  return get_filestat(wasi, fd, lookup, path, path_size, result, WASI_PREVIEW_0);
}

uint32_t smelt_wasi_path_filestat_set_times(void* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                                            uint32_t path_size, uint64_t accessed,
                                            uint64_t modified, uint32_t flags) {
  struct timespec times[2];
  if (!smelt_wasi_host_times(accessed, modified, flags, times)) return WASI_EINVAL;
  WASI_HELD root = NULL;
  WASI_PLACE(place);
  struct stat status;
  operand at = {fd, path, path_size, WASI_RIGHT_PATH_FILESTAT_SET_TIMES};
  WASI_TRY(locate_existing(wasi, at, lookup, &root, &place, &status));
  return smelt_wasi_outcome(utimensat(place.directory, place.name, times, AT_SYMLINK_NOFOLLOW));
}

uint32_t smelt_wasi_path_readlink(void* wasi, uint32_t fd, uint32_t path, uint32_t path_size,
                                  uint32_t buffer, uint32_t size, uint32_t result) {
  WASI_HELD root = NULL;
  WASI_PLACE(place);
  struct stat status;
  operand at = {fd, path, path_size, WASI_RIGHT_PATH_READLINK};
  WASI_TRY(locate_existing(wasi, at, 0, &root, &place, &status));
  char target[WASI_MAX_PATH];
  ssize_t length = readlinkat(place.directory, place.name, target, sizeof target);
  if (length < 0) return smelt_wasi_error(errno);
  if (length > 0 && target[0] == '/') return WASI_EPERM;  // it would tell of the host's layout
  uint32_t used = (size_t)length < size ? (uint32_t)length : size;
  uint8_t* bytes = NULL;
  WASI_TRY(smelt_wasi_span(wasi, buffer, used, 1, &bytes));
  uint8_t* used_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, 4, 4, &used_out));
  memcpy(bytes, target, used);
  wasi_store32(used_out, used);
  return WASI_OK;
}

uint32_t smelt_wasi_path_symlink(void* wasi, uint32_t target, uint32_t target_size, uint32_t fd,
                                 uint32_t path, uint32_t path_size) {
  WASI_HELD root = NULL;
  WASI_PLACE(place);
  WASI_TRY(locate(wasi, (operand){fd, path, path_size, WASI_RIGHT_PATH_SYMLINK}, &root, &place));
  char text[WASI_MAX_PATH];
  WASI_TRY(smelt_wasi_load_path(wasi, target, target_size, text));
  if (text[0] == '/') return WASI_EPERM;
  WASI_TRY(check_link_name(&place));
  return smelt_wasi_outcome(symlinkat(text, place.directory, place.name));
}

uint32_t smelt_wasi_path_link(void* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                              uint32_t path_size, uint32_t new_fd, uint32_t new_path,
                              uint32_t new_path_size) {
  WASI_HELD old_root = NULL;
  WASI_HELD new_root = NULL;
  WASI_PLACE(from);
  WASI_PLACE(to);
  struct stat status;
  operand source = {fd, path, path_size, WASI_RIGHT_PATH_LINK_SOURCE};
  operand target = {new_fd, new_path, new_path_size, WASI_RIGHT_PATH_LINK_TARGET};
  WASI_TRY(locate_existing(wasi, source, lookup, &old_root, &from, &status));
  WASI_TRY(locate(wasi, target, &new_root, &to));
  WASI_TRY(check_link_name(&to));
  return smelt_wasi_outcome(linkat(from.directory, from.name, to.directory, to.name, 0));
}

uint32_t smelt_wasi_path_rename(void* wasi, uint32_t fd, uint32_t path, uint32_t path_size,
                                uint32_t new_fd, uint32_t new_path, uint32_t new_path_size) {
  WASI_HELD old_root = NULL;
  WASI_HELD new_root = NULL;
  WASI_PLACE(from);
  WASI_PLACE(to);
  operand source = {fd, path, path_size, WASI_RIGHT_PATH_RENAME_SOURCE};
  operand target = {new_fd, new_path, new_path_size, WASI_RIGHT_PATH_RENAME_TARGET};
  WASI_TRY(locate(wasi, source, &old_root, &from));
  WASI_TRY(locate(wasi, target, &new_root, &to));
  if (from.trailing_slash || to.trailing_slash) WASI_TRY(check_directory(&from));
  return smelt_wasi_outcome(renameat(from.directory, from.name, to.directory, to.name));
}
