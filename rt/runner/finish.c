// Ends the process on a failure or when its time is up.
#include "wasi/system.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#include "finish.h"
#include "host_process.h"
#include "wasi/line.h"

void smelt_runner_claim_ending(void) {
  static atomic_flag claimed = ATOMIC_FLAG_INIT;
  static _Thread_local bool by_this_thread;
  if (!by_this_thread && atomic_flag_test_and_set(&claimed)) smelt_runner_sleep_for_ever();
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
static void on_timeout(void) {
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&reported)) smelt_line_write(&timeout_message, STDERR_FILENO);
  _exit(RUNNER_EXIT_TIMEOUT);
}

void smelt_runner_arm_timeout(uint64_t microseconds, const char* text) {
  smelt_line_add(&timeout_message, "smelt: timed out after %s", text);
  if (!smelt_runner_start_timer(microseconds, on_timeout)) {
    smelt_runner_fail(RUNNER_EXIT_FAILURE, "cannot set a timer for %s", text);
  }
}
