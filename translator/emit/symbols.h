// The part of a C name that tells one of a module's things from the others: its stem.
//
// A stem comes from the thing's own name or content, and not from its index. So a change to a
// module renames nothing else. It is letters, digits and single underscores.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "translator/ir/module.h"

namespace smelt::emit {

struct Symbols {
  // Without `is_kept`, a function that has no name goes by its index. An edit to it then leaves its
  // callers' units as they were, which suits the cache.
  Symbols(const ir::Module& module, bool is_kept);

  std::vector<std::string> functions;  // empty for one that cannot run
  std::vector<std::string> types;      // "ii_i"
  std::vector<std::string> globals;    // whole member names: "g_stack_pointer", "g1"
};

// The C names of a function's variables: "l_count", "l3".
class Locals {
 public:
  Locals() = default;
  explicit Locals(const ir::Function& function);

  std::string operator[](ir::Index variable) const;

 private:
  std::map<ir::Index, std::string> names_;
};

}  // namespace smelt::emit
