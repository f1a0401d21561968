// Symbols as their source spells them.
#pragma once

#include <string>
#include <string_view>

namespace smelt::read {

// For C++ and both of Rust's schemes. Any other name comes back as it is, and so does one that
// would grow absurdly long.
std::string demangle(std::string_view name);

}  // namespace smelt::read
