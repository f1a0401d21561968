// The functions of wasi/functions.def, which a guest reaches through entry.c. `wasi` is the
// smelt_wasi context, pointers are guest addresses, and the result is a WASI error number.
#pragma once

#include <stdint.h>

// Results that no guest sees. A call returns them like errors, letting go of its locks and
// descriptors on the way, and entry.c then traps.
enum { WASI_OUT_OF_BOUNDS = 0x10000, WASI_MISALIGNED, WASI_INTERRUPTED };

#ifdef __cplusplus
extern "C" {
#endif

uint32_t smelt_wasi_args_get(void* wasi, uint32_t pointers, uint32_t buffer);
uint32_t smelt_wasi_args_sizes_get(void* wasi, uint32_t count, uint32_t size);
uint32_t smelt_wasi_clock_res_get(void* wasi, uint32_t clock, uint32_t result);
uint32_t smelt_wasi_clock_time_get(void* wasi, uint32_t clock, uint64_t precision, uint32_t result);
uint32_t smelt_wasi_environ_get(void* wasi, uint32_t pointers, uint32_t buffer);
uint32_t smelt_wasi_environ_sizes_get(void* wasi, uint32_t count, uint32_t size);
uint32_t smelt_wasi_fd_advise(void* wasi, uint32_t fd, uint64_t offset, uint64_t length,
                              uint32_t advice);
uint32_t smelt_wasi_fd_allocate(void* wasi, uint32_t fd, uint64_t offset, uint64_t length);
uint32_t smelt_wasi_fd_close(void* wasi, uint32_t fd);
uint32_t smelt_wasi_fd_datasync(void* wasi, uint32_t fd);
uint32_t smelt_wasi_fd_fdstat_get(void* wasi, uint32_t fd, uint32_t result);
uint32_t smelt_wasi_fd_fdstat_set_flags(void* wasi, uint32_t fd, uint32_t flags);
uint32_t smelt_wasi_fd_fdstat_set_rights(void* wasi, uint32_t fd, uint64_t rights,
                                         uint64_t inheriting);
uint32_t smelt_wasi_fd_filestat_get(void* wasi, uint32_t fd, uint32_t result);
uint32_t smelt_wasi_fd_filestat_set_size(void* wasi, uint32_t fd, uint64_t size);
uint32_t smelt_wasi_fd_filestat_set_times(void* wasi, uint32_t fd, uint64_t accessed,
                                          uint64_t modified, uint32_t flags);
uint32_t smelt_wasi_fd_pread(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                             uint64_t offset, uint32_t result);
uint32_t smelt_wasi_fd_prestat_dir_name(void* wasi, uint32_t fd, uint32_t buffer, uint32_t size);
uint32_t smelt_wasi_fd_prestat_get(void* wasi, uint32_t fd, uint32_t result);
uint32_t smelt_wasi_fd_pwrite(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                              uint64_t offset, uint32_t result);
uint32_t smelt_wasi_fd_read(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                            uint32_t result);
uint32_t smelt_wasi_fd_readdir(void* wasi, uint32_t fd, uint32_t buffer, uint32_t size,
                               uint64_t cookie, uint32_t result);
uint32_t smelt_wasi_fd_renumber(void* wasi, uint32_t fd, uint32_t to);
uint32_t smelt_wasi_fd_seek(void* wasi, uint32_t fd, uint64_t offset, uint32_t whence,
                            uint32_t result);
uint32_t smelt_wasi_fd_sync(void* wasi, uint32_t fd);
uint32_t smelt_wasi_fd_tell(void* wasi, uint32_t fd, uint32_t result);
uint32_t smelt_wasi_fd_write(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                             uint32_t result);
uint32_t smelt_wasi_path_create_directory(void* wasi, uint32_t fd, uint32_t path,
                                          uint32_t path_size);
uint32_t smelt_wasi_path_filestat_get(void* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                                      uint32_t path_size, uint32_t result);
uint32_t smelt_wasi_path_filestat_set_times(void* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                                            uint32_t path_size, uint64_t accessed,
                                            uint64_t modified, uint32_t flags);
uint32_t smelt_wasi_path_link(void* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                              uint32_t path_size, uint32_t new_fd, uint32_t new_path,
                              uint32_t new_path_size);
uint32_t smelt_wasi_path_open(void* wasi, uint32_t fd, uint32_t lookup, uint32_t path,
                              uint32_t path_size, uint32_t oflags, uint64_t rights,
                              uint64_t inheriting, uint32_t flags, uint32_t result);
uint32_t smelt_wasi_path_readlink(void* wasi, uint32_t fd, uint32_t path, uint32_t path_size,
                                  uint32_t buffer, uint32_t size, uint32_t result);
uint32_t smelt_wasi_path_remove_directory(void* wasi, uint32_t fd, uint32_t path,
                                          uint32_t path_size);
uint32_t smelt_wasi_path_rename(void* wasi, uint32_t fd, uint32_t path, uint32_t path_size,
                                uint32_t new_fd, uint32_t new_path, uint32_t new_path_size);
uint32_t smelt_wasi_path_symlink(void* wasi, uint32_t target, uint32_t target_size, uint32_t fd,
                                 uint32_t path, uint32_t path_size);
uint32_t smelt_wasi_path_unlink_file(void* wasi, uint32_t fd, uint32_t path, uint32_t path_size);
uint32_t smelt_wasi_poll_oneoff(void* wasi, uint32_t subscriptions, uint32_t events, uint32_t count,
                                uint32_t result);
void smelt_wasi_proc_exit(void* wasi, uint32_t status);
uint32_t smelt_wasi_proc_raise(void* wasi, uint32_t signal);
uint32_t smelt_wasi_random_get(void* wasi, uint32_t buffer, uint32_t size);
uint32_t smelt_wasi_sched_yield(void* wasi);
uint32_t smelt_wasi_sock_accept(void* wasi, uint32_t fd, uint32_t flags, uint32_t result);
uint32_t smelt_wasi_sock_recv(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                              uint32_t flags, uint32_t result, uint32_t result_flags);
uint32_t smelt_wasi_sock_send(void* wasi, uint32_t fd, uint32_t vectors, uint32_t count,
                              uint32_t flags, uint32_t result);
uint32_t smelt_wasi_sock_shutdown(void* wasi, uint32_t fd, uint32_t how);
uint32_t smelt_wasi_thread_spawn(void* wasi, uint32_t argument);

// Those that differ in preview 0.
uint32_t smelt_wasi_unstable_fd_filestat_get(void* wasi, uint32_t fd, uint32_t result);
uint32_t smelt_wasi_unstable_fd_seek(void* wasi, uint32_t fd, uint64_t offset, uint32_t whence,
                                     uint32_t result);
uint32_t smelt_wasi_unstable_path_filestat_get(void* wasi, uint32_t fd, uint32_t lookup,
                                               uint32_t path, uint32_t path_size, uint32_t result);
uint32_t smelt_wasi_unstable_poll_oneoff(void* wasi, uint32_t subscriptions, uint32_t events,
                                         uint32_t count, uint32_t result);

#ifdef __cplusplus
}
#endif
