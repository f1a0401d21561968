// WASI for translated modules: preview 1, and the preview 0 that is imported as "wasi_unstable".
//
// A context holds everything one guest can reach, and a new one holds nothing: no argument,
// variable, directory or socket, an empty standard input, and outputs that are discarded.
//
//   smelt_wasi* wasi = smelt_wasi_create();
//   smelt_wasi_set_stream(wasi, 1, STDOUT_FILENO);
//   smelt_wasi_add_directory(wasi, "data", "/", SMELT_WASI_READ_ONLY);
//   app_create(&(app_imports){.wasi = wasi}, NULL, &instance);
//
// Set a context up before its guest runs. After that the guest's threads may share it. Functions
// that return int give zero or an errno value.
#ifndef SMELT_WASI_H
#define SMELT_WASI_H

#include <smelt/rt.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct smelt_wasi smelt_wasi;

// Null if the host is out of memory.
smelt_wasi* smelt_wasi_create(void);

// Closes whatever the guest left open. Null is allowed.
void smelt_wasi_destroy(smelt_wasi* wasi);

// ---- Grants. Strings are copied. ----

int smelt_wasi_add_argument(smelt_wasi* wasi, const char* argument);

// Replaces an earlier value. The name must not be empty or hold '='.
int smelt_wasi_set_variable(smelt_wasi* wasi, const char* name, const char* value);

typedef enum smelt_wasi_access { SMELT_WASI_READ_WRITE, SMELT_WASI_READ_ONLY } smelt_wasi_access;

// Directories and listeners take the guest's descriptors from 3 on, in the order they are added.
// Add the directories first: guests stop looking for them at the first other descriptor.
int smelt_wasi_add_directory(smelt_wasi* wasi, const char* host_path, const char* guest_path,
                             smelt_wasi_access access);

// Takes over a listening stream socket, and closes it on failure too. On Windows it is a SOCKET.
int smelt_wasi_add_listener(smelt_wasi* wasi, int host_fd);

// Connects the guest's descriptor 0, 1 or 2 to one of the host's, which is never closed or
// repositioned, and keeps its flags even if the guest makes its own non-blocking. A write to a
// closed pipe raises SIGPIPE unless the host ignores that signal.
int smelt_wasi_set_stream(smelt_wasi* wasi, uint32_t guest_fd, int host_fd);

// Fills `bytes` for descriptor 0 and consumes them for 1 and 2. Returns how many it moved (zero at
// the end of input), or an errno value negated. It must return, and must not call into the guest.
// The guest's poll_oneoff always finds it ready, and it is called even if the stream is
// non-blocking.
typedef ptrdiff_t (*smelt_wasi_stream_callback)(void* user, void* bytes, size_t size);
int smelt_wasi_set_stream_callback(smelt_wasi* wasi, uint32_t guest_fd,
                                   smelt_wasi_stream_callback callback, void* user);

// Serves wasi-threads' `thread-spawn`: starts a thread and returns its positive identifier, or a
// negative number. Without a spawner every spawn fails.
typedef int32_t (*smelt_wasi_spawner)(void* user, uint32_t argument);
void smelt_wasi_set_spawner(smelt_wasi* wasi, smelt_wasi_spawner spawner, void* user);

// ---- Settings ----

// Caps the guest's descriptors, streams and grants included.
enum { SMELT_WASI_DEFAULT_DESCRIPTOR_LIMIT = 1024 };
void smelt_wasi_limit_descriptors(smelt_wasi* wasi, uint32_t count);

// Logs each call as a line on `host_fd`, or stops if that is negative.
void smelt_wasi_trace(smelt_wasi* wasi, int host_fd);

// Confines paths by walking their components even where the kernel could do it.
void smelt_wasi_use_portable_resolver(smelt_wasi* wasi);

// ---- Linking ----

// For a module that imports nothing else: creates an instance and attaches its memory. The caller
// goes on with smelt_instance_start. `limits` may be null.
smelt_status smelt_wasi_instantiate(smelt_wasi* wasi, const smelt_module* module,
                                    const smelt_limits* limits, smelt_instance** instance);

// The function of that module and name, or an extern of the kind SMELT_MISSING. Instantiation
// checks its type.
smelt_extern smelt_wasi_resolve(smelt_wasi* wasi, const smelt_import* import);

// Names the memory that the guest's pointers refer to. Until then every pointer is out of bounds.
// A call that needs an out-of-bounds or misaligned pointer traps with SMELT_TRAP_MEMORY_BOUNDS.
void smelt_wasi_set_memory(smelt_wasi* wasi, const smelt_memory* memory);

// Does that with the instance's export "memory" or, without one, its first imported memory.
void smelt_wasi_attach(smelt_wasi* wasi, const smelt_module* module, smelt_instance* instance);

// What the guest gave to proc_exit, once a call has ended with SMELT_EXITED.
uint32_t smelt_wasi_exit_code(const smelt_wasi* wasi);

#ifdef __cplusplus
}
#endif

#endif
