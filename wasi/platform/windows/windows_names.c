// Calls on one name in a directory, which is all that resolve.c asks of a system.
//
// The Win32 functions take whole paths, and read drives, devices and dots into them. So each name
// is opened by the kernel's own call, from its directory's handle, as itself even if it is a
// reparse point. What is left to refuse is text that the kernel or a later Win32 program would take
// for more than one name.
#include "wasi/system.h"

#ifdef SMELT_WINDOWS

#include <winioctl.h>
#include <winternl.h>

#include "wasi/platform/windows/handles.h"

enum { LONGEST_NAME = 255, SHARED = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

// MinGW's headers lack these, or have them only for drivers.
enum { RENAME = 10, LINK = 11, DISPOSITION = 13, POSIX_DISPOSITION = 64, POSIX_RENAME = 65 };
enum { NAME_INFORMATION = 9, POSIX_SEMANTICS = 2 };
enum { DELETE_READ_ONLY = 0x10, REPLACE_READ_ONLY = 0x40 };
#define IS_A_DIRECTORY ((NTSTATUS)0xc00000ba)

typedef struct wide_name {
  wchar_t text[LONGEST_NAME + 1];
  USHORT size;  // in bytes
} wide_name;

// With any extension, and with spaces before that, these name a device in every directory.
static bool is_device(const char* name) {
  static const char* const plain[] = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"};
  size_t length = strcspn(name, ".");
  while (length > 0 && name[length - 1] == ' ') length--;
  for (size_t i = 0; i < sizeof plain / sizeof *plain; i++) {
    if (length == strlen(plain[i]) && _strnicmp(name, plain[i], length) == 0) return true;
  }
  if (_strnicmp(name, "COM", 3) != 0 && _strnicmp(name, "LPT", 3) != 0) return false;
  bool is_superscript = length == 5 && name[3] == '\xc2' && strchr("\xb9\xb2\xb3", name[4]);
  return is_superscript || (length == 4 && name[3] >= '0' && name[3] <= '9');
}

// A backslash would separate names, and a colon would choose a drive or a stream. "." becomes
// empty, which to the kernel is the directory itself.
static int widen(const char* name, wide_name* wide) {
  wide->size = 0;
  if (strcmp(name, ".") == 0) return 0;
  size_t length = strlen(name);
  if (length == 0) return smelt_windows_fail(ENOENT);
  for (size_t i = 0; i < length; i++) {
    if ((unsigned char)name[i] < ' ' || strchr("\\/:*?\"<>|", name[i]))
      return smelt_windows_fail(EPERM);
  }
  if (name[length - 1] == '.' || name[length - 1] == ' ' || is_device(name))
    return smelt_windows_fail(EPERM);
  int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, name, (int)length, wide->text,
                                  LONGEST_NAME);
  if (count == 0)
    return smelt_windows_fail(GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : EILSEQ);
  wide->size = (USHORT)(count * (int)sizeof(wchar_t));
  return 0;
}

static int outcome(NTSTATUS status) {
  if (status >= 0) return 0;
  if (status == IS_A_DIRECTORY) return smelt_windows_fail(EISDIR);
  SetLastError(RtlNtStatusToDosError(status));
  return smelt_windows_fail_as_last();
}

static NTSTATUS create(HANDLE directory, const wide_name* name, ACCESS_MASK access,
                       ULONG disposition, ULONG options, HANDLE* handle) {
  UNICODE_STRING text = {name->size, name->size, (wchar_t*)name->text};
  OBJECT_ATTRIBUTES where = {.Length = sizeof where,
                             .RootDirectory = directory,
                             .ObjectName = &text,
                             .Attributes = OBJ_CASE_INSENSITIVE};
  IO_STATUS_BLOCK ignored;
  return NtCreateFile(handle, access | SYNCHRONIZE | FILE_READ_ATTRIBUTES, &where, &ignored, NULL,
                      FILE_ATTRIBUTE_NORMAL, SHARED, disposition,
                      options | FILE_SYNCHRONOUS_IO_NONALERT, NULL, 0);
}

HANDLE smelt_windows_reopen(HANDLE handle, ACCESS_MASK access) {
  HANDLE again = NULL;
  return outcome(create(handle, &(wide_name){0}, access, FILE_OPEN, 0, &again)) == 0 ? again : NULL;
}

