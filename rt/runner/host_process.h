// What the runner needs of the process that it runs in.
#pragma once

#include <stdint.h>

#include "options.h"

// Readies the standard streams and the signals. The arguments and variables are UTF-8 afterwards.
void smelt_runner_prepare_process(int* argc, char*** argv);

// NAME=VALUE, ending with a null.
char** smelt_runner_variables(void);

// Null if it is not set, or if the process has more rights than whoever set it.
const char* smelt_runner_trusted_variable(const char* name);

void smelt_runner_allow_descriptors(uint64_t count);

// A listening socket, or -1 with errno set.
int smelt_runner_listen(const runner_address* address);

// Calls `what` after that long and then again and again, whatever the threads are doing. It may
// run in a signal's handler. False if it cannot.
bool smelt_runner_start_timer(uint64_t microseconds, void (*what)(void));

__attribute__((noreturn)) void smelt_runner_sleep_for_ever(void);
