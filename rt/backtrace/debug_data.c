// A module's `debug_data` is little-endian words of 32 bits, and then strings:
//
//   head        the line of a function's first byte, or zero; then the lengths of the four tables
//   functions   start in the module, size
//   lines       line, column or zero for any, offset; used if the head's first word is zero
//   rows        offset, place; in order, and each holds up to the next
//   places      file, function, line, column, the place that it is inlined at
//
// A file or function is the offset of its string. translator/emit/sites.h explains the lines.
#include "debug_data.h"

#include "c_library.h"

typedef enum { FUNCTIONS, LINES, ROWS, PLACES, STRINGS } table_kind;

enum { HEAD_WORDS = 5 };
static const uint8_t widths[] = {2, 3, 2, 5, 0};

static uint32_t word_at(const char* words, size_t index) {
  const unsigned char* bytes = (const unsigned char*)words + 4 * index;
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint32_t length_of(const smelt_module* module, table_kind table) {
  return word_at(module->debug_data, 1 + table);
}

static const char* entry_at(const smelt_module* module, table_kind table, size_t index) {
  size_t words = HEAD_WORDS + widths[table] * index;
  for (table_kind before = FUNCTIONS; before < table; before++)
    words += (size_t)widths[before] * length_of(module, before);
  return module->debug_data + 4 * words;
}

bool smelt_find_function(const smelt_module* module, const char* stem, size_t length,
                         uint32_t* index) {
  *index = 0;
  for (const char* line = module->symbols; line && *line; line = strchr(line, '\n') + 1, ++*index) {
    if (length > 0 && strncmp(line, stem, length) == 0 && line[length] == '\n') return true;
  }
  return false;
}

static const char* name_among(const smelt_function_name* names, uint32_t count, uint32_t index) {
  for (uint32_t i = 0; i < count; i++) {
    if (names[i].index == index) return names[i].name;
  }
  return NULL;
}

const char* smelt_function_name_of(const smelt_module* module, uint32_t index) {
  const char* name = name_among(module->demangled_names, module->demangled_name_count, index);
  return name ? name : name_among(module->function_names, module->function_name_count, index);
}

uint32_t smelt_offset_at(const smelt_module* module, uint32_t function, native_line at) {
  if (!module->debug_data) return 0;
  uint32_t start = word_at(entry_at(module, FUNCTIONS, function), 0);
  uint32_t size = word_at(entry_at(module, FUNCTIONS, function), 1);
  uint32_t first_line = word_at(module->debug_data, 0);
  if (first_line != 0) return at.line - first_line < size ? start + at.line - first_line : 0;
  const char* lines = entry_at(module, LINES, 0);
  for (size_t i = 0; i < (size_t)3 * length_of(module, LINES); i += 3) {
    if (word_at(lines, i) != at.line || word_at(lines, i + 2) - start >= size) continue;
    uint32_t column = word_at(lines, i + 1);
    if (column == 0 || column == at.column) return word_at(lines, i + 2);
  }
  return 0;
}

int32_t smelt_place_at(const smelt_module* module, uint32_t offset) {
  if (offset == 0) return SMELT_NO_PLACE;
  uint32_t low = 0;
  for (uint32_t high = length_of(module, ROWS); low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (word_at(entry_at(module, ROWS, middle), 0) <= offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low == 0 ? SMELT_NO_PLACE : (int32_t)word_at(entry_at(module, ROWS, low - 1), 1);
}

int32_t smelt_read_place(const smelt_module* module, int32_t place, smelt_frame* frame) {
  const char* words = entry_at(module, PLACES, (size_t)place);
  const char* file = entry_at(module, STRINGS, 0) + word_at(words, 0);
  const char* function = entry_at(module, STRINGS, 0) + word_at(words, 1);
  int32_t caller = (int32_t)word_at(words, 4);
  frame->inlined = caller != SMELT_NO_PLACE;
  if (*function || frame->inlined) frame->name = *function ? function : NULL;
  frame->file = *file ? file : NULL;
  frame->line = word_at(words, 2);
  frame->column = word_at(words, 3);
  return caller;
}
