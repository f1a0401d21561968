// The custom sections that smelt reads. Nothing in one is ever a reason to refuse a module: each is
// used as far as it makes sense, wherever it stands.
#pragma once

#include "translator/read/context.h"
#include "translator/read/cursor.h"

namespace smelt::read {

// The "name" section, once the module is whole.
void read_names(Cursor section, ir::Module& module);

// The "metadata.code.branch_hint" section, which counts only if it comes before the code.
void read_hints(Cursor section, Hints& hints);

}  // namespace smelt::read
