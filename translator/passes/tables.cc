// Finds the tables that can be constant data, shared by all instances and visible to the C
// compiler.
//
// Such a table is neither imported nor exported, and no instruction names it but an indirect call.
// Then only the active segments ever write it. If those have constant offsets, fit, and hold only
// functions and nulls, loading them cannot trap and the contents are known. No code
// can see the table before they are loaded, unless instantiation fails after a function has escaped
// into an imported table; so modules that import a table are left alone.
#include <algorithm>

#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

// The constant data stops at the last function, and is not allowed to be mostly gaps.
constexpr std::uint64_t kLargestGap = 1U << 16;

bool load(const ElementSegment& segment, std::uint64_t size, std::vector<Index>& functions,
          std::uint64_t& gaps) {
  const std::optional<std::uint64_t> offset = as_number(segment.offset);
  if (!offset || *offset > size || segment.items.size() > size - *offset) return false;
  if (*offset > functions.size()) gaps += *offset - functions.size();
  if (gaps > kLargestGap) return false;
  functions.resize(std::max(functions.size(), *offset + segment.items.size()), kNone);
  std::size_t position = *offset;
  for (const ConstStep& item : segment.items) {
    if (item.op == Op::GlobalGet) return false;
    functions[position++] = item.op == Op::RefFunc ? static_cast<Index>(item.bits) : kNone;
  }
  return true;
}

}  // namespace

void find_constant_tables(Module& module, Counts& counts) {
  if (std::ranges::any_of(module.tables, &Table::imported)) return;
  for (Table& table : module.tables) {
    if (table.init.empty()) table.constant.emplace();
  }
  for (const Export& exported : module.exports) {
    if (exported.kind == Kind::Table) module.tables[exported.index].constant.reset();
  }
  bool tail_calls = false;
  for_each_body(module, [&](Index, const Body& body) {
    for (const Inst& inst : body.code) {
      if (has(inst.op, kNamesTable)) module.tables[inst.table].constant.reset();
      tail_calls |= inst.op == Op::TailCallIndirect;
      if (inst.op == Op::TableCopy) module.tables[inst.source].constant.reset();
    }
  });
  std::uint64_t gaps = 0;
  for (const ElementSegment& segment : module.elements) {
    if (segment.mode != SegmentMode::Active) continue;
    Table& table = module.tables[segment.table];
    if (table.constant && !load(segment, table.limits.minimum, *table.constant, gaps)) {
      table.constant.reset();
    }
  }
  for (Table& table : module.tables) {
    // A tail call to an import or a callback needs its smelt_func, which a constant table does not
    // have.
    const auto imported = [&](Index f) { return f != kNone && module.functions[f].imported; };
    const bool has_callbacks = &table - module.tables.data() == module.callback_table;
    if (table.constant && tail_calls &&
        (has_callbacks || std::ranges::any_of(*table.constant, imported))) {
      table.constant.reset();
    }
    // What is imported may have a subtype of the declared type, which a call may then ask for.
    const auto is_open = [&](Index f) { return imported(f) && !module.signature_of(f).is_final; };
    if (table.constant && module.uses_gc() &&
        (has_callbacks || std::ranges::any_of(*table.constant, is_open))) {
      table.constant.reset();
    }
    if (table.constant) counts.add("tables made constant");
  }
}

}  // namespace smelt::passes
