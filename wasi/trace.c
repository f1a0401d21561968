// Describes calls and their results for the log.
#include "wasi/system.h"

#include <inttypes.h>
#include <string.h>

#include "wasi/convert.h"
#include "wasi/functions.h"
#include "wasi/guest.h"
#include "wasi/trace.h"

static void add_string(smelt_line* line, const smelt_wasi* wasi, uint64_t address, uint64_t size) {
  uint8_t* bytes = NULL;
  if (smelt_wasi_span(wasi, (uint32_t)address, size, 1, &bytes)) {
    smelt_line_add(line, "<out of bounds>");
    return;
  }
  smelt_line_add(line, "\"");
  smelt_line_add_escaped(line, bytes, (size_t)size);
  smelt_line_add(line, "\"");
}

void smelt_wasi_trace_call(smelt_line* line, const wasi_binding* call, const uint64_t* values,
                           size_t count) {
  line->size = 0;
  smelt_line_add(line, "wasi: %s(", smelt_wasi_text(call->function->name));
  const char* name = smelt_wasi_text(call->function->parameters);
  for (size_t i = 0; i < count; i++) {
    char mark = *name;
    bool marked = mark == '$' || mark == '*' || mark == '%';
    name += marked;
    int length = (int)strcspn(name, " ");
    smelt_line_add(line, "%s%.*s=", i == 0 ? "" : ", ", length, name);
    name += length + (name[length] == ' ');
    if (mark == '$' && i + 1 < count) {
      add_string(line, call->wasi, values[i], values[i + 1]);
      i++;
    } else if (marked) {
      smelt_line_add(line, "%#" PRIx64, values[i]);
    } else {
      smelt_line_add(line, "%" PRId64, (int64_t)values[i]);
    }
  }
  smelt_line_add(line, ")");
}

void smelt_wasi_trace_result(smelt_line* line, const wasi_binding* call, uint32_t result) {
  smelt_line_add(line, " = %s",
                 result >= WASI_OUT_OF_BOUNDS ? "trap" : smelt_wasi_error_name(result));
  smelt_line_write(line, call->wasi->trace_fd);
}
