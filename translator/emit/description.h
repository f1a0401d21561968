// The module's `smelt_module`, and the constant data that its units share.
#pragma once

#include <set>
#include <string>

#include "translator/emit/unit.h"

namespace smelt::emit {

std::string description(Unit& unit);

std::string bytes_definition(std::string_view name, std::string_view bytes);

// Whether this is the export that the runtime calls, once, when it starts an instance.
bool is_initialize(const ir::Module& module, const ir::Export& exported);

// All data segments, end to end.
std::string data_bytes(const ir::Module& module);

std::string signature_definitions(Unit& unit, const std::set<Index>& types);

}  // namespace smelt::emit
