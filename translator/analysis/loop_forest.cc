#include "translator/analysis/loop_forest.h"

#include <algorithm>

namespace smelt::analysis {

using namespace ir;

LoopForest::LoopForest(const Body& body) {
  Index open = kNone;
  for (Index i = 0; i < body.size(); ++i) {
    const Op op = body[i].op;
    if (op == Op::Loop) {
      if (loops_.empty()) around_.assign(body.size(), kNone);
      if (open != kNone) loops_[open].innermost = false;
      const Index depth = open == kNone ? 1 : loops_[open].depth + 1;
      loops_.push_back({.begin = i, .end = body.size(), .parent = open, .depth = depth});
      nesting_.add(open);
      open = static_cast<Index>(loops_.size() - 1);
    }
    if (open == kNone) continue;
    around_[i] = open;
    if (op == Op::EndLoop) {
      loops_[open].end = i;
      open = loops_[open].parent;
    }
  }
}

const Loop* LoopForest::outermost_after(Index outer, Index inner) const {
  const Loop* loop = around(inner);
  if (loop == nullptr) return nullptr;
  if (outer == kNone) return &loops_[nesting_.highest_from(around_[inner], 0)];
  if (loop->begin <= outer) return nullptr;
  const auto first = std::ranges::upper_bound(loops_, outer, {}, &Loop::begin);
  return &loops_[nesting_.highest_from(around_[inner], static_cast<Index>(first - loops_.begin()))];
}

}  // namespace smelt::analysis
