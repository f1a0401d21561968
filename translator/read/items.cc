#include "translator/read/items.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "translator/read/limits.h"

namespace smelt::read {
namespace {

using ir::Index;
using ir::Kind;

void decode_limits(Cursor& cursor, ItemType& type) {
  constexpr unsigned kHasMaximum = 1, kShared = 2, kIs64 = 4, kHasPageSize = 8;
  const unsigned flags = cursor.byte("limits");
  const unsigned allowed =
      kHasMaximum | kIs64 | (type.kind == Kind::Memory ? kShared | kHasPageSize : 0);
  if ((flags & ~allowed) != 0)
    cursor.malformed(cursor.offset() - 1, fmt::format("expected limits, not {:#04x}", flags));
  type.limits.is64 = (flags & kIs64) != 0;
  type.shared = (flags & kShared) != 0;
  type.limits.minimum = cursor.integer(64, false, "a minimum");
  if ((flags & kHasMaximum) != 0) type.limits.maximum = cursor.integer(64, false, "a maximum");
  if ((flags & kHasPageSize) == 0) return;
  const std::size_t start = cursor.offset();
  type.page_size_log2 = cursor.u32("a page size");
  if (type.page_size_log2 > 64) cursor.malformed(start, "expected a page size of at most 2^64");
}

// A size must fit an address, and so must a memory's last byte.
void check_limits(const Context& context, const ItemType& type, unsigned unit_log2) {
  const ir::Limits& limits = type.limits;
  const std::uint64_t most =
      ((limits.is64 ? UINT64_MAX : UINT32_MAX) >> unit_log2) + (unit_log2 > 0 ? 1 : 0);
  if (std::max(limits.minimum, limits.maximum.value_or(0)) > most) {
    context.invalid(type.kind == Kind::Memory
                        ? fmt::format("expected a memory of at most {} pages", most)
                        : fmt::format("expected a table of at most {} elements", most));
  }
  context.require(limits.minimum <= limits.maximum.value_or(UINT64_MAX),
                  "expected a minimum size that is no greater than the maximum");
}

template <typename Item>
Index append(std::vector<Item>& items, Item item) {
  items.push_back(std::move(item));
  return static_cast<Index>(items.size() - 1);
}

}  // namespace

ItemType decode_item_type(Cursor& cursor, Kind kind) {
  ItemType type = {.kind = kind};
  switch (kind) {
    case Kind::Tag: cursor.choice(0, "a tag's attribute"); [[fallthrough]];
    case Kind::Func: type.signature = cursor.u32("a type"); break;
    case Kind::Table: type.value = cursor.reference_type(); [[fallthrough]];
    case Kind::Memory: decode_limits(cursor, type); break;
    case Kind::Global:
      type.value = cursor.value_type();
      type.is_mutable = cursor.choice(1, "a global's mutability") == 1;
  }
  return type;
}

Index add_item(Context& context, const ItemType& type, bool imported) {
  ir::Module& module = context.module;
  switch (type.kind) {
    case Kind::Func:
      return append(module.functions,
                    {.type = context.type(type.signature, ir::Heap::Func), .imported = imported});
    case Kind::Tag: {
      const Index signature = context.type(type.signature, ir::Heap::Func);
      context.require(module.types[signature].results.empty(), "expected a tag without results");
      return append(module.tags, {signature, imported});
    }
    case Kind::Global:
      return append(module.globals, {context.resolve(type.value), type.is_mutable, imported});
    case Kind::Table:
      limit(module.tables.size() + 1, limits::kTables, "tables", context.offset);
      check_limits(context, type, 0);
      return append(module.tables, {context.resolve(type.value), type.limits, imported});
    case Kind::Memory: break;
  }
  limit(module.memories.size() + 1, limits::kMemories, "memories", context.offset);
  context.require(type.page_size_log2 == 0 || type.page_size_log2 == 16,
                  "expected a page size of 1 or 65536");
  check_limits(context, type, type.page_size_log2);
  context.require(!type.shared || type.limits.maximum,
                  "expected a shared memory to have a maximum");
  return append(module.memories, {type.limits, imported, type.shared,
                                  static_cast<std::uint8_t>(type.page_size_log2)});
}

}  // namespace smelt::read
