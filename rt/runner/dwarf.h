// As much of DWARF 4 and 5 as tells which functions are inlined at an address.
#pragma once

#include "reader.h"
#include "symbols.h"

typedef struct dwarf_sections {
  reader info;
  reader abbreviations;
  reader strings;
  reader string_offsets;
  reader addresses;
  reader ranges;       // version 4
  reader range_lists;  // version 5
} dwarf_sections;

// Adds to each frame the names of the functions inlined at its address.
void smelt_runner_name_inlined(const dwarf_sections* sections, runner_frame* frames, size_t count);

// ---- Shared by dwarf.c and dwarf_ranges.c ----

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

// Calls `visit` with each range of addresses that the entry covers.
typedef void (*dwarf_range_visitor)(void* user, uint64_t begin, uint64_t end);
void smelt_runner_visit_ranges(const dwarf_unit* unit, const dwarf_entry* entry,
                               dwarf_range_visitor visit, void* user);
