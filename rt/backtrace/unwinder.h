// Walks the calling thread's stack.
#pragma once

#include <smelt/backtrace.h>

// Comes before any guest runs.
void smelt_prepare_unwinder(void);

// Gives the return addresses, innermost first, and their count. It may run in the fault handler.
size_t smelt_unwind(void* addresses[SMELT_TRACE_DEPTH]);
