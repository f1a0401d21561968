// The parts of DWARF that are read: sections, their units, and the entries in those.
#pragma once

#include "reader.h"

typedef struct dwarf_sections {
  reader info;
  reader abbreviations;
  reader strings;
  reader string_offsets;
  reader addresses;
  reader ranges;       // version 4
  reader range_lists;  // version 5
} dwarf_sections;

// What an attribute's value is, whichever of the many forms encodes it.
typedef enum dwarf_class {
  DWARF_ABSENT,
  DWARF_NUMBER,
  DWARF_ADDRESS,
  DWARF_INDEX,  // into the unit's table of addresses, strings or range lists
  DWARF_INLINE_STRING,
  DWARF_UNIT_REFERENCE,
} dwarf_class;

typedef struct dwarf_value {
  dwarf_class kind;
  uint64_t number;
  const char* string;
} dwarf_value;

// The attributes we use of a debugging information entry.
typedef struct dwarf_entry {
  uint64_t tag;
  dwarf_value name, origin, low, high, ranges;
  uint32_t call_line, call_column;
  dwarf_value address_base, string_base, range_base;
} dwarf_entry;

typedef struct dwarf_unit {
  const dwarf_sections* sections;
  uint64_t offset;  // of its header in the info section
  reader bytes;     // from its header to its end
  unsigned version;
  unsigned address_size;
  reader abbreviations;
  dwarf_entry root;
} dwarf_unit;
