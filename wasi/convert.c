// Conversions between the host's errors, times and file records and WASI's.
#include "wasi/system.h"

#include <errno.h>

#include "wasi/abi.h"
#include "wasi/convert.h"

uint32_t smelt_wasi_error(int host_error) {
  switch (host_error) {
    case 0: return WASI_OK;
#define WASI_ERROR(name) \
  case name: return WASI_##name;
#include "wasi/errors.def"
    default: return WASI_EIO;
  }
}

uint32_t smelt_wasi_outcome(int64_t result) {
  return result >= 0 ? WASI_OK : smelt_wasi_error(errno);
}

const char* smelt_wasi_error_name(uint32_t error) {
  const char* name =
      "OK\0"
#define WASI_ERROR(name) #name "\0"
#include "wasi/errors.def"
      "ENOTCAPABLE";
  if (error > WASI_ENOTCAPABLE) return "?";
  for (; error > 0; ++name) error -= *name == '\0';
  return name;
}

uint8_t smelt_wasi_file_type(mode_t mode) {
  switch (mode & S_IFMT) {
    case S_IFBLK: return WASI_TYPE_BLOCK_DEVICE;
    case S_IFCHR: return WASI_TYPE_CHARACTER_DEVICE;
    case S_IFDIR: return WASI_TYPE_DIRECTORY;
    case S_IFREG: return WASI_TYPE_REGULAR_FILE;
    case S_IFSOCK: return WASI_TYPE_SOCKET_STREAM;
    case S_IFLNK: return WASI_TYPE_SYMBOLIC_LINK;
    default: return WASI_TYPE_UNKNOWN;
  }
}

uint64_t smelt_wasi_nanoseconds(struct timespec time) {
  if (time.tv_sec < 0) return 0;
  if ((uint64_t)time.tv_sec >= UINT64_MAX / WASI_SECOND) return UINT64_MAX;
  return (uint64_t)time.tv_sec * WASI_SECOND + (uint64_t)time.tv_nsec;
}

void smelt_wasi_store_filestat(uint8_t* record, const struct stat* status, wasi_preview preview) {
  wasi_store64(record, (uint64_t)status->st_dev);
  wasi_store64(record + 8, status->st_ino);
  wasi_store64(record + 16, smelt_wasi_file_type(status->st_mode));
  uint64_t links = status->st_nlink;
  if (preview == WASI_PREVIEW_0) {
    wasi_store32(record + 20, links > UINT32_MAX ? UINT32_MAX : (uint32_t)links);
  } else {
    wasi_store64(record + 24, links);
  }
  uint8_t* rest = record + wasi_filestat_size(preview) - 32;
  wasi_store64(rest, (uint64_t)status->st_size);
  wasi_store64(rest + 8, smelt_wasi_nanoseconds(status->st_atim));
  wasi_store64(rest + 16, smelt_wasi_nanoseconds(status->st_mtim));
  wasi_store64(rest + 24, smelt_wasi_nanoseconds(status->st_ctim));
}

static bool host_time(uint64_t value, bool given, bool now, struct timespec* time) {
  time->tv_sec = (time_t)(value / WASI_SECOND);
  time->tv_nsec = (long)(value % WASI_SECOND);
  if (!given) time->tv_nsec = now ? UTIME_NOW : UTIME_OMIT;
  return !(given && now);
}

bool smelt_wasi_host_times(uint64_t accessed, uint64_t modified, uint32_t flags,
                           struct timespec times[2]) {
  return flags <= WASI_SET_ALL &&
         host_time(accessed, flags & WASI_SET_ACCESSED, flags & WASI_SET_ACCESSED_NOW, &times[0]) &&
         host_time(modified, flags & WASI_SET_MODIFIED, flags & WASI_SET_MODIFIED_NOW, &times[1]);
}

bool smelt_wasi_host_clock(uint32_t clock, clockid_t* host_clock) {
  static const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID,
                                     CLOCK_THREAD_CPUTIME_ID};
  if (clock > WASI_CLOCK_THREAD) return false;
  *host_clock = clocks[clock];
  return true;
}
