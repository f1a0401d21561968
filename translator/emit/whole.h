// Finds the integer loads that need no `asm` to be read whole. <smelt/guard.h> says why the others
// do. Without one, a load can be an operand of the addition that uses it.
//
// Call a value whole if the C compiler has to produce all its bits in a general register, whatever
// happens at run time. That is so of a volatile access's address, and of what a volatile store
// writes, if nothing in between can branch or trap: the access is certain, and takes no vector.
//
// A sum, difference or exclusive or changes with any bit of an operand. So a load is whole if a
// chain of those leads from it to a whole value, and the chain's other operands do not depend on
// the load, which could cancel the change.
#pragma once

#include <vector>

#include "translator/ir/module.h"

namespace smelt::emit {

// By position. Only the answers for loads mean anything.
std::vector<bool> find_whole_loads(const ir::Module& module, const ir::Body& body, ir::Tier tier);

}  // namespace smelt::emit
