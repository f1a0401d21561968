// What the files for Windows share: descriptors as handles, and errors as errno values.
#pragma once

#include "wasi/system.h"

enum { WINDOWS_SOCKET = 0x80 };  // among a descriptor's flags

// On failure it closes the handle.
int smelt_windows_descriptor(HANDLE handle, int flags);
HANDLE smelt_windows_handle(int fd);
int smelt_windows_flags(int fd);

// These set errno and return -1. The second takes the thread's last error.
int smelt_windows_fail(int error);
int smelt_windows_fail_as_last(void);

// Describes an open file. A link is any reparse point that stands for another name.
int smelt_windows_describe(HANDLE handle, struct stat* status);
mode_t smelt_windows_mode(DWORD attributes, DWORD reparse_tag);
int smelt_windows_check_directory(int fd);
int smelt_windows_set_times(HANDLE handle, const struct timespec times[2]);

// Opens the same file again with other rights, or gives null.
HANDLE smelt_windows_reopen(HANDLE handle, ACCESS_MASK access);

// Spells a link's target as readlinkat does. Any but a relative symbolic link gives "/", which no
// guest may follow: a junction, a mount point, or a link to a drive or a share.
int smelt_windows_link_target(const void* reparse_data, size_t data_size, char* target, int size);

// Whether the console holds the rest of a line that has been read in part.
extern _Atomic bool smelt_windows_is_within_line;

// Windows counts tenths of microseconds from 1601.
#define WINDOWS_SECOND INT64_C(10000000)
#define WINDOWS_1970 (INT64_C(11644473600) * WINDOWS_SECOND)
static inline struct timespec windows_duration(int64_t ticks) {
  return (struct timespec){ticks / WINDOWS_SECOND, (long)(ticks % WINDOWS_SECOND * 100)};
}
