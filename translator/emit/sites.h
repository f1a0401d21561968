// Ties machine code to the module's instructions, through the C compiler's line tables.
//
// A site is an instruction that can trap or call. All that follows one, up to the next, counts as
// part of it, since the compiler may fold a load into the instruction that uses its value.
//
// With Lines::Offsets, a site's line number is its offset in its function. With Lines::Source the
// lines are a debugger's, and a table gives the site of each. Where statements of several sites
// have one source line, their columns tell them apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "translator/ir/module.h"

namespace smelt::emit {

// With Lines::Offsets, the line of a function's first byte. Those below are no site's.
inline constexpr std::uint32_t kFirstOffsetLine = 1'000'000;

inline bool is_site(const ir::Inst& inst) {
  return inst.may_trap() || has(inst.op, ir::kCalls) || inst.op == ir::Op::Throw;
}

// False for what was inlined from another function, and for a function of smelt's own.
inline bool is_own(const ir::Function& function, const ir::Inst& inst) {
  return inst.origin - function.code_start < function.code_size;
}

// ---- Lines::Source ----

// Lines that stand in a unit's text until resolve_marks takes them out. The first comes before a
// function, and with zero after it. The second comes before a statement.
std::string function_mark(std::uint32_t offset);
std::string statement_mark(std::uint32_t offset, std::uint32_t site);

struct Site {
  std::uint32_t line;
  std::uint32_t column;  // zero for any
  std::uint32_t offset;
};

std::string resolve_marks(std::string_view text, const ir::SourceMap& source,
                          std::vector<Site>& sites);

}  // namespace smelt::emit
