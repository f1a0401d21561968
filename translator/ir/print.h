// The IR as text, for --emit-ir and for tests.
#pragma once

#include <string>
#include <string_view>

#include "translator/ir/module.h"

namespace smelt::ir {

// What to show in a comment after each instruction.
struct PrintOptions {
  bool origins = false;
  bool reasons = false;  // of the accesses that are marked as in bounds
};

std::string print(const Body& body, PrintOptions options = {});
std::string print(const Module& module, PrintOptions options = {});

// A name from a module, as a C string literal of printable ASCII that is safe in a comment too.
std::string quote(std::string_view bytes);

}  // namespace smelt::ir
