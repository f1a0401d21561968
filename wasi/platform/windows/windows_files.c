// An open file's description, size and times, and a directory's entries, on Windows.
#include "wasi/system.h"

#ifdef SMELT_WINDOWS

#include "wasi/platform/windows/handles.h"

static int outcome(BOOL succeeded) { return succeeded ? 0 : smelt_windows_fail_as_last(); }

mode_t smelt_windows_mode(DWORD attributes, DWORD reparse_tag) {
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(reparse_tag))
    return S_IFLNK;
  return attributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG;
}

int smelt_windows_describe(HANDLE handle, struct stat* status) {
  *status = (struct stat){0};
  DWORD type = GetFileType(handle);
  if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) {
    status->st_mode = type == FILE_TYPE_CHAR ? S_IFCHR : S_IFIFO;
    return 0;
  }
  BY_HANDLE_FILE_INFORMATION file;
  FILE_BASIC_INFO times;
  FILE_ATTRIBUTE_TAG_INFO tag = {0};
  if (!GetFileInformationByHandle(handle, &file) ||
      !GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times) ||
      ((file.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
       !GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag))) {
    return smelt_windows_fail_as_last();
  }
  *status = (struct stat){.st_dev = file.dwVolumeSerialNumber,
                          .st_ino = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow,
                          .st_nlink = file.nNumberOfLinks,
                          .is_reparse_point = file.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT,
                          .st_mode = smelt_windows_mode(file.dwFileAttributes, tag.ReparseTag),
                          .st_size = (off_t)file.nFileSizeHigh << 32 | file.nFileSizeLow,
                          .st_atim = windows_duration(times.LastAccessTime.QuadPart - WINDOWS_1970),
                          .st_mtim = windows_duration(times.LastWriteTime.QuadPart - WINDOWS_1970),
                          .st_ctim = windows_duration(times.ChangeTime.QuadPart - WINDOWS_1970)};
  return 0;
}

int fstat(int fd, struct stat* status) {
  if (!(smelt_windows_flags(fd) & WINDOWS_SOCKET))
    return smelt_windows_describe(smelt_windows_handle(fd), status);
  *status = (struct stat){.st_mode = S_IFSOCK};
  return 0;
}

// Zero leaves a time as it is.
static LARGE_INTEGER file_time(struct timespec time) {
  if (time.tv_nsec == UTIME_OMIT) return (LARGE_INTEGER){.QuadPart = 0};
  if (time.tv_nsec == UTIME_NOW) clock_gettime(CLOCK_REALTIME, &time);
  return (LARGE_INTEGER){.QuadPart =
                             WINDOWS_1970 + time.tv_sec * WINDOWS_SECOND + time.tv_nsec / 100};
}

int smelt_windows_set_times(HANDLE handle, const struct timespec times[2]) {
  FILE_BASIC_INFO basic = {.LastAccessTime = file_time(times[0]),
                           .LastWriteTime = file_time(times[1])};
  return outcome(SetFileInformationByHandle(handle, FileBasicInfo, &basic, sizeof basic));
}

static bool can_write(int fd) { return smelt_windows_flags(fd) & (O_WRONLY | O_RDWR); }

int futimens(int fd, const struct timespec times[2]) {
  if (can_write(fd)) return smelt_windows_set_times(smelt_windows_handle(fd), times);
  HANDLE handle = smelt_windows_reopen(smelt_windows_handle(fd), FILE_WRITE_ATTRIBUTES);
  if (!handle) return -1;
  int result = smelt_windows_set_times(handle, times);
  CloseHandle(handle);
  return result;
}

int ftruncate(int fd, off_t size) {
  if (!can_write(fd)) return smelt_windows_fail(EINVAL);
  FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
  return outcome(
      SetFileInformationByHandle(smelt_windows_handle(fd), FileEndOfFileInfo, &end, sizeof end));
}

// Only what may be written can be flushed.
int fsync(int fd) {
  return can_write(fd) ? outcome(FlushFileBuffers(smelt_windows_handle(fd))) : 0;
}

int smelt_host_sync_data(int fd) { return fsync(fd); }

int smelt_host_advise(int fd, int64_t offset, int64_t length, uint32_t advice) {
  return (void)fd, (void)offset, (void)length, (void)advice, 0;
}

int smelt_host_allocate(int fd, int64_t offset, int64_t length) {
  if (!can_write(fd)) return EBADF;
  if (length == 0) return EINVAL;
  if (length > INT64_MAX - offset) return EFBIG;
  struct stat status;
  if (fstat(fd, &status) < 0) return errno;
  return status.st_size >= offset + length || ftruncate(fd, offset + length) == 0 ? 0 : errno;
}

// ---- Directories ----

struct smelt_windows_listing {
  int fd;
  bool has_begun;
  const FILE_ID_BOTH_DIR_INFO* next;  // in `batch`, or null
  struct dirent entry;
  uint64_t batch[2048];
};

int smelt_windows_check_directory(int fd) {
  struct stat status;
  if (fstat(fd, &status) < 0) return -1;
  return S_ISDIR(status.st_mode) ? 0 : smelt_windows_fail(ENOTDIR);
}

DIR* fdopendir(int fd) {
  if (smelt_windows_check_directory(fd) < 0) return NULL;
  DIR* listing = calloc(1, sizeof *listing);
  if (listing) listing->fd = fd;
  return listing;
}

void rewinddir(DIR* listing) {
  listing->has_begun = false;
  listing->next = NULL;
}

int closedir(DIR* listing) {
  int fd = listing->fd;
  free(listing);
  return close(fd);
}

struct dirent* readdir(DIR* listing) {
  if (!listing->next) {
    if (!GetFileInformationByHandleEx(
            smelt_windows_handle(listing->fd),
            listing->has_begun ? FileIdBothDirectoryInfo : FileIdBothDirectoryRestartInfo,
            listing->batch, sizeof listing->batch)) {
      DWORD error = GetLastError();
      if (error != ERROR_NO_MORE_FILES && error != ERROR_FILE_NOT_FOUND)
        smelt_windows_fail_as_last();
      return NULL;
    }
    listing->has_begun = true;
    listing->next = (const void*)listing->batch;
  }
  const FILE_ID_BOTH_DIR_INFO* found = listing->next;
  listing->next =
      found->NextEntryOffset ? (const void*)((const char*)found + found->NextEntryOffset) : NULL;
  struct dirent* entry = &listing->entry;
  entry->d_ino = (uint64_t)found->FileId.QuadPart;
  entry->d_type = smelt_windows_mode(found->FileAttributes, found->EaSize);  // there the tag
  int length = WideCharToMultiByte(CP_UTF8, 0, found->FileName,
                                   (int)(found->FileNameLength / sizeof(wchar_t)), entry->d_name,
                                   sizeof entry->d_name - 1, NULL, NULL);
  entry->d_name[length] = '\0';
  return entry;
}

#endif
