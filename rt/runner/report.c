// Reports a trap, with its backtrace.
#include "wasi/system.h"

#include <smelt/backtrace.h>

#include "report.h"
#include "wasi/line.h"

enum { MAX_LINES = 60 };

static void add_function(smelt_line* line, const smelt_frame* frame) {
  if (frame->name) {
    smelt_line_add_text(line, frame->name);
  } else {
    smelt_line_add(line, "<function %u>", frame->function);
  }
}

static void add_frame(smelt_line* line, const smelt_frame* frame) {
  add_function(line, frame);
  if (frame->file) {
    smelt_line_add(line, " at ");
    smelt_line_add_text(line, frame->file);
    if (frame->line) smelt_line_add(line, ":%u", frame->line);
    if (frame->line && frame->column) smelt_line_add(line, ":%u", frame->column);
  }
  if (frame->inlined) {
    smelt_line_add(line, " (inlined)");
  } else if (frame->offset) {
    smelt_line_add(line, " (offset %#x)", frame->offset);
  }
}

// One call has a frame for each function that is inlined there, and then one for its own.
static size_t frames_in_call(const smelt_frame* call) {
  size_t count = 1;
  while (call[count - 1].inlined) count++;
  return count;
}

static bool is_same_call(const smelt_frame* a, const smelt_frame* b) {
  return a->module == b->module && a->function == b->function && a->offset == b->offset;
}

// A call that stands there many times in a row is shown once.
static void print_frames(const smelt_frame* frames, size_t count, bool incomplete) {
  size_t at = 0;
  for (size_t lines = 0; at < count && lines < MAX_LINES;) {
    size_t size = frames_in_call(frames + at);
    size_t end = at + size;
    while (end < count && is_same_call(frames + at, frames + end)) end += size;
    for (size_t i = at; i < at + size; i++, lines++) {
      smelt_line line = {0};
      smelt_line_add(&line, "%4zu: ", i);
      add_frame(&line, &frames[i]);
      if (!frames[i].inlined && end > at + size) {
        smelt_line_add(&line, " (%s%zu frames)", incomplete && end == count ? "at least " : "",
                       (end - at) / size);
      }
      smelt_line_write(&line, STDERR_FILENO);
    }
    at = end;
  }
  smelt_line rest = {0};
  smelt_line_add(&rest, "      ...");
  if (count > 0 && (at < count || incomplete)) smelt_line_write(&rest, STDERR_FILENO);
}

void smelt_runner_report_trap(void) {
  const smelt_trace* trace = smelt_last_trace();
  smelt_frame* frames = NULL;
  size_t count = smelt_frames_of(trace, &frames);
  smelt_line line = {0};
  smelt_line_add(&line, "smelt: trap: ");
  smelt_line_add_text(&line, smelt_last_message());
  if (count > 0) {
    smelt_line_add(&line, " in ");
    add_function(&line, frames);
  }
  smelt_line_write(&line, STDERR_FILENO);
  line = (smelt_line){0};
  if (*smelt_last_detail())
    smelt_line_add(&line, "  %s%s", smelt_last_detail(), count > 0 ? "\n" : "");
  if (count > 0) smelt_line_add(&line, "wasm backtrace:");
  if (line.size > 0) smelt_line_write(&line, STDERR_FILENO);
  print_frames(frames, count, trace && trace->incomplete);
}
