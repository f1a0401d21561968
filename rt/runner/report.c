// Reports a trap.
//
// Generated code keeps no call stack of its own, and the C compiler inlines freely. So at a trap we
// unwind the machine's stack, and afterwards look the addresses up in the executable: its symbols
// give each frame's C function, and its DWARF the functions inlined there. The module lists the C
// names of its functions; all others are the host's and are left out.
#include "wasi/system.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <execinfo.h>
#else
#include <unwind.h>
#endif

#include "report.h"
#include "symbols.h"
#include "wasi/line.h"

enum { MAX_FRAMES = 96, MAX_LINES = 40 };

typedef struct stack {
  uintptr_t addresses[MAX_FRAMES];  // each inside its frame's current instruction, innermost first
  size_t count;
  bool incomplete;
} stack;

static _Thread_local stack trapped;

#ifdef __GLIBC__

static bool lacks_unwinder;

// The first call loads the unwinder, which keeps a third of a small executable's size out of it.
// Loading is safe even in the fault handler: guest code has faulted, and it holds no lock.
static size_t unwind(void* addresses[MAX_FRAMES]) {
  return lacks_unwinder ? 0 : (size_t)backtrace(addresses, MAX_FRAMES);
}

// LD_LIBRARY_PATH may name a directory that the guest can write to, as it does whenever it has an
// empty entry and "." is granted. Then no library may be looked for once the guest has run.
static void prepare_unwinder(void) {
  void* addresses[MAX_FRAMES];
  if (getenv("LD_LIBRARY_PATH")) lacks_unwinder = unwind(addresses) == 0;
}

#else

typedef struct unwinding {
  void** addresses;
  size_t count;
} unwinding;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context* context, void* user) {
  unwinding* so_far = user;
  so_far->addresses[so_far->count++] = (void*)_Unwind_GetIP(context);
  return so_far->count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static size_t unwind(void* addresses[MAX_FRAMES]) {
  unwinding so_far = {addresses, 0};
  _Unwind_Backtrace(add_frame, &so_far);
  return so_far.count;
}

static void prepare_unwinder(void) {}

#endif

static void record(smelt_status status, const void* fault_pc) {
  if (status == SMELT_EXITED) return;
  void* addresses[MAX_FRAMES];
  size_t count = unwind(addresses);
  trapped.incomplete = count == MAX_FRAMES;
  trapped.count = 0;
  size_t next = 0;
  if (fault_pc) {
    // Skips the signal's handler. The fault's own frame is known even if unwinding stopped there.
    trapped.addresses[trapped.count++] = (uintptr_t)fault_pc;
    while (next < count && addresses[next] != fault_pc) next++;
    next++;
  }
  // A return address is past its call.
  while (next < count) trapped.addresses[trapped.count++] = (uintptr_t)addresses[next++] - 1;
}

void smelt_runner_record_traps(void) {
  prepare_unwinder();
  smelt_observe_traps(record);
}

// A wasm function on the stack, and how many times in a row it stands there.
typedef struct call {
  uint32_t index;
  uint32_t repeats;
  const char* c_name;
} call;

typedef struct call_list {
  call calls[MAX_LINES];
  size_t count;
  bool incomplete;
} call_list;

static bool read_index(const smelt_module* module, const char* c_name, uint32_t* index) {
  if (!c_name || !module->symbols || strncmp(c_name, "fn_", 3) != 0) return false;
  const char* stem = c_name + 3;
  size_t length = 0;
  while (stem[length] && stem[length] != '.' && strncmp(stem + length, "__", 2) != 0) length++;
  *index = 0;
  for (const char* line = module->symbols; *line; line = strchr(line, '\n') + 1, ++*index) {
    if (length > 0 && strncmp(line, stem, length) == 0 && line[length] == '\n') return true;
  }
  return false;
}

static void add_call(const smelt_module* module, call_list* trace, const char* c_name) {
  uint32_t index = 0;
  if (trace->incomplete || !read_index(module, c_name, &index)) return;
  // A slower copy or a part of a function, which that function has called.
  if (strstr(c_name, "__fallback") || strstr(c_name, "__part")) return;
  call* last = trace->count ? &trace->calls[trace->count - 1] : NULL;
  if (last && last->index == index) {
    // Under another C name it is a part that the compiler split off, and not a further call.
    if (strcmp(last->c_name, c_name) == 0) last->repeats++;
  } else if (trace->count == MAX_LINES) {
    trace->incomplete = true;
  } else {
    trace->calls[trace->count++] = (call){index, 1, c_name};
  }
}

static void resolve(const smelt_module* module, call_list* trace) {
  static runner_frame frames[MAX_FRAMES];
  for (size_t i = 0; i < trapped.count; i++) {
    frames[i] = (runner_frame){.address = trapped.addresses[i]};
  }
  smelt_runner_name_frames(frames, trapped.count);
  for (size_t i = 0; i < trapped.count; i++) {
    for (size_t j = frames[i].inlined_count; j-- > 0;)
      add_call(module, trace, frames[i].inlined[j]);
    add_call(module, trace, frames[i].function);
  }
  trace->incomplete |= trapped.incomplete;
}

static void add_function(smelt_line* line, const smelt_module* module, uint32_t index) {
  for (uint32_t i = 0; i < module->function_name_count; i++) {
    const smelt_function_name* function = &module->function_names[i];
    if (function->index == index) {
      smelt_line_add_escaped(line, function->name, strlen(function->name));
      return;
    }
  }
  smelt_line_add(line, "<function %u>", index);
}

static void print_backtrace(const smelt_module* module, const call_list* trace) {
  uint32_t depth = 0;
  for (size_t i = 0; i < trace->count; i++) {
    const call* frame = &trace->calls[i];
    smelt_line line = {0};
    smelt_line_add(&line, "%4u: ", depth);
    add_function(&line, module, frame->index);
    bool cut = trace->incomplete && i + 1 == trace->count;
    if (frame->repeats > 1) {
      smelt_line_add(&line, " (%s%u frames)", cut ? "at least " : "", frame->repeats);
    }
    if (cut) smelt_line_add(&line, "\n      ...");
    smelt_line_write(&line, STDERR_FILENO);
    depth += frame->repeats;
  }
}

void smelt_runner_report_trap(const smelt_module* module) {
  call_list trace = {0};
  resolve(module, &trace);
  smelt_line line = {0};
  smelt_line_add(&line, "smelt: trap: ");
  smelt_line_add_text(&line, smelt_last_message());
  if (trace.count > 0) {
    smelt_line_add(&line, " in ");
    add_function(&line, module, trace.calls[0].index);
    smelt_line_add(&line, "\nwasm backtrace:");
  }
  smelt_line_write(&line, STDERR_FILENO);
  print_backtrace(module, &trace);
}
