#include "translator/analysis/conditions.h"

namespace smelt::analysis {

using namespace ir;

Comparison Comparison::mirrored() const {
  const Flags sides = relation & kIfUnequal;
  const bool one_sided = sides == kIfLess || sides == kIfGreater;
  return {right, left, one_sided ? relation ^ kIfUnequal : relation, is_signed};
}

Comparison condition_of(const Body& body, Index branch, bool taken) {
  constexpr int kMostNegations = 8;
  Value test = body.arg(branch, 0);
  bool holds = taken;
  for (int n = 0; n < kMostNegations && body[test].op == Op::I32Eqz; ++n) {
    test = body.arg(test, 0);
    holds = !holds;
  }
  const Op op = body[test].op;
  Comparison comparison = {.left = test};
  if (op == Op::I64Eqz) {
    comparison = {.left = body.arg(test, 0), .relation = kIfEqual};
  } else if (has_any(op, kRelation)) {
    comparison = {body.arg(test, 0), body.arg(test, 1), info(op).flags & kRelation,
                  has(op, kSigned)};
  }
  if (!holds) comparison.relation ^= kRelation;
  return comparison;
}

}  // namespace smelt::analysis
