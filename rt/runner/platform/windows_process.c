// The runner's process on Windows.
#include "wasi/system.h"

#include "host_process.h"

#ifdef SMELT_WINDOWS

#include <shellapi.h>

#include "wasi/platform/windows/handles.h"

static char** variables;

// Before the runner has begun, there is nothing to be done without memory.
static void* allocate(size_t count, size_t size) {
  void* bytes = calloc(count + 1, size);
  if (!bytes) _exit(1);
  return bytes;
}

static char* narrow(const wchar_t* wide) {
  int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
  char* text = allocate((size_t)size, 1);
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
  return text;
}

static void read_variables(void) {
  wchar_t* block = GetEnvironmentStringsW();
  size_t count = 0;
  for (const wchar_t* entry = block; entry && *entry; entry += wcslen(entry) + 1) count++;
  variables = allocate(count, sizeof *variables);
  count = 0;
  for (const wchar_t* entry = block; entry && *entry; entry += wcslen(entry) + 1)
    variables[count++] = narrow(entry);
  FreeEnvironmentStringsW(block);
}

// main's own arguments are in the user's code page, which lacks most characters. A host that passes
// others than those has chosen them itself.
static void read_arguments(int* argc, char*** argv) {
  bool are_mains = *argc == __argc;
  for (int i = 0; are_mains && i < *argc; i++) are_mains = strcmp((*argv)[i], __argv[i]) == 0;
  wchar_t** wide = are_mains ? CommandLineToArgvW(GetCommandLineW(), argc) : NULL;
  if (!wide) return;
  *argv = allocate((size_t)*argc, sizeof **argv);
  for (int i = 0; i < *argc; i++) (*argv)[i] = narrow(wide[i]);
  LocalFree(wide);
  for (char* at = **argv; at && *at; at++) {
    if (*at == '\\') *at = '/';
  }
}

void smelt_runner_prepare_process(int* argc, char*** argv) {
  enum { BINARY = 0x8000 };
  read_variables();
  read_arguments(argc, argv);
  _setmode(_fileno(stdout), BINARY);
  WSADATA ignored;
  WSAStartup(MAKEWORD(2, 2), &ignored);
}

char** smelt_runner_variables(void) { return variables; }

const char* smelt_runner_trusted_variable(const char* name) {
  size_t length = strlen(name);
  for (char** entry = variables; *entry; entry++) {
    if (_strnicmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return NULL;
}

void smelt_runner_allow_descriptors(uint64_t count) { (void)count; }

// SO_REUSEADDR would let another program take the port here.
int smelt_runner_listen(const runner_address* address) {
  int size = address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
  SOCKET listener = socket(address->any.sa_family, SOCK_STREAM, 0);
  bool listening = listener != INVALID_SOCKET && bind(listener, &address->any, size) == 0 &&
                   listen(listener, SOMAXCONN) == 0;
  return listening ? (int)listener : smelt_windows_fail_as_last();
}

static void CALLBACK on_timer(void* what, BOOLEAN unused) {
  (void)unused;
  ((void (*)(void))what)();
}

// Each call has a thread of its own, so one that is stuck does not hold up the next.
bool smelt_runner_start_timer(uint64_t microseconds, void (*what)(void)) {
  uint64_t milliseconds = microseconds / 1000 + 1;
  HANDLE timer = NULL;
  return milliseconds < INFINITE &&
         CreateTimerQueueTimer(&timer, NULL, on_timer, (void*)what, (DWORD)milliseconds, 200,
                               WT_EXECUTELONGFUNCTION);
}

void smelt_runner_sleep_for_ever(void) {
  for (;;) Sleep(INFINITE);
}

#endif
