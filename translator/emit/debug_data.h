// The data with which the runtime turns a line of the C compiler's into an offset in the module,
// and that into places in the source. rt/backtrace/debug_data.c has the format.
#pragma once

#include <span>
#include <string>

#include "translator/emit/plan.h"
#include "translator/emit/sites.h"

namespace smelt::emit {

std::string debug_data(const Plan& plan, std::span<const Site> sites);

}  // namespace smelt::emit
