// What it says about two integers that a branch is taken, or that it is not.
#pragma once

#include "translator/ir/body.h"

namespace smelt::analysis {

// `left RELATION right`, where the relation is a set of kIfLess, kIfEqual and kIfGreater.
struct Comparison {
  ir::Value left = ir::kNone;
  ir::Value right = ir::kNone;  // kNone for zero
  ir::Flags relation = ir::kIfUnequal;
  bool is_signed = false;

  // The same statement with its sides exchanged.
  [[nodiscard]] Comparison mirrored() const;
};

// What holds when the BrIf at `branch` is `taken`, or is not.
Comparison condition_of(const ir::Body& body, ir::Index branch, bool taken);

}  // namespace smelt::analysis
