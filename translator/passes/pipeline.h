// The passes in their order, for optimize() and for tests that run only some of them.
#pragma once

#include <span>
#include <string_view>

#include "translator/passes/passes.h"
#include "translator/translator.h"

namespace smelt::passes {

// A pass that works at two places in the order has two of these, with the same name.
struct Pass {
  std::string_view name;
  void (*run)(ir::Module&, Counts&);
  std::string_view summary = {};  // only the optional ones have one, at their first place
};

std::span<const Pass> pipeline();

// Records in the module the options that passes go by.
void configure(ir::Module& module, const OptimizeOptions& options);

}  // namespace smelt::passes
