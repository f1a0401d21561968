// Ends the process on a failure or when its time is up.
#include "wasi/system.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "finish.h"
#include "wasi/line.h"

void smelt_runner_claim_ending(void) {
  static atomic_flag claimed = ATOMIC_FLAG_INIT;
  static _Thread_local bool by_this_thread;
  if (!by_this_thread && atomic_flag_test_and_set(&claimed)) {
    for (;;) pause();
  }
  by_this_thread = true;
}

void smelt_runner_fail(int status, const char* format, ...) {
  smelt_runner_claim_ending();
  char text[sizeof(smelt_line)];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  smelt_line line = {0};
  smelt_line_add(&line, "smelt: %s", text);
  smelt_line_write(&line, STDERR_FILENO);
  _exit(status);
}

static smelt_line timeout_message;

// The timer repeats, so that a message stuck on a full pipe cannot keep the process alive.
static void on_timeout(int signal_number) {
  (void)signal_number;
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&reported)) smelt_line_write(&timeout_message, STDERR_FILENO);
  _exit(RUNNER_EXIT_TIMEOUT);
}

void smelt_runner_arm_timeout(uint64_t microseconds, const char* text) {
  smelt_line_add(&timeout_message, "smelt: timed out after %s", text);
  struct sigaction action = {.sa_handler = on_timeout, .sa_flags = SA_NODEFER};
  signal(SIGALRM, SIG_IGN);  // discards one that the parent left blocked and pending
  sigaction(SIGALRM, &action, NULL);
  sigset_t alarm_only;
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);  // the mask is inherited from the parent
  struct itimerval timer = {
      .it_interval = {0, 200000},
      .it_value = {(time_t)(microseconds / 1000000), (suseconds_t)(microseconds % 1000000)}};
  if (setitimer(ITIMER_REAL, &timer, NULL) < 0) {
    smelt_runner_fail(RUNNER_EXIT_FAILURE, "cannot set a timer for %s", text);
  }
}
