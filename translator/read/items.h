// The types of functions, tables, memories, globals and tags, whether imported or defined.
#pragma once

#include "translator/read/context.h"
#include "translator/read/cursor.h"

namespace smelt::read {

// As it is written: its indices are the module's own.
struct ItemType {
  ir::Kind kind = ir::Kind::Func;
  ir::Index signature = 0;  // of a function or tag
  ir::ValueType value;      // of a global, or of a table's elements
  bool is_mutable = false;
  ir::Limits limits;  // of a table or memory
  bool shared = false;
  std::uint32_t page_size_log2 = 16;
};

ItemType decode_item_type(Cursor& cursor, ir::Kind kind);

// Validates the type, adds an item of it to the module, and returns its index.
ir::Index add_item(Context& context, const ItemType& type, bool imported);

}  // namespace smelt::read
