// Conversions between the host's errors, times and file records and WASI's.
#pragma once

#include "wasi/system.h"

#include <stdbool.h>
#include <stdint.h>

#include "wasi/abi.h"

enum { WASI_SECOND = 1000000000 };

uint32_t smelt_wasi_error(int host_error);

// WASI_OK if a system call's result is not negative, else the translation of errno.
uint32_t smelt_wasi_outcome(int64_t result);

const char* smelt_wasi_error_name(uint32_t error);

uint8_t smelt_wasi_file_type(mode_t mode);

// Saturates at both ends: a timestamp cannot be before 1970.
uint64_t smelt_wasi_nanoseconds(struct timespec time);

void smelt_wasi_store_filestat(uint8_t* record, const struct stat* status, wasi_preview preview);

// The arguments of the *_set_times calls as utimensat takes them. False if the flags are wrong.
bool smelt_wasi_host_times(uint64_t accessed, uint64_t modified, uint32_t flags,
                           struct timespec times[2]);

bool smelt_wasi_host_clock(uint32_t clock, clockid_t* host_clock);
