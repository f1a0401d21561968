// Walks the entries of the info section (DWARF 5, section 7.5) for inlined subroutines. Entries
// come in the order of their nesting, so one pass meets each frame's functions outermost first.
// Whatever is not understood ends the walk of its unit, and costs only some names.
#include "dwarf_inlined.h"

#include "dwarf_addresses.h"

enum { TAG_INLINED_SUBROUTINE = 0x1d, TAG_SUBPROGRAM = 0x2e };

enum {
  ATTRIBUTE_NAME = 0x03,
  ATTRIBUTE_LOW_PC = 0x11,
  ATTRIBUTE_HIGH_PC = 0x12,
  ATTRIBUTE_ABSTRACT_ORIGIN = 0x31,
  ATTRIBUTE_SPECIFICATION = 0x47,
  ATTRIBUTE_RANGES = 0x55,
  ATTRIBUTE_CALL_COLUMN = 0x57,
  ATTRIBUTE_CALL_LINE = 0x59,
  ATTRIBUTE_STR_OFFSETS_BASE = 0x72,
  ATTRIBUTE_ADDR_BASE = 0x73,
  ATTRIBUTE_RNGLISTS_BASE = 0x74,
};

// How a form is laid out: a number of so many bytes, or one of these.
enum { LEB = 32, ADDRESS, STRING, IN_ABBREVIATION, BLOCK = 64 /* plus its length's layout */ };

static const struct {
  uint8_t kind;
  uint8_t layout;
} forms[] = {
    [0x01] = {DWARF_ADDRESS, ADDRESS},         // addr
    [0x03] = {DWARF_NUMBER, BLOCK + 2},        // block2
    [0x04] = {DWARF_NUMBER, BLOCK + 4},        // block4
    [0x05] = {DWARF_NUMBER, 2},                // data2
    [0x06] = {DWARF_NUMBER, 4},                // data4
    [0x07] = {DWARF_NUMBER, 8},                // data8
    [0x08] = {DWARF_INLINE_STRING, STRING},    // string
    [0x09] = {DWARF_NUMBER, BLOCK + LEB},      // block
    [0x0a] = {DWARF_NUMBER, BLOCK + 1},        // block1
    [0x0b] = {DWARF_NUMBER, 1},                // data1
    [0x0c] = {DWARF_NUMBER, 1},                // flag
    [0x0d] = {DWARF_NUMBER, LEB},              // sdata
    [0x0e] = {DWARF_NUMBER, 4},                // strp
    [0x0f] = {DWARF_NUMBER, LEB},              // udata
    [0x10] = {DWARF_NUMBER, 4},                // ref_addr
    [0x11] = {DWARF_UNIT_REFERENCE, 1},        // ref1
    [0x12] = {DWARF_UNIT_REFERENCE, 2},        // ref2
    [0x13] = {DWARF_UNIT_REFERENCE, 4},        // ref4
    [0x14] = {DWARF_UNIT_REFERENCE, 8},        // ref8
    [0x15] = {DWARF_UNIT_REFERENCE, LEB},      // ref_udata
    [0x17] = {DWARF_NUMBER, 4},                // sec_offset
    [0x18] = {DWARF_NUMBER, BLOCK + LEB},      // exprloc
    [0x19] = {DWARF_NUMBER, 0},                // flag_present
    [0x1a] = {DWARF_INDEX, LEB},               // strx
    [0x1b] = {DWARF_INDEX, LEB},               // addrx
    [0x1e] = {DWARF_NUMBER, 16},               // data16
    [0x1f] = {DWARF_NUMBER, 4},                // line_strp
    [0x20] = {DWARF_NUMBER, 8},                // ref_sig8
    [0x21] = {DWARF_NUMBER, IN_ABBREVIATION},  // implicit_const
    [0x22] = {DWARF_INDEX, LEB},               // loclistx
    [0x23] = {DWARF_INDEX, LEB},               // rnglistx
    [0x25] = {DWARF_INDEX, 1},                 // strx1
    [0x26] = {DWARF_INDEX, 2},                 // strx2
    [0x27] = {DWARF_INDEX, 3},                 // strx3
    [0x28] = {DWARF_INDEX, 4},                 // strx4
    [0x29] = {DWARF_INDEX, 1},                 // addrx1
    [0x2a] = {DWARF_INDEX, 2},                 // addrx2
    [0x2b] = {DWARF_INDEX, 3},                 // addrx3
    [0x2c] = {DWARF_INDEX, 4},                 // addrx4
};
enum { FORM_COUNT = sizeof forms / sizeof *forms };

