// One function as machine code, in one pass over its IR. It takes the place of the C function of
// the same name and type, by the System V calling convention.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "translator/emit/plan.h"
#include "translator/emit/x64/assembler.h"
#include "translator/emit/x64/layout.h"

namespace smelt::emit::x64 {

// Four bytes of code that the linker fills in.
struct Reference {
  enum class To : std::uint8_t { Function, Step, Trap, AccessTrap, Thread, Counters };

  std::uint32_t offset;
  To to;
  Index index;  // of the function, or the position of the instruction that needs the step
};

// The code starts with "push rbp; mov rbp, rsp" and a push of each saved register. It ends with
// "leave; ret", and has no other way out.
struct Code {
  // The code from `start` on is a site's, whose line is as emit/sites.h says.
  struct Line {
    std::uint32_t start, line;
  };

  std::string bytes;
  std::vector<Reference> references;
  std::vector<Line> lines;
  std::vector<Reg> saved;
  std::uint32_t saved_at = 0;  // the offset after those pushes
};

Code compile(const Plan& plan, const Layout& layout, Index function);

}  // namespace smelt::emit::x64
