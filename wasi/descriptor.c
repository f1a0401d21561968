// The descriptor table, and the calls that concern a descriptor rather than its file.
#include "wasi/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "wasi/calls.h"
#include "wasi/convert.h"
#include "wasi/descriptor.h"
#include "wasi/guest.h"

wasi_descriptor* smelt_wasi_new_descriptor(wasi_kind kind, int host_fd) {
  wasi_descriptor* descriptor = malloc(sizeof *descriptor);
  if (!descriptor) {
    if (kind != WASI_STREAM) close(host_fd);
    return NULL;
  }
  *descriptor = (wasi_descriptor){
      .references = 1, .kind = kind, .host_fd = host_fd, .type = WASI_TYPE_NOT_YET_KNOWN};
  smelt_lock_init(&descriptor->listing_lock);
  return descriptor;
}

uint32_t smelt_wasi_release(wasi_descriptor* descriptor) {
  if (!descriptor || atomic_fetch_sub(&descriptor->references, 1) > 1) return WASI_OK;
  uint32_t error = WASI_OK;
  if (descriptor->listing.stream) {
    closedir(descriptor->listing.stream);
  } else if (descriptor->kind != WASI_STREAM) {
    if (close(descriptor->host_fd) < 0 && errno != EINTR) error = smelt_wasi_error(errno);
  }
  smelt_lock_destroy(&descriptor->listing_lock);
  free(descriptor->preopen_name);
  free(descriptor);
  return error;
}

// These four need the table's lock.

static wasi_descriptor* find(const smelt_wasi* wasi, uint32_t fd) {
  return fd < wasi->table_size ? wasi->table[fd] : NULL;
}

static uint32_t lowest_free(smelt_wasi* wasi) {
  while (find(wasi, wasi->taken_below)) wasi->taken_below++;
  return wasi->taken_below;
}

static void vacate(smelt_wasi* wasi, uint32_t fd) {
  wasi->table[fd] = NULL;
  if (fd < wasi->taken_below) wasi->taken_below = fd;
}

static uint32_t make_slot(smelt_wasi* wasi, uint32_t fd) {
  if (fd >= wasi->descriptor_limit) return WASI_EMFILE;
  if (fd < wasi->table_size) return WASI_OK;
  uint32_t size = wasi->table_size * 2 + 8;
  wasi_descriptor** table = (wasi_descriptor**)realloc((void*)wasi->table, size * sizeof(void*));
  if (!table) return WASI_ENOMEM;
  for (uint32_t i = wasi->table_size; i < size; i++) table[i] = NULL;
  wasi->table = table;
  wasi->table_size = size;
  return WASI_OK;
}

bool smelt_wasi_has_room(smelt_wasi* wasi) {
  smelt_lock_take(&wasi->table_lock);
  bool room = lowest_free(wasi) < wasi->descriptor_limit;
  smelt_lock_leave(&wasi->table_lock);
  return room;
}

uint32_t smelt_wasi_insert(smelt_wasi* wasi, wasi_descriptor* descriptor, uint32_t* fd) {
  smelt_lock_take(&wasi->table_lock);
  *fd = lowest_free(wasi);
  uint32_t error = make_slot(wasi, *fd);
  if (!error) wasi->table[*fd] = descriptor;
  smelt_lock_leave(&wasi->table_lock);
  if (error) smelt_wasi_release(descriptor);
  return error;
}

uint8_t smelt_wasi_descriptor_type(wasi_descriptor* descriptor) {
  uint8_t type = descriptor->type;
  if (type != WASI_TYPE_NOT_YET_KNOWN) return type;
  struct stat status;
  type = WASI_TYPE_UNKNOWN;
  if (descriptor->kind == WASI_STREAM) {
    if (!descriptor->callback && isatty(descriptor->host_fd)) type = WASI_TYPE_CHARACTER_DEVICE;
  } else if (fstat(descriptor->host_fd, &status) == 0) {
    type = smelt_wasi_file_type(status.st_mode);
  }
  descriptor->type = type;
  return type;
}

// A missing right is reported as POSIX reports the same mistake, where it has a way to.
uint32_t smelt_wasi_check_rights(wasi_descriptor* descriptor, uint32_t rights) {
  uint32_t missing = rights & ~descriptor->rights;
  if (!missing) {
    return descriptor->read_only && (rights & ~WASI_READING_RIGHTS) ? WASI_EPERM : WASI_OK;
  }
  bool directory = smelt_wasi_descriptor_type(descriptor) == WASI_TYPE_DIRECTORY;
  if (missing & WASI_PATH_RIGHTS) return directory ? WASI_ENOTCAPABLE : WASI_ENOTDIR;
  if (missing & (WASI_RIGHT_FD_READ | WASI_RIGHT_FD_WRITE)) return WASI_EBADF;
  if (descriptor->kind != WASI_FILE && (missing & (WASI_RIGHT_FD_SEEK | WASI_RIGHT_FD_TELL))) {
    return WASI_ESPIPE;
  }
  if (descriptor->kind == WASI_STREAM || directory) return WASI_EBADF;
  return WASI_ENOTCAPABLE;
}