typedef struct attribute {
  uint64_t name;
  uint64_t form;
  uint64_t constant;
} attribute;

// False at the end of an abbreviation's list.
static bool next_attribute(reader* in, attribute* out) {
  out->name = reader_leb(in);
  out->form = reader_leb(in);
  bool has_constant = out->form < FORM_COUNT && forms[out->form].layout == IN_ABBREVIATION;
  out->constant = has_constant ? reader_leb(in) : 0;
  return out->name != 0;
}

// Returns a cursor at the abbreviation's attributes, failed if there is no such code.
static reader find_abbreviation(const dwarf_unit* unit, uint64_t code, uint64_t* tag) {
  reader in = unit->abbreviations;
  for (uint64_t found = reader_leb(&in); found != 0; found = reader_leb(&in)) {
    *tag = reader_leb(&in);
    reader_take(&in, 1);  // whether it has children
    if (found == code) return in;
    attribute skipped;
    while (next_attribute(&in, &skipped)) continue;
  }
  return (reader){.failed = true};
}

static dwarf_value read_value(const dwarf_unit* unit, reader* in, const attribute* specification) {
  if (specification->form >= FORM_COUNT || forms[specification->form].kind == DWARF_ABSENT) {
    *in = (reader){.failed = true};
    return (dwarf_value){0};
  }
  dwarf_value value = {.kind = (dwarf_class)forms[specification->form].kind};
  unsigned layout = forms[specification->form].layout;
  switch (layout % BLOCK) {
    case LEB: value.number = reader_leb(in); break;
    case ADDRESS: value.number = reader_number(in, unit->address_size); break;
    case STRING: value.string = reader_string(in); break;
    case IN_ABBREVIATION: value.number = specification->constant; break;
    default: value.number = reader_number(in, layout % BLOCK);
  }
  if (layout >= BLOCK) reader_take(in, value.number);
  return value;
}

// The entry that ends a list of children has the tag zero. False at the end or on a failure.
static bool read_entry(const dwarf_unit* unit, reader* in, dwarf_entry* entry) {
  *entry = (dwarf_entry){0};
  uint64_t code = reader_leb(in);
  if (code == 0) return !in->failed;
  reader attributes = find_abbreviation(unit, code, &entry->tag);
  attribute specification;
  while (next_attribute(&attributes, &specification)) {
    dwarf_value value = read_value(unit, in, &specification);
    switch (specification.name) {
      case ATTRIBUTE_NAME: entry->name = value; break;
      case ATTRIBUTE_LOW_PC: entry->low = value; break;
      case ATTRIBUTE_HIGH_PC: entry->high = value; break;
      case ATTRIBUTE_ABSTRACT_ORIGIN:
      case ATTRIBUTE_SPECIFICATION: entry->origin = value; break;
      case ATTRIBUTE_RANGES: entry->ranges = value; break;
      case ATTRIBUTE_CALL_COLUMN: entry->call_column = (uint32_t)value.number; break;
      case ATTRIBUTE_CALL_LINE: entry->call_line = (uint32_t)value.number; break;
      case ATTRIBUTE_STR_OFFSETS_BASE: entry->string_base = value; break;
      case ATTRIBUTE_ADDR_BASE: entry->address_base = value; break;
      case ATTRIBUTE_RNGLISTS_BASE: entry->range_base = value; break;
      default: break;
    }
  }
  return !in->failed && !attributes.failed;
}

// Reads the header and the root of the unit at `offset`, and leaves `entries` after the root. That
// cursor is failed if the unit cannot be read. False if there are no more units.
static bool open_unit(const dwarf_sections* sections, uint64_t offset, dwarf_unit* unit,
                      reader* entries) {
  reader rest = reader_from(sections->info, offset);
  reader length = rest;
  *unit = (dwarf_unit){.sections = sections, .offset = offset};
  unit->bytes = reader_part(&rest, 4 + reader_number(&length, 4));
  reader in = reader_from(unit->bytes, 4);
  unit->version = (unsigned)reader_number(&in, 2);
  if (unit->version >= 5) {
    reader_take(&in, 1);  // the kind of unit
    unit->address_size = (unsigned)reader_number(&in, 1);
  }
  unit->abbreviations = reader_from(sections->abbreviations, reader_number(&in, 4));
  if (unit->version < 5) unit->address_size = (unsigned)reader_number(&in, 1);
  bool readable = unit->version <= 5 && read_entry(unit, &in, &unit->root);
  *entries = readable ? in : (reader){.failed = true};
  return !unit->bytes.failed;
}

