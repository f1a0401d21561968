// Runs each line program (DWARF 5, section 6.2). The files' names are not needed.
#include "dwarf_lines.h"

enum {
  EXTENDED,
  COPY,
  ADVANCE_PC,
  ADVANCE_LINE,
  SET_COLUMN = 5,
  CONST_ADD_PC = 8,
  FIXED_ADVANCE_PC
};
enum { END_SEQUENCE = 1, SET_ADDRESS };

typedef struct line_row {
  uint64_t address;
  native_line at;
} line_row;

typedef struct line_machine {
  native_frame* frames;
  size_t count;
  unsigned step, line_range, first_special;
  int line_base;
  reader operand_counts;
  line_row row, previous;
  bool is_kept;  // the linker leaves the lines of a function that it has dropped, at zero or one
} line_machine;

static void add_row(line_machine* m) {
  for (size_t i = 0; m->is_kept && m->previous.address != 0 && i < m->count; i++) {
    uint64_t address = m->frames[i].address;
    if (m->previous.address <= address && address < m->row.address)
      m->frames[i].at = m->previous.at;
  }
  m->previous = m->row;
}

static void start_sequence(line_machine* m) {
  m->row = m->previous = (line_row){.at.line = 1};
  m->is_kept = false;
}

static void run_extended(line_machine* m, reader operation) {
  uint64_t opcode = reader_number(&operation, 1);
  if (opcode == SET_ADDRESS && operation.left <= 8) {
    m->row.address = reader_number(&operation, (unsigned)operation.left);
    m->is_kept = m->row.address > 1 && (uint32_t)m->row.address != UINT32_MAX;
  } else if (opcode == END_SEQUENCE) {
    add_row(m);
    start_sequence(m);
  }
}

static void run_operation(line_machine* m, reader* in) {
  unsigned opcode = (unsigned)reader_number(in, 1);
  if (opcode >= m->first_special) {
    unsigned special = opcode - m->first_special;
    m->row.address += (uint64_t)m->step * (special / m->line_range);
    m->row.at.line += (uint32_t)m->line_base + special % m->line_range;
    add_row(m);
    return;
  }
  switch (opcode) {
    case EXTENDED: run_extended(m, reader_part(in, reader_leb(in))); break;
    case COPY: add_row(m); break;
    case ADVANCE_PC: m->row.address += m->step * reader_leb(in); break;
    case ADVANCE_LINE: m->row.at.line += (uint32_t)reader_signed_leb(in); break;
    case SET_COLUMN: m->row.at.column = (uint32_t)reader_leb(in); break;
    case CONST_ADD_PC:
      m->row.address += (uint64_t)m->step * ((255 - m->first_special) / m->line_range);
      break;
    case FIXED_ADVANCE_PC: m->row.address += reader_number(in, 2); break;
    default: {
      reader count = reader_from(m->operand_counts, opcode - 1);
      for (uint64_t left = reader_number(&count, 1); left > 0; left--) reader_leb(in);
    }
  }
}

static void run_program(reader in, native_frame* frames, size_t count) {
  uint64_t version = reader_number(&in, 2);
  if (version >= 5) reader_take(&in, 2);  // the sizes of an address and a segment
  reader header = reader_part(&in, reader_number(&in, 4));
  line_machine m = {.frames = frames, .count = count, .step = (unsigned)reader_number(&header, 1)};
  reader_take(&header,
              version >= 4 ? 2 : 1);  // operations in an instruction, and the first is_stmt
  m.line_base = (int)(reader_number(&header, 1) ^ 0x80) - 0x80;
  m.line_range = (unsigned)reader_number(&header, 1);
  m.first_special = (unsigned)reader_number(&header, 1);
  m.operand_counts = header;
  start_sequence(&m);
  while (version <= 5 && m.line_range != 0 && in.left > 0) run_operation(&m, &in);
}

void smelt_find_lines(reader section, native_frame* frames, size_t count) {
  while (section.left > 0)
    run_program(reader_part(&section, reader_number(&section, 4)), frames, count);
}
