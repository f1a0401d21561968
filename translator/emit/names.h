// C names for what a module names, and the types that the public header gives them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/ir/module.h"

namespace smelt::emit {

inline constexpr std::size_t kLongestReadableName = 64;

// Letters and digits, with one underscore for each run of anything else between them. Different
// names can come out the same.
std::string readable(std::string_view name);

// Letters, digits and underscores stay; any other byte, and an X after an underscore, becomes _X
// and two hex digits. So different names stay different, and none depends on the module's other
// names.
std::string mangle(std::string_view name);

// The comment that opens a file.
std::string banner(std::string_view origin);

// The member of NAME_imports for each import.
std::vector<std::string> import_members(const ir::Module& module);

// "uint32_t".
const char* public_type(ir::Type type);

// The struct in which a function returns several values, and its definition, which may be repeated.
std::string tuple_name(const ir::Signature& signature);
std::string tuple_definition(const ir::Signature& signature);

// What a host function returns: void, a value or such a struct.
std::string public_result(const ir::Signature& signature);

// What the header calls a function's parameters: their own names where C and C++ allow that, and
// else l0, l1 and so on. `prefix` is the module's.
using ParameterNames = std::vector<std::string>;
ParameterNames parameter_names(const ir::Module& module, ir::Index function,
                               std::string_view prefix);

// ", uint32_t l0, double l1", with the names if there are any.
std::string public_parameters(const ir::Signature& signature, const ParameterNames& names = {});

// The type of a pointer to a table, memory, global or tag.
std::string public_pointer(const ir::Module& module, ir::Kind kind, ir::Index index);

}  // namespace smelt::emit
