// Clocks, randomness and waiting on Windows. No one call there waits for pipes, consoles and
// sockets, so each is asked in turn.
#include "wasi/system.h"

#ifdef SMELT_WINDOWS

#include "wasi/platform/windows/handles.h"

enum { MILLISECOND = 1000000 };

_Atomic bool smelt_windows_is_within_line;

static short socket_events(SOCKET socket, short wanted) {
  WSAPOLLFD wait = {socket, (short)(wanted & (POLLRDNORM | POLLWRNORM)), 0};
  return WSAPoll(&wait, 1, 0) < 0 ? POLLERR : wait.revents;
}

// A console is read a line at a time, so it is ready once a line has been typed.
static bool has_line(HANDLE console) {
  if (smelt_windows_is_within_line) return true;
  INPUT_RECORD records[512];
  DWORD count = 0;
  if (!PeekConsoleInputW(console, records, sizeof records / sizeof *records, &count)) return true;
  for (DWORD i = 0; i < count; i++) {
    const KEY_EVENT_RECORD* key = &records[i].Event.KeyEvent;
    if (records[i].EventType == KEY_EVENT && key->bKeyDown && key->uChar.UnicodeChar == L'\r')
      return true;
  }
  return count == sizeof records / sizeof *records;
}

static short events_of(const struct pollfd* wait) {
  HANDLE handle = smelt_windows_handle(wait->fd);
  if (handle == INVALID_HANDLE_VALUE) return POLLNVAL;
  if (smelt_windows_flags(wait->fd) & WINDOWS_SOCKET)
    return socket_events((SOCKET)handle, wait->events);
  short writable = wait->events & POLLOUT;
  if (!(wait->events & POLLIN)) return writable;
  if (GetFileType(handle) != FILE_TYPE_PIPE)
    return isatty(wait->fd) && !has_line(handle) ? writable : wait->events;
  DWORD available = 0;
  if (!PeekNamedPipe(handle, NULL, 0, NULL, &available, NULL)) return POLLHUP;
  return available > 0 ? wait->events : writable;
}

int poll(struct pollfd* waits, nfds_t count, int milliseconds) {
  ULONGLONG start = GetTickCount64();
  for (;;) {
    int ready = 0;
    for (nfds_t i = 0; i < count; i++) {
      waits[i].revents = events_of(&waits[i]);
      ready += waits[i].revents != 0;
    }
    if (ready > 0 || milliseconds == 0) return ready;
    Sleep(count == 0 ? (DWORD)milliseconds : 1);
    if (count == 0 || GetTickCount64() - start >= (ULONGLONG)milliseconds) return 0;
  }
}

int smelt_host_poll(struct pollfd* waits, nfds_t count, uint64_t nanoseconds) {
  return poll(waits, count, (int)((nanoseconds + MILLISECOND - 1) / MILLISECOND));
}

int ioctl(int fd, unsigned long command, int* available) {
  HANDLE handle = smelt_windows_handle(fd);
  DWORD count = 0;
  bool is_known = smelt_windows_flags(fd) & WINDOWS_SOCKET
                      ? ioctlsocket((SOCKET)handle, (long)command, &count) == 0
                      : PeekNamedPipe(handle, NULL, 0, NULL, &count, NULL) ||
                            GetLastError() == ERROR_BROKEN_PIPE;
  *available = (int)count;
  return is_known ? 0 : smelt_windows_fail_as_last();
}

int sched_yield(void) {
  SwitchToThread();
  return 0;
}

// ---- Clocks and randomness ----

static int64_t ticks(FILETIME time) {
  return (int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

int clock_gettime(clockid_t clock, struct timespec* time) {
  FILETIME first;
  FILETIME last;
  FILETIME kernel;
  FILETIME user;
  if (clock == CLOCK_REALTIME) {
    GetSystemTimePreciseAsFileTime(&last);
    *time = windows_duration(ticks(last) - WINDOWS_1970);
  } else if (clock == CLOCK_MONOTONIC) {
    LARGE_INTEGER count;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    *time = (struct timespec){
        count.QuadPart / frequency.QuadPart,
        (long)(count.QuadPart % frequency.QuadPart * 1000000000 / frequency.QuadPart)};
  } else if (clock == CLOCK_PROCESS_CPUTIME_ID
                 ? GetProcessTimes(GetCurrentProcess(), &first, &last, &kernel, &user)
                 : GetThreadTimes(GetCurrentThread(), &first, &last, &kernel, &user)) {
    *time = windows_duration(ticks(kernel) + ticks(user));
  } else {
    return smelt_windows_fail_as_last();
  }
  return 0;
}

// The processor's time is counted at the system's ticks, 64 to the second.
int clock_getres(clockid_t clock, struct timespec* time) {
  *time = windows_duration(clock <= CLOCK_MONOTONIC ? 1 : WINDOWS_SECOND / 64);
  return 0;
}

BOOLEAN NTAPI SystemFunction036(PVOID bytes, ULONG size);  // RtlGenRandom

int smelt_host_random(uint8_t* bytes, uint32_t size) {
  return SystemFunction036(bytes, size) ? 0 : smelt_windows_fail(EIO);
}

#endif
