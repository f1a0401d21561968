// The calls on an open file's position, size, times and storage.
#include "wasi/system.h"

#include <errno.h>

#include "wasi/calls.h"
#include "wasi/convert.h"
#include "wasi/descriptor.h"
#include "wasi/guest.h"

// For calls that the host would also let a directory make.
static uint32_t acquire_file(smelt_wasi* wasi, uint32_t fd, uint32_t rights,
                             wasi_descriptor** file) {
  WASI_TRY(smelt_wasi_acquire(wasi, fd, rights, file));
  return smelt_wasi_descriptor_type(*file) == WASI_TYPE_DIRECTORY ? WASI_EBADF : WASI_OK;
}

uint32_t smelt_wasi_fd_seek(void* wasi, uint32_t fd, uint64_t offset, uint32_t whence,
                            uint32_t result) {
  WASI_HELD file = NULL;
  WASI_TRY(acquire_file(wasi, fd, 0, &file));
  // The right to seek includes the right to tell.
  bool tells = offset == 0 && whence == WASI_SEEK_CUR && (file->rights & WASI_RIGHT_FD_TELL);
  if (!tells) WASI_TRY(smelt_wasi_check_rights(file, WASI_RIGHT_FD_SEEK));
  if (whence > WASI_SEEK_END) return WASI_EINVAL;
  uint8_t* position_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, 8, 8, &position_out));
  static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
  off_t position = lseek(file->host_fd, (off_t)offset, origins[whence]);
  WASI_TRY(smelt_wasi_outcome(position));
  wasi_store64(position_out, (uint64_t)position);
  return WASI_OK;
}

uint32_t smelt_wasi_unstable_fd_seek(void* wasi, uint32_t fd, uint64_t offset, uint32_t whence,
                                     uint32_t result) {
  static const uint32_t origins[] = {[WASI_UNSTABLE_SEEK_CUR] = WASI_SEEK_CUR,
                                     [WASI_UNSTABLE_SEEK_END] = WASI_SEEK_END,
                                     [WASI_UNSTABLE_SEEK_SET] = WASI_SEEK_SET};
  if (whence <= WASI_UNSTABLE_SEEK_SET) whence = origins[whence];
  return smelt_wasi_fd_seek(wasi, fd, offset, whence, result);
}

uint32_t smelt_wasi_fd_tell(void* wasi, uint32_t fd, uint32_t result) {
  return smelt_wasi_fd_seek(wasi, fd, 0, WASI_SEEK_CUR, result);
}

uint32_t smelt_wasi_fd_advise(void* wasi, uint32_t fd, uint64_t offset, uint64_t length,
                              uint32_t advice) {
  WASI_HELD file = NULL;
  WASI_TRY(acquire_file(wasi, fd, WASI_RIGHT_FD_ADVISE, &file));
  enum { ADVICE_COUNT = 6 };
  if (advice >= ADVICE_COUNT || offset > INT64_MAX || length > INT64_MAX) return WASI_EINVAL;
  return smelt_wasi_error(
      smelt_host_advise(file->host_fd, (int64_t)offset, (int64_t)length, advice));
}

uint32_t smelt_wasi_fd_allocate(void* wasi, uint32_t fd, uint64_t offset, uint64_t length) {
  WASI_HELD file = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, WASI_RIGHT_FD_ALLOCATE, &file));
  if (offset > INT64_MAX || length > INT64_MAX) return WASI_EINVAL;
  return smelt_wasi_error(smelt_host_allocate(file->host_fd, (int64_t)offset, (int64_t)length));
}

uint32_t smelt_wasi_fd_sync(void* wasi, uint32_t fd) {
  WASI_HELD file = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, WASI_RIGHT_FD_SYNC, &file));
  int result = 0;
  RETRY(result, fsync(file->host_fd));
  return smelt_wasi_outcome(result);
}

uint32_t smelt_wasi_fd_datasync(void* wasi, uint32_t fd) {
  WASI_HELD file = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, WASI_RIGHT_FD_DATASYNC, &file));
  int result = 0;
  RETRY(result, smelt_host_sync_data(file->host_fd));
  return smelt_wasi_outcome(result);
}

static uint32_t get_filestat(smelt_wasi* wasi, uint32_t fd, uint32_t result, wasi_preview preview) {
  WASI_HELD file = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, WASI_RIGHT_FD_FILESTAT_GET, &file));
  uint8_t* record = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, wasi_filestat_size(preview), 8, &record));
  struct stat status = {0};
  if (file->kind == WASI_STREAM) {  // what lies behind a stream is the host's business
    if (smelt_wasi_descriptor_type(file) == WASI_TYPE_CHARACTER_DEVICE) status.st_mode = S_IFCHR;
  } else {
    WASI_TRY(smelt_wasi_outcome(fstat(file->host_fd, &status)));
    file->type = smelt_wasi_file_type(status.st_mode);
  }
  smelt_wasi_store_filestat(record, &status, preview);
  return WASI_OK;
}

uint32_t smelt_wasi_fd_filestat_get(void* wasi, uint32_t fd, uint32_t result) {
  return get_filestat(wasi, fd, result, WASI_PREVIEW_1);
}

uint32_t smelt_wasi_unstable_fd_filestat_get(void* wasi, uint32_t fd, uint32_t result) {
  return get_filestat(wasi, fd, result, WASI_PREVIEW_0);
}

uint32_t smelt_wasi_fd_filestat_set_size(void* wasi, uint32_t fd, uint64_t size) {
  WASI_HELD file = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, WASI_RIGHT_FD_FILESTAT_SET_SIZE, &file));
  if (size > INT64_MAX) return WASI_EINVAL;
  int result = 0;
  RETRY(result, ftruncate(file->host_fd, (off_t)size));
  return smelt_wasi_outcome(result);
}

uint32_t smelt_wasi_fd_filestat_set_times(void* wasi, uint32_t fd, uint64_t accessed,
                                          uint64_t modified, uint32_t flags) {
  WASI_HELD file = NULL;
  WASI_TRY(smelt_wasi_acquire(wasi, fd, WASI_RIGHT_FD_FILESTAT_SET_TIMES, &file));
  struct timespec times[2];
  if (!smelt_wasi_host_times(accessed, modified, flags, times)) return WASI_EINVAL;
  return smelt_wasi_outcome(futimens(file->host_fd, times));
}
