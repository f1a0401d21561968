// A module's DWARF, through LLVM. As with any custom section, what makes no sense is ignored.
#pragma once

#include <cstddef>
#include <map>
#include <string_view>

#include "translator/ir/module.h"

namespace smelt::read {

struct Dwarf {
  std::map<std::string_view, std::string_view> sections;  // by name: ".debug_info"
  std::size_t code_start = 0;                             // what its addresses are relative to
};

// Call it once the module is whole, and has the name section's names.
void read_dwarf(const Dwarf& dwarf, ir::Module& module);

}  // namespace smelt::read
