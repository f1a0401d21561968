// Where a module's instructions are in its source, as its debug information says.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "translator/ir/types.h"

namespace smelt::ir {

struct SourcePlace {
  Index file = 0;  // in SourceMap::strings, as `function` is
  Index function = 0;
  std::uint32_t line = 0;  // zero if unknown, as `column` is
  std::uint32_t column = 0;
  Index caller = kNone;  // an earlier place, at which this function was inlined

  auto operator<=>(const SourcePlace&) const = default;
};

struct SourceMap {
  // It holds from this offset in the module up to the next row's.
  struct Row {
    std::uint32_t offset;
    Index place;  // or kNone
  };

  std::vector<std::string> strings = {""};
  std::vector<SourcePlace> places;
  std::vector<Row> rows;  // in order

  [[nodiscard]] Index place_at(std::uint32_t offset) const {
    const auto after = std::ranges::upper_bound(rows, offset, {}, &Row::offset);
    return after == rows.begin() ? kNone : std::prev(after)->place;
  }
};

}  // namespace smelt::ir
