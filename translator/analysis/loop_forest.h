// The loops of a body, and how they nest. It describes the body as it was when it was built.
#pragma once

#include <vector>

#include "translator/analysis/ancestors.h"
#include "translator/ir/body.h"

namespace smelt::analysis {

struct Loop {
  ir::Index begin = 0;  // the positions of its Loop and its EndLoop
  ir::Index end = 0;
  ir::Index parent = ir::kNone;
  ir::Index depth = 1;  // of an outermost loop
  bool innermost = true;

  [[nodiscard]] bool contains(ir::Index position) const {
    return begin <= position && position <= end;
  }
};

class LoopForest {
 public:
  explicit LoopForest(const ir::Body& body);

  // In the order of the code, so a loop comes before those inside it.
  [[nodiscard]] const std::vector<Loop>& all() const { return loops_; }

  // The innermost loop around a position, or null. A loop is around its own Loop and EndLoop.
  [[nodiscard]] const Loop* around(ir::Index position) const {
    return loops_.empty() || around_[position] == ir::kNone ? nullptr : &loops_[around_[position]];
  }

  // How many loops are around a position.
  [[nodiscard]] ir::Index depth(ir::Index position) const {
    const Loop* loop = around(position);
    return loop == nullptr ? 0 : loop->depth;
  }

  // The outermost loop around `inner` that begins after the position `outer`, or null. An `outer`
  // of kNone is the function's entry.
  [[nodiscard]] const Loop* outermost_after(ir::Index outer, ir::Index inner) const;

 private:
  std::vector<Loop> loops_;
  std::vector<ir::Index> around_;  // by position; empty if there are no loops
  Ancestors nesting_;
};

}  // namespace smelt::analysis
