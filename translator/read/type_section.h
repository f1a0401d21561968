// The type section's recursive groups.
#pragma once

#include <vector>

#include "translator/read/context.h"
#include "translator/read/cursor.h"

namespace smelt::read {

// As it is written: its indices are the module's own.
struct DeclaredType {
  ir::DefinedType type;
  std::vector<ir::Index> supertypes;
  std::size_t offset = 0;
};

std::vector<DeclaredType> decode_group(Cursor& cursor);

// Validates a group, and adds it to the module unless that has an equal one.
void add_group(Context& context, const std::vector<DeclaredType>& declared);

}  // namespace smelt::read
