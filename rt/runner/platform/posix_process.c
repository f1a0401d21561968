// The runner's process on a POSIX system.
#include "wasi/system.h"

#include "host_process.h"

#ifdef SMELT_POSIX

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

// If the process starts with a standard stream closed, the next file opened would take its number
// and receive what is meant for the stream.
static void occupy_standard_streams(void) {
  struct pollfd streams[] = {{.fd = 0}, {.fd = 1}, {.fd = 2}};
  if (poll(streams, 3, 0) <= 0) return;
  for (int fd = 0; fd < 3; fd++) {
    if ((streams[fd].revents & POLLNVAL) && fcntl(fd, F_GETFD) < 0) {
      if (open("/dev/null", O_RDWR) < 0) _exit(1);
    }
  }
}

// A guest at its limit must leave some over, for resolving its paths and reporting its trap.
void smelt_runner_allow_descriptors(uint64_t guest_count) {
  enum { HOST_ALLOWANCE = 64 };
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) < 0) return;
  rlim_t wanted = guest_count + HOST_ALLOWANCE;
  if (limit.rlim_cur >= wanted) return;
  limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// The guest sees a closed pipe or a file-size limit as an error of its call.
// NOLINTNEXTLINE(readability-non-const-parameter): other systems change them
void smelt_runner_prepare_process(int* argc, char*** argv) {
  (void)argc, (void)argv;
  occupy_standard_streams();
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

char** smelt_runner_variables(void) {
  extern char** environ;  // NOLINT(readability-redundant-declaration): not every system declares it
  return environ;
}

const char* smelt_runner_trusted_variable(const char* name) {
#ifdef __linux__
  return getauxval(AT_SECURE) ? NULL : getenv(name);
#else
  return issetugid() ? NULL : getenv(name);
#endif
}

int smelt_runner_listen(const runner_address* address) {
  socklen_t size = address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
  int fd = socket(address->any.sa_family, SOCK_STREAM, 0);
  int yes = 1;
  bool listening = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
                   bind(fd, &address->any, size) == 0 && listen(fd, SOMAXCONN) == 0;
  return listening ? fd : -1;
}

static void (*timer_action)(void);

static void on_alarm(int number) {
  (void)number;
  timer_action();
}

bool smelt_runner_start_timer(uint64_t microseconds, void (*what)(void)) {
  timer_action = what;
  struct sigaction action = {.sa_handler = on_alarm, .sa_flags = SA_NODEFER};
  signal(SIGALRM, SIG_IGN);  // discards one that the parent left blocked and pending
  sigaction(SIGALRM, &action, NULL);
  sigset_t alarm_only;
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);  // the mask is inherited from the parent
  struct itimerval timer = {
      .it_interval = {.tv_usec = 200000},
      .it_value = {(time_t)(microseconds / 1000000), (suseconds_t)(microseconds % 1000000)}};
  return setitimer(ITIMER_REAL, &timer, NULL) == 0;
}

void smelt_runner_sleep_for_ever(void) {
  for (;;) pause();
}

#endif