static const char* string_of(const dwarf_unit* unit, dwarf_value value) {
  if (value.kind == DWARF_INLINE_STRING) return value.string;
  uint64_t offset = value.number;
  if (value.kind == DWARF_INDEX) {
    reader slot = reader_from(unit->sections->string_offsets,
                              unit->root.string_base.number + value.number * 4);
    offset = reader_number(&slot, 4);
  }
  reader in = reader_from(unit->sections->strings, offset);
  return reader_string(&in);
}

// Follows an entry's origins to the one with a name, which link-time optimisation may have left in
// another unit.
static const char* name_of(dwarf_unit unit, dwarf_entry entry) {
  for (int hops = 0; hops < 8 && entry.name.kind == DWARF_ABSENT; hops++) {
    if (entry.origin.kind == DWARF_ABSENT) break;
    uint64_t offset = entry.origin.number;
    if (entry.origin.kind != DWARF_UNIT_REFERENCE) {
      reader unused;
      uint64_t start = 0;
      while (open_unit(unit.sections, start, &unit, &unused) && offset - start >= unit.bytes.left) {
        start += unit.bytes.left;
      }
      offset -= start;
    }
    reader in = reader_from(unit.bytes, offset);
    if (!read_entry(&unit, &in, &entry)) return NULL;
  }
  return entry.name.kind == DWARF_ABSENT ? NULL : string_of(&unit, entry.name);
}

typedef struct search {
  native_frame* frames;
  size_t count;
  dwarf_unit unit;
  dwarf_entry entry;
  bool unit_has_frames;
  bool function_is_discarded;
} search;

static void note_unit(void* user, uint64_t begin, uint64_t end) {
  search* s = user;
  for (size_t i = 0; i < s->count; i++) {
    if (s->frames[i].address < begin || s->frames[i].address >= end || begin <= 1) continue;
    s->unit_has_frames = true;
    s->frames[i].source_file = ~(size_t)s->unit.offset;  // unlike any number from the symbols
  }
}

// The linker leaves the entries of a function that it has dropped, at an address of zero or one.
static void note_function(void* user, uint64_t begin, uint64_t end) {
  (void)end;
  if (begin <= 1) ((search*)user)->function_is_discarded = true;
}

static void note_inlined(void* user, uint64_t begin, uint64_t end) {
  const search* s = user;
  for (size_t i = 0; i < s->count; i++) {
    native_frame* frame = &s->frames[i];
    if (frame->address < begin || frame->address >= end) continue;
    if (frame->inlined_count == MAX_INLINED) {
      frame->inlined_count--;
      for (size_t j = 0; j < frame->inlined_count; j++) frame->inlined[j] = frame->inlined[j + 1];
    }
    frame->inlined[frame->inlined_count++] =
        (native_call){name_of(s->unit, s->entry), {s->entry.call_line, s->entry.call_column}};
  }
}

void smelt_name_inlined(const dwarf_sections* sections, native_frame* frames, size_t count) {
  search s = {.frames = frames, .count = count};
  reader entries;
  for (uint64_t offset = 0; open_unit(sections, offset, &s.unit, &entries);
       offset += s.unit.bytes.left) {
    s.unit_has_frames = false;
    smelt_visit_ranges(&s.unit, &s.unit.root, note_unit, &s);
    while (s.unit_has_frames && read_entry(&s.unit, &entries, &s.entry)) {
      if (s.entry.tag == TAG_SUBPROGRAM) {
        s.function_is_discarded = false;
        smelt_visit_ranges(&s.unit, &s.entry, note_function, &s);
      } else if (s.entry.tag == TAG_INLINED_SUBROUTINE && !s.function_is_discarded) {
        smelt_visit_ranges(&s.unit, &s.entry, note_inlined, &s);
      }
    }
  }
}
