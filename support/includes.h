// Finds the #include lines of C and C++ text.
#pragma once

#include <string_view>
#include <vector>

namespace smelt {

// The names between the brackets or quotes, in order. Conditions are not evaluated, and a line
// inside a comment or a string counts like any other.
std::vector<std::string_view> included_names(std::string_view text);

}  // namespace smelt
