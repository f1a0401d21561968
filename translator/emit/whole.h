// Finds the integer loads that need no `asm` of their own to be read whole. <smelt/guard.h> says
// why the others do. Without one, a load can be an operand of the addition that uses it.
//
// Call a value whole if the C compiler has to produce all its bits in a general register, whatever
// happens at run time. That is so if it passes through the `asm`. It is also so if it is the
// address of a volatile access, or what a volatile store writes, and nothing in between can branch
// or trap: that access is certain to be made, and takes no vector.
//
// A sum, difference or exclusive or changes with any bit of an operand. So a load is whole if a
// chain of those leads from it to a whole value, and the chain's other operands cannot depend on
// the load and cancel the change. They cannot as far as each link has just the one use. From there
// on, they have to be computed before the load. One `asm` around a sum therefore serves all the
// loads in it.
#pragma once

#include <vector>

#include "translator/ir/module.h"

namespace smelt::emit {

class WholeValues {
 public:
  WholeValues(const ir::Module& module, const ir::Function& function);

  // Whether a load that may fault has to be written with its `asm`.
  [[nodiscard]] bool load_needs_asm(ir::Value load) const { return !whole_[load]; }
  // Whether a sum has to be, for the sake of the loads in it.
  [[nodiscard]] bool sum_needs_asm(ir::Value sum) const { return wrapped_[sum]; }

 private:
  std::vector<bool> whole_;
  std::vector<bool> wrapped_;
};

}  // namespace smelt::emit
