// The C++ part of a module's header: classes over the typed C API, built on <smelt/cxx.h>.
#pragma once

#include <string>
#include <string_view>

#include "translator/ir/module.h"

namespace smelt::emit {

// `name` is the prefix of the C names.
std::string cxx_wrapper(const ir::Module& module, std::string_view name);

}  // namespace smelt::emit