// Wine follows the links of the system beneath it, whatever it is asked. But it does say where a
// file really is, so one that is not in the directory can be refused.
static bool is_astray(HANDLE directory, HANDLE file) {
  if (!GetProcAddress(GetModuleHandleW(L"ntdll"), "wine_get_version")) return false;
  struct {
    ULONG size;
    wchar_t text[4096];
  } outer, inner;
  IO_STATUS_BLOCK ignored;
  if (NtQueryInformationFile(directory, &ignored, &outer, sizeof outer, NAME_INFORMATION) != 0 ||
      NtQueryInformationFile(file, &ignored, &inner, sizeof inner, NAME_INFORMATION) != 0) {
    return true;
  }
  size_t length = outer.size / sizeof(wchar_t);
  if (length > 0 && outer.text[length - 1] == L'\\') length--;
  return inner.size <= outer.size || inner.text[length] != L'\\' ||
         memcmp(outer.text, inner.text, length * sizeof(wchar_t)) != 0;
}

// Null, with errno set, if it fails.
static HANDLE open_name(int directory, const char* name, ACCESS_MASK access, ULONG disposition,
                        ULONG options) {
  wide_name wide;
  if (widen(name, &wide) < 0) return NULL;
  if (wide.size == 0 && smelt_windows_check_directory(directory) < 0) return NULL;
  HANDLE parent = smelt_windows_handle(directory);
  HANDLE handle = NULL;
  NTSTATUS status =
      create(parent, &wide, access, disposition, options | FILE_OPEN_REPARSE_POINT, &handle);
  if (status < 0) {
    if (smelt_windows_check_directory(directory) == 0) outcome(status);
    return NULL;
  }
  if (wide.size == 0 || disposition == FILE_CREATE || !is_astray(parent, handle)) return handle;
  CloseHandle(handle);
  errno = EPERM;
  return NULL;
}

// Closes the handle of a call on a name, and passes the call's result on.
static int finish(HANDLE handle, int result) {
  int error = errno;
  CloseHandle(handle);
  errno = error;
  return result;
}

int smelt_host_open_directory(const char* path) {
  int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
  wchar_t* wide = count > 0 ? malloc((size_t)count * sizeof *wide) : NULL;
  if (!wide) return smelt_windows_fail(count > 0 ? ENOMEM : EILSEQ);
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, count);
  HANDLE handle = CreateFileW(wide, GENERIC_READ, SHARED, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
  int result = handle == INVALID_HANDLE_VALUE ? smelt_windows_fail_as_last() : 0;
  free(wide);
  if (result < 0) return -1;
  struct stat status;
  if (smelt_windows_describe(handle, &status) < 0 || !S_ISDIR(status.st_mode)) {
    return finish(handle, smelt_windows_fail(ENOTDIR));
  }
  return smelt_windows_descriptor(handle, O_RDONLY);
}

int smelt_host_open_beneath(int root, const char* path, int flags, unsigned mode) {
  (void)root, (void)path, (void)flags, (void)mode;
  return smelt_windows_fail(ENOSYS);
}

static bool is_same_file(const struct stat* a, const struct stat* b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// A reparse point that is no link, such as a file kept in the cloud, is its own contents only if
// the system is left to handle it. That must not lead to another file.
static int let_system_handle(HANDLE* handle, const struct stat* found, ACCESS_MASK access,
                             ULONG options) {
  HANDLE handled = NULL;
  if (outcome(create(*handle, &(wide_name){0}, access, FILE_OPEN, options, &handled)) < 0)
    return -1;
  CloseHandle(*handle);
  *handle = handled;
  struct stat reached;
  if (smelt_windows_describe(handled, &reached) < 0) return -1;
  return is_same_file(found, &reached) ? 0 : smelt_windows_fail(EPERM);
}

static int settle(HANDLE* handle, ACCESS_MASK access, ULONG options, int flags) {
  struct stat found;
  if (smelt_windows_describe(*handle, &found) < 0) return -1;
  mode_t mode = found.st_mode;
  if (S_ISLNK(mode)) return smelt_windows_fail(flags & O_DIRECTORY ? ENOTDIR : ELOOP);
  if (!S_ISDIR(mode) && (flags & O_DIRECTORY)) return smelt_windows_fail(ENOTDIR);
  if (S_ISDIR(mode) && (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)))
    return smelt_windows_fail(EISDIR);
  if (found.is_reparse_point && let_system_handle(handle, &found, access, options) < 0) return -1;
  FILE_END_OF_FILE_INFO empty = {0};
  if ((flags & O_TRUNC) &&
      !SetFileInformationByHandle(*handle, FileEndOfFileInfo, &empty, sizeof empty))
    return smelt_windows_fail_as_last();
  return 0;
}

