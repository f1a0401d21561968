// The message for a trap.
#pragma once

// Writes this thread's latest trap to standard error, with its backtrace.
void smelt_runner_report_trap(void);
