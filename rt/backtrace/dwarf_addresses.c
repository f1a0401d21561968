// Single ranges, and the range lists of versions 4 and 5 (DWARF 5, section 2.17).
#include "dwarf_addresses.h"

enum {
  END_OF_LIST,
  BASE_INDEX,
  START_INDEX_END_INDEX,
  START_INDEX_LENGTH,
  OFFSET_PAIR,
  BASE_ADDRESS,
  START_END,
  START_LENGTH,
};

static uint64_t indexed_address(const dwarf_unit* unit, uint64_t index) {
  reader in = reader_from(unit->sections->addresses,
                          unit->root.address_base.number + index * unit->address_size);
  return reader_number(&in, unit->address_size);
}

static uint64_t address_of(const dwarf_unit* unit, dwarf_value value) {
  return value.kind == DWARF_INDEX ? indexed_address(unit, value.number) : value.number;
}

static void visit_pairs(const dwarf_unit* unit, uint64_t offset, dwarf_range_visitor visit,
                        void* user) {
  reader in = reader_from(unit->sections->ranges, offset);
  uint64_t base = address_of(unit, unit->root.low);
  uint64_t sets_base = unit->address_size == 8 ? UINT64_MAX : UINT32_MAX;
  for (;;) {
    uint64_t begin = reader_number(&in, unit->address_size);
    uint64_t end = reader_number(&in, unit->address_size);
    if (begin == 0 && end == 0) return;
    if (begin == sets_base) {
      base = end;
    } else {
      visit(user, base + begin, base + end);
    }
  }
}

static void visit_list(const dwarf_unit* unit, dwarf_value list, dwarf_range_visitor visit,
                       void* user) {
  uint64_t offset = list.number;
  if (list.kind == DWARF_INDEX) {
    uint64_t table = unit->root.range_base.number;
    reader slot = reader_from(unit->sections->range_lists, table + list.number * 4);
    offset = table + reader_number(&slot, 4);
  }
  reader in = reader_from(unit->sections->range_lists, offset);
  uint64_t base = address_of(unit, unit->root.low);
  for (;;) {
    uint64_t kind = reader_number(&in, 1);
    if (kind == END_OF_LIST || kind > START_LENGTH) return;
    uint64_t begin =
        kind >= BASE_ADDRESS ? reader_number(&in, unit->address_size) : reader_leb(&in);
    if (kind < OFFSET_PAIR) begin = indexed_address(unit, begin);
    switch (kind) {
      case BASE_INDEX:
      case BASE_ADDRESS: base = begin; break;
      case START_INDEX_END_INDEX: visit(user, begin, indexed_address(unit, reader_leb(&in))); break;
      case OFFSET_PAIR: visit(user, base + begin, base + reader_leb(&in)); break;
      case START_END: visit(user, begin, reader_number(&in, unit->address_size)); break;
      default: visit(user, begin, begin + reader_leb(&in));
    }
  }
}

void smelt_visit_ranges(const dwarf_unit* unit, const dwarf_entry* entry, dwarf_range_visitor visit,
                        void* user) {
  if (entry->ranges.kind != DWARF_ABSENT) {
    if (unit->version < 5) {
      visit_pairs(unit, entry->ranges.number, visit, user);
    } else {
      visit_list(unit, entry->ranges, visit, user);
    }
  } else if (entry->high.kind != DWARF_ABSENT) {
    uint64_t low = address_of(unit, entry->low);
    bool is_length = entry->high.kind == DWARF_NUMBER;
    visit(user, low, is_length ? low + entry->high.number : address_of(unit, entry->high));
  }
}
