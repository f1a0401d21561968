// The guest's functions that were running at a trap.
//
// Generated code keeps no call stack, so a call that does not trap pays nothing. A trap unwinds the
// machine's stack. The addresses are looked up later, in the program's own file, which must
// therefore not be stripped.
#ifndef SMELT_BACKTRACE_H
#define SMELT_BACKTRACE_H

#include <smelt/rt.h>

#ifdef __cplusplus
extern "C" {
#endif

// From now on every trap in the process takes some microseconds to unwind, or no longer does.
void smelt_record_backtraces(bool wanted);

enum { SMELT_TRACE_DEPTH = 96 };

// A trap's addresses, innermost first. It may be copied.
typedef struct smelt_trace {
  uintptr_t addresses[SMELT_TRACE_DEPTH];
  size_t count;
  bool incomplete;  // the stack was deeper
} smelt_trace;

// Of this thread's latest failure, until its next. Null if that was no trap, or was not recorded.
const smelt_trace* smelt_last_trace(void);

// The strings last as long as the module's code. They are the module's own bytes, so escape them
// before they reach a terminal.
typedef struct smelt_frame {
  const smelt_module* module;
  uint32_t function;  // its index
  uint32_t offset;    // of the instruction in the module; zero if unknown
  const char* name;   // demangled; null if unknown, as `file` is
  const char* file;
  uint32_t line;  // zero if unknown, as `column` is
  uint32_t column;
  bool inlined;  // a function of the source that its compiler put into the next frame's
} smelt_frame;

// Gives the frames, innermost first, for the host's free(). Returns how many there are. `trace` may
// be null.
size_t smelt_frames_of(const smelt_trace* trace, smelt_frame** frames);

#ifdef __cplusplus
}
#endif

#endif
