// Copies a function's code in place of a call to it.
#pragma once

#include <span>

#include "translator/ir/module.h"

namespace smelt::passes {

// Whether inline_calls can take this function as a callee.
bool can_inline(const ir::Body& callee);

// Replaces the Calls at `positions`, which are in rising order. The calls in the copies stay. This
// comes after `exceptions`: a copy that unwinds goes on to the test that follows its call.
ir::Body inline_calls(const ir::Module& module, const ir::Body& caller,
                      std::span<const ir::Index> positions);

}  // namespace smelt::passes
