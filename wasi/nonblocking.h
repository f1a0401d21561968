// Reading and writing a standard stream that the guest has made non-blocking.
#pragma once

#include "wasi/system.h"

#include "wasi/guest.h"

// As readv or writev with O_NONBLOCK, whatever the flags of `host_fd` are: a count of bytes, or -1
// with errno set. `vectors` must not be empty, and may be changed.
ssize_t smelt_wasi_move_without_waiting(int host_fd, wasi_vectors* vectors, bool writes);
