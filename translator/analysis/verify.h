// Checks the rules in ir/body.h, the type of every operand, that no origin was lost, and the reason
// of every access that is marked as in bounds. It runs on what the passes leave, so that a bug in
// the validator or in a pass stops the translation instead of reaching the C.
#pragma once

#include "translator/ir/module.h"

namespace smelt::analysis {

// Throws std::logic_error.
void verify(const ir::Module& module, ir::Index function);

}  // namespace smelt::analysis
