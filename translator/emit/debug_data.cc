#include "translator/emit/debug_data.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <vector>

namespace smelt::emit {
namespace {

using ir::Index;
using ir::kNone;

struct Table {
  void add(std::initializer_list<std::size_t> words) {
    for (const std::size_t word : words) {
      for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
    }
    ++count;
  }

  std::string bytes;
  std::size_t count = 0;
};

// The part of the source map that the sites need.
class Places {
 public:
  explicit Places(const ir::SourceMap& source)
      : source_(source), numbers_(source.places.size(), kNone) {}

  Index number_of(Index place) {
    if (place == kNone || numbers_[place] != kNone) return place == kNone ? kNone : numbers_[place];
    const ir::SourcePlace& it = source_.places[place];
    const Index caller = number_of(it.caller);  // the reader bounds the depth
    table.add({string(it.file), string(it.function), it.line, it.column, caller});
    return numbers_[place] = static_cast<Index>(table.count - 1);
  }

  Table table;
  std::string strings;

 private:
  std::size_t string(Index index) {
    const auto [entry, is_new] = starts_.try_emplace(index, strings.size());
    if (is_new) strings.append(source_.strings[index]).push_back('\0');
    return entry->second;
  }

  const ir::SourceMap& source_;
  std::vector<Index> numbers_;
  std::map<Index, std::size_t> starts_;
};

std::vector<std::uint32_t> site_offsets(const ir::Module& module) {
  std::vector<std::uint32_t> offsets;
  if (module.source.rows.empty()) return offsets;
  for (const ir::Function& function : module.functions) {
    std::uint32_t offset = 0;
    for (const ir::Inst& inst : function.body.code) {
      if (is_own(function, inst)) offset = inst.origin;
      if (is_site(inst)) offsets.push_back(offset);
    }
  }
  std::ranges::sort(offsets);
  return offsets;
}

}  // namespace

std::string debug_data(const Plan& plan, std::span<const Site> sites) {
  const ir::Module& module = plan.module;
  Table functions;
  for (const ir::Function& function : module.functions)
    functions.add({function.code_start, function.code_size});
  Table lines;
  for (const Site& site : sites) lines.add({site.line, site.column, site.offset});
  Table rows;
  Places places(module.source);
  Index last = kNone;
  for (const std::uint32_t offset : site_offsets(module)) {
    const Index place = places.number_of(module.source.place_at(offset));
    if (std::exchange(last, place) != place) rows.add({offset, place});
  }
  Table head;
  head.add({plan.options.lines == Lines::Offsets ? kFirstOffsetLine : 0, functions.count,
            lines.count, rows.count, places.table.count});
  return head.bytes + functions.bytes + lines.bytes + rows.bytes + places.table.bytes +
         places.strings;
}

}  // namespace smelt::emit
