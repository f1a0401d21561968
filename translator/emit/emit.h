// emit_c for an interface that needs more than the module's description.
#pragma once

#include <functional>
#include <string>

#include "translator/emit/unit.h"

namespace smelt::emit {

// What `ending` returns is added to the first unit.
Translation emit_with(const ir::Module& module, const EmitOptions& options,
                      const std::function<std::string(Unit&)>& ending);

}  // namespace smelt::emit
