// The C that only a module with garbage collection has. <smelt/objects.h> is its vocabulary.
#pragma once

#include <string>

#include "translator/emit/unit.h"

namespace smelt::emit {

// A RefTest of `operand`.
std::string test_expression(Unit& unit, const ir::Inst& test, const std::string& operand);

// The arguments that tell a function of this type or below it, among the module's own and others.
std::string subtype_arguments(Unit& unit, Index type);

// Defines the module's types and NAME_heap, its smelt_module_heap.
std::string heap_description(Unit& unit);

}  // namespace smelt::emit
