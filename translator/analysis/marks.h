// Proves again, from the code alone, each access that a pass has marked as in bounds.
#pragma once

#include "translator/analysis/flow.h"
#include "translator/ir/module.h"

namespace smelt::analysis {

// The position of a Load or Store that is not Checked and whose Reason does not hold, or kNone. The
// body has to be sound in its flow and its types.
ir::Index find_unproved_mark(const ir::Module& module, ir::Index function, const Flow& flow);

}  // namespace smelt::analysis
