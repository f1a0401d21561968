// fd_readdir. A cookie is the count of entries before the one it leads to, so that it fits the 32
// bits that a guest's telldir keeps. Reading on from the last entry delivered continues the host's
// stream, which makes a listing linear and safe against deleting entries on the way.
#include "wasi/system.h"

#include <errno.h>
#include <string.h>

#include "wasi/calls.h"
#include "wasi/convert.h"
#include "wasi/descriptor.h"
#include "wasi/guest.h"

// Makes `listing->entry` the entry after `cookie` others, or null at the end.
static uint32_t seek_entry(wasi_listing* listing, uint64_t cookie) {
  for (;;) {
    if (!listing->entry) {
      errno = 0;
      listing->entry = readdir(listing->stream);
      if (!listing->entry) return smelt_wasi_error(errno);
    }
    if (listing->cookie == cookie) return WASI_OK;
    listing->entry = NULL;
    listing->cookie++;
  }
}

static uint8_t entry_type(int directory, const struct dirent* entry) {
  if (entry->d_type != DT_UNKNOWN) return smelt_wasi_file_type(DTTOIF(entry->d_type));
  if (strcmp(entry->d_name, "..") == 0) return WASI_TYPE_DIRECTORY;
  struct stat status;
  if (fstatat(directory, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0) return WASI_TYPE_UNKNOWN;
  return smelt_wasi_file_type(status.st_mode);
}

typedef struct output {
  uint8_t* bytes;
  uint32_t size;
  uint32_t used;
} output;

// The last entry is cut off where the buffer ends.
static void emit(output* out, const void* bytes, size_t size) {
  if (size > out->size - out->used) size = out->size - out->used;
  memcpy(out->bytes + out->used, bytes, size);
  out->used += (uint32_t)size;
}

static uint32_t list(wasi_descriptor* directory, uint64_t cookie, output* out) {
  wasi_listing* listing = &directory->listing;
  if (!listing->stream) {
    listing->stream = fdopendir(directory->host_fd);
    if (!listing->stream) return smelt_wasi_error(errno);
  } else if (cookie == 0 || cookie < listing->cookie) {
    rewinddir(listing->stream);
    listing->entry = NULL;
    listing->cookie = 0;
  }
  while (out->used < out->size) {
    WASI_TRY(seek_entry(listing, cookie++));
    const struct dirent* entry = listing->entry;
    if (!entry) break;
    size_t length = strlen(entry->d_name);
    uint8_t record[WASI_DIRENT_SIZE];
    wasi_store64(record, cookie);
    // The parent may lie outside the grant, so its inode stays unknown.
    wasi_store64(record + 8, strcmp(entry->d_name, "..") == 0 ? 0 : entry->d_ino);
    wasi_store32(record + 16, (uint32_t)length);
    wasi_store32(record + 20, entry_type(directory->host_fd, entry));
    emit(out, record, sizeof record);
    emit(out, entry->d_name, length);
  }
  return WASI_OK;
}

uint32_t smelt_wasi_fd_readdir(void* wasi, uint32_t fd, uint32_t buffer, uint32_t size,
                               uint64_t cookie, uint32_t result) {
  WASI_HELD directory = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, WASI_RIGHT_FD_READDIR, &directory));
  output out = {.size = size};
  WASI_TRY(smelt_wasi_span(wasi, buffer, size, 1, &out.bytes));
  uint8_t* used_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, 4, 4, &used_out));
  smelt_lock_take(&directory->listing_lock);
  uint32_t error = list(directory, cookie, &out);
  smelt_lock_leave(&directory->listing_lock);
  if (!error) wasi_store32(used_out, out.used);
  return error;
}
