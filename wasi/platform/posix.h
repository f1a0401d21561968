// The headers of a POSIX system. Part of "wasi/system.h".
#pragma once

#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

// Opens a directory only to look names up in it, which needs no permission to list it.
#if defined(__linux__)
#define WASI_SEARCH (O_PATH | O_DIRECTORY)
#elif defined(O_SEARCH)
#define WASI_SEARCH (O_SEARCH | O_DIRECTORY)
#else
#define WASI_SEARCH (O_RDONLY | O_DIRECTORY)
#endif
