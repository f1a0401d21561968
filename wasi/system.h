// The system as the WASI layer and the runner see it. Include it first.
//
// They are written in a small part of POSIX: descriptors, and calls on one name in a directory.
// platform/windows.h gives Windows that part. What POSIX systems do in different ways is below.
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE 1
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#ifndef _TIME_BITS
#define _TIME_BITS 64
#endif

#include <smelt/platform.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(SMELT_POSIX)
#include "wasi/platform/posix.h"
#elif defined(SMELT_WINDOWS)
#include "wasi/platform/windows.h"
#else
#error "WASI needs an operating system; without one, the host supplies the module's imports"
#endif

#ifdef __cplusplus
extern "C" {
#endif

// Unless they say otherwise, these give -1 and set errno if they fail.

// Opens a directory by a path of the host's own.
int smelt_host_open_directory(const char* path);

// As openat, but fails with EPERM if the path leaves `root`, and with ENOSYS if the system cannot
// tell.
int smelt_host_open_beneath(int root, const char* path, int flags, unsigned mode);

// A descriptor for a listening socket of the host's.
int smelt_host_adopt_listener(int socket);
int smelt_host_accept(int listener, bool nonblocking);

// These two return an errno value. `advice` is WASI's.
int smelt_host_advise(int fd, int64_t offset, int64_t length, uint32_t advice);
int smelt_host_allocate(int fd, int64_t offset, int64_t length);

int smelt_host_sync_data(int fd);
int smelt_host_poll(struct pollfd* waits, nfds_t count, uint64_t nanoseconds);
int smelt_host_random(uint8_t* bytes, uint32_t size);

#ifdef __cplusplus
}
#endif

// Evaluates a system call into `result`, again for as long as a signal interrupts it.
#define RETRY(result, call) \
  do {                      \
    (result) = (call);      \
  } while ((result) < 0 && errno == EINTR)
