// The message for a trap, with the wasm functions that were running.
#pragma once

#include <smelt/rt.h>

// From now on, each thread remembers its stack at its latest trap.
void smelt_runner_record_traps(void);

// Prints this thread's latest trap on standard error.
void smelt_runner_report_trap(const smelt_module* module);