int openat(int directory, const char* name, int flags, unsigned mode) {
  (void)mode;
  ACCESS_MASK access = flags & O_PATH ? FILE_TRAVERSE : flags & O_WRONLY ? 0 : FILE_GENERIC_READ;
  if (flags & (O_WRONLY | O_RDWR | O_TRUNC)) access |= FILE_GENERIC_WRITE;
  ULONG options = flags & O_SYNC ? FILE_WRITE_THROUGH : 0;
  // In two steps, since creating what is missing must never go through a link.
  HANDLE handle = NULL;
  errno = ENOENT;
  if (!(flags & O_EXCL)) handle = open_name(directory, name, access, FILE_OPEN, options);
  if (!handle && errno == ENOENT && (flags & O_CREAT)) {
    handle = open_name(directory, name, access, FILE_CREATE, options);
    if (!handle && errno == EEXIST && !(flags & O_EXCL))
      handle = open_name(directory, name, access, FILE_OPEN, options);
  }
  if (!handle) return -1;
  if (settle(&handle, access, options, flags) < 0) return finish(handle, -1);
  return smelt_windows_descriptor(handle, flags & (O_WRONLY | O_RDWR | O_APPEND | O_NONBLOCK));
}

int fstatat(int directory, const char* name, struct stat* status, int flags) {
  (void)flags;
  HANDLE handle = open_name(directory, name, 0, FILE_OPEN, 0);
  return handle ? finish(handle, smelt_windows_describe(handle, status)) : -1;
}

int utimensat(int directory, const char* name, const struct timespec times[2], int flags) {
  (void)flags;
  HANDLE handle = open_name(directory, name, FILE_WRITE_ATTRIBUTES, FILE_OPEN, 0);
  return handle ? finish(handle, smelt_windows_set_times(handle, times)) : -1;
}

int mkdirat(int directory, const char* name, unsigned mode) {
  (void)mode;
  HANDLE handle = open_name(directory, name, FILE_LIST_DIRECTORY, FILE_CREATE, FILE_DIRECTORY_FILE);
  return handle ? finish(handle, 0) : -1;
}

static NTSTATUS set_information(HANDLE handle, int kind, void* information, size_t size) {
  IO_STATUS_BLOCK ignored;
  return NtSetInformationFile(handle, &ignored, information, (ULONG)size,
                              (FILE_INFORMATION_CLASS)kind);
}

// Newer systems can remove the name of an open file at once. Others do when it is closed.
int unlinkat(int directory, const char* name, int flags) {
  if (strcmp(name, ".") == 0) return smelt_windows_fail(flags & AT_REMOVEDIR ? EINVAL : EISDIR);
  HANDLE handle = open_name(directory, name, DELETE, FILE_OPEN, 0);
  if (!handle) return -1;
  struct stat status;
  if (smelt_windows_describe(handle, &status) < 0) return finish(handle, -1);
  if (S_ISDIR(status.st_mode) != ((flags & AT_REMOVEDIR) != 0)) {
    return finish(handle, smelt_windows_fail(S_ISDIR(status.st_mode) ? EISDIR : ENOTDIR));
  }
  ULONG at_once = 1 | POSIX_SEMANTICS | DELETE_READ_ONLY;
  BOOLEAN later = TRUE;
  if (set_information(handle, POSIX_DISPOSITION, &at_once, sizeof at_once) >= 0)
    return finish(handle, 0);
  return finish(handle, outcome(set_information(handle, DISPOSITION, &later, sizeof later)));
}

// ---- New names ----

typedef struct new_name {
  ULONG flags;  // the lowest says to replace what has the name
  HANDLE directory;
  ULONG size;
  wchar_t text[LONGEST_NAME + 1];
} new_name;

static int describe_name(int directory, const char* name, new_name* described) {
  wide_name wide;
  if (widen(name, &wide) < 0) return -1;
  *described = (new_name){.directory = smelt_windows_handle(directory), .size = wide.size};
  memcpy(described->text, wide.text, wide.size);
  return 0;
}