uint32_t smelt_wasi_acquire(smelt_wasi* wasi, uint32_t fd, uint32_t rights,
                            wasi_descriptor** descriptor) {
  smelt_lock_take(&wasi->table_lock);
  *descriptor = find(wasi, fd);
  if (*descriptor) atomic_fetch_add(&(*descriptor)->references, 1);
  smelt_lock_leave(&wasi->table_lock);
  return *descriptor ? smelt_wasi_check_rights(*descriptor, rights) : WASI_EBADF;
}

uint32_t smelt_wasi_fd_close(void* wasi, uint32_t fd) {
  smelt_wasi* context = wasi;
  smelt_lock_take(&context->table_lock);
  wasi_descriptor* descriptor = find(context, fd);
  if (descriptor) vacate(context, fd);
  smelt_lock_leave(&context->table_lock);
  return descriptor ? smelt_wasi_release(descriptor) : WASI_EBADF;
}

uint32_t smelt_wasi_fd_renumber(void* wasi, uint32_t fd, uint32_t to) {
  smelt_wasi* context = wasi;
  smelt_lock_take(&context->table_lock);
  wasi_descriptor* moved = find(context, fd);
  wasi_descriptor* replaced = find(context, to);
  bool moves = moved && replaced && fd != to;
  if (moves) {
    context->table[to] = moved;
    vacate(context, fd);
  }
  smelt_lock_leave(&context->table_lock);
  if (moves) smelt_wasi_release(replaced);
  return moved && replaced ? WASI_OK : WASI_EBADF;
}

uint32_t smelt_wasi_fd_fdstat_get(void* wasi, uint32_t fd, uint32_t result) {
  WASI_HELD descriptor = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, 0, &descriptor));
  uint8_t* record = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, WASI_FDSTAT_SIZE, 8, &record));
  uint8_t type = smelt_wasi_descriptor_type(descriptor);
  uint32_t rights = descriptor->rights;
  uint32_t inheriting = descriptor->inheriting;
  if (type == WASI_TYPE_DIRECTORY) {
    rights &= WASI_DIRECTORY_RIGHTS;
  } else if (descriptor->kind == WASI_FILE) {
    rights &= WASI_FILE_RIGHTS;
    inheriting = 0;
  }
  wasi_store64(record, type | descriptor->flags << 16);
  wasi_store64(record + 8, rights);
  wasi_store64(record + 16, inheriting);
  return WASI_OK;
}

uint32_t smelt_wasi_fd_fdstat_set_flags(void* wasi, uint32_t fd, uint32_t flags) {
  WASI_HELD descriptor = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, WASI_RIGHT_FD_FDSTAT_SET_FLAGS, &descriptor));
  // The flags for synchronised writing are fixed when a file is opened.
  uint32_t fixed = descriptor->flags & ~(uint32_t)(WASI_FD_APPEND | WASI_FD_NONBLOCK);
  if (flags & ~(fixed | WASI_FD_APPEND | WASI_FD_NONBLOCK)) return WASI_EINVAL;
  if (descriptor->kind == WASI_STREAM) {  // the host's flags are not the guest's to change
    if (flags & WASI_FD_APPEND) return WASI_ENOTSUP;
    descriptor->flags = flags;
    return WASI_OK;
  }
  int host_flags = fcntl(descriptor->host_fd, F_GETFL);
  WASI_TRY(smelt_wasi_outcome(host_flags));
  host_flags &= ~(O_APPEND | O_NONBLOCK);
  if (flags & WASI_FD_APPEND) host_flags |= O_APPEND;
  if (flags & WASI_FD_NONBLOCK) host_flags |= O_NONBLOCK;
  WASI_TRY(smelt_wasi_outcome(fcntl(descriptor->host_fd, F_SETFL, host_flags)));
  descriptor->flags = flags | fixed;
  return WASI_OK;
}

uint32_t smelt_wasi_fd_fdstat_set_rights(void* wasi, uint32_t fd, uint64_t rights,
                                         uint64_t inheriting) {
  WASI_HELD descriptor = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, 0, &descriptor));
  if ((rights & ~(uint64_t)descriptor->rights) ||
      (inheriting & ~(uint64_t)descriptor->inheriting)) {
    return WASI_ENOTCAPABLE;
  }
  descriptor->rights &= (uint32_t)rights;
  descriptor->inheriting &= (uint32_t)inheriting;
  return WASI_OK;
}

uint32_t smelt_wasi_fd_prestat_get(void* wasi, uint32_t fd, uint32_t result) {
  WASI_HELD descriptor = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, 0, &descriptor));
  if (!descriptor->preopen_name) return WASI_EBADF;
  uint8_t* record = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, WASI_PRESTAT_SIZE, 4, &record));
  wasi_store32(record, 0);  // the tag of a directory
  wasi_store32(record + 4, (uint32_t)strlen(descriptor->preopen_name));
  return WASI_OK;
}

uint32_t smelt_wasi_fd_prestat_dir_name(void* wasi, uint32_t fd, uint32_t buffer, uint32_t size) {
  WASI_HELD descriptor = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, 0, &descriptor));
  if (!descriptor->preopen_name) return WASI_ENOTDIR;
  size_t length = strlen(descriptor->preopen_name);
  if (size < length) return WASI_ENAMETOOLONG;
  uint8_t* bytes = NULL;
  WASI_TRY(smelt_wasi_span(wasi, buffer, length, 1, &bytes));
  // NOLINTNEXTLINE(bugprone-not-null-terminated-result): WASI strings are counted.
  memcpy(bytes, descriptor->preopen_name, length);
  return WASI_OK;
}
