// A line of diagnostics.
#include "wasi/system.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "wasi/line.h"

void smelt_line_add(smelt_line* line, const char* format, ...) {
  size_t room = sizeof line->text - line->size;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(line->text + line->size, room, format, arguments);
  va_end(arguments);
  if (length > 0) line->size += (size_t)length < room ? (size_t)length : room - 1;
}

void smelt_line_add_escaped(smelt_line* line, const void* bytes, size_t size) {
  enum { LONGEST = 240 };
  for (size_t i = 0; i < size && i < LONGEST; i++) {
    unsigned byte = ((const unsigned char*)bytes)[i];
    if (byte < ' ' || byte > '~') {
      smelt_line_add(line, "\\x%02x", byte);
    } else {
      smelt_line_add(line, "%s%c", byte == '\\' || byte == '"' ? "\\" : "", (int)byte);
    }
  }
  if (size > LONGEST) smelt_line_add(line, "...");
}

void smelt_line_write(smelt_line* line, int fd) {
  line->text[line->size] = '\n';
  ssize_t written = 0;
  RETRY(written, write(fd, line->text, line->size + 1));
}

void smelt_line_add_text(smelt_line* line, const char* text) {
  for (; *text; text++) {
    unsigned byte = (unsigned char)*text;
    smelt_line_add(line, byte < ' ' || byte > '~' ? "\\x%02x" : "%c", byte);
  }
}