// Older systems replace no directory, so an empty one is removed first, and put back on failure.
static int rename_over(HANDLE handle, const struct stat* moved, int directory, const char* name,
                       new_name* to) {
  struct stat there;
  bool is_taken = fstatat(directory, name, &there, 0) == 0;
  if (!is_taken && errno != ENOENT) return -1;
  // Windows would put a directory in a file's place.
  if (is_taken && S_ISDIR(moved->st_mode) != S_ISDIR(there.st_mode)) {
    return smelt_windows_fail(S_ISDIR(there.st_mode) ? EISDIR : ENOTDIR);
  }
  to->flags = 1 | POSIX_SEMANTICS | REPLACE_READ_ONLY;
  if (set_information(handle, POSIX_RENAME, to, sizeof *to) >= 0) return 0;
  bool makes_way = is_taken && S_ISDIR(there.st_mode) && !is_same_file(moved, &there);
  if (makes_way && unlinkat(directory, name, AT_REMOVEDIR) < 0) return -1;
  to->flags = 1;
  NTSTATUS status = set_information(handle, RENAME, to, sizeof *to);
  if (status < 0 && makes_way) mkdirat(directory, name, 0);
  return outcome(status);
}

int renameat(int directory, const char* name, int new_directory, const char* new_name_text) {
  if (strcmp(name, ".") == 0 || strcmp(new_name_text, ".") == 0) return smelt_windows_fail(EBUSY);
  new_name to;
  if (describe_name(new_directory, new_name_text, &to) < 0) return -1;
  HANDLE handle = open_name(directory, name, DELETE, FILE_OPEN, 0);
  if (!handle) return -1;
  struct stat moved;
  if (smelt_windows_describe(handle, &moved) < 0) return finish(handle, -1);
  return finish(handle, rename_over(handle, &moved, new_directory, new_name_text, &to));
}

int linkat(int directory, const char* name, int new_directory, const char* new_name_text,
           int flags) {
  (void)flags;
  new_name to;
  if (describe_name(new_directory, new_name_text, &to) < 0) return -1;
  if (to.size == 0) return smelt_windows_fail(EEXIST);
  HANDLE handle = open_name(directory, name, 0, FILE_OPEN, 0);
  if (!handle) return -1;
  NTSTATUS status = set_information(handle, LINK, &to, sizeof to);
  return finish(handle, status == IS_A_DIRECTORY ? smelt_windows_fail(EPERM) : outcome(status));
}

// ---- Links ----

// That takes a privilege which few users have.
int symlinkat(const char* target, int directory, const char* name) {
  (void)target, (void)directory, (void)name;
  return smelt_windows_fail(ENOTSUP);
}

ssize_t readlinkat(int directory, const char* name, char* target, size_t size) {
  HANDLE handle = open_name(directory, name, 0, FILE_OPEN, 0);
  if (!handle) return -1;
  struct stat status;
  if (smelt_windows_describe(handle, &status) < 0) return finish(handle, -1);
  if (!S_ISLNK(status.st_mode)) return finish(handle, smelt_windows_fail(EINVAL));
  DWORD data[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(DWORD)];
  DWORD used = 0;
  if (!DeviceIoControl(handle, FSCTL_GET_REPARSE_POINT, NULL, 0, data, sizeof data, &used, NULL)) {
    return finish(handle, smelt_windows_fail_as_last());
  }
  return finish(handle, smelt_windows_link_target(data, used, target, (int)size));
}

int smelt_windows_link_target(const void* reparse_data, size_t data_size, char* target, int size) {
  const struct {
    ULONG tag;
    USHORT size, reserved;
    USHORT target_offset, target_size, shown_offset, shown_size;
    ULONG is_relative;
  }* link = reparse_data;
  if (data_size < sizeof *link || link->tag != IO_REPARSE_TAG_SYMLINK || !(link->is_relative & 1) ||
      (size_t)link->target_offset + link->target_size > data_size - sizeof *link) {
    target[0] = '/';
    return 1;
  }
  const wchar_t* text = (const wchar_t*)(link + 1) + link->target_offset / sizeof(wchar_t);
  int length = WideCharToMultiByte(CP_UTF8, 0, text, link->target_size / (int)sizeof(wchar_t),
                                   target, size, NULL, NULL);
  if (length == 0 && link->target_size > 0) return smelt_windows_fail(ENAMETOOLONG);
  for (int i = 0; i < length; i++) {
    if (target[i] == '\\') target[i] = '/';
  }
  return length;
}

#endif
