// The control flow of a body: basic blocks, dominators and loops. Building it takes O(n log n) time
// and no recursion. It describes the body as it was when it was built.
#pragma once

#include <span>
#include <vector>

#include "translator/analysis/ancestors.h"
#include "translator/analysis/loop_forest.h"
#include "translator/ir/body.h"

namespace smelt::analysis {

struct Block {
  ir::Index begin = 0;  // positions; `end` is one past the last
  ir::Index end = 0;
  ir::Index dominator = ir::kNone;  // the immediate one; kNone for the entry and unreachable code
  ir::Index entries = 0;            // the edges into it, not counting those back to a loop
};

// The basic blocks alone, for what needs no dominators and no loops.
class Blocks {
 public:
  explicit Blocks(const ir::Body& body);

  // In the order of the code, in which every edge but a loop's back edge goes forward.
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] std::span<const ir::Index> successors(ir::Index block) const {
    return {successors_.data() + first_successor_[block],
            successors_.data() + first_successor_[block + 1]};
  }

  // Where a label is placed, or kNone.
  [[nodiscard]] ir::Index position_of(ir::Index label) const {
    return label_blocks_[label] == ir::kNone ? ir::kNone : blocks_[label_blocks_[label]].begin;
  }

 private:
  friend class Flow;

  void split(const ir::Body& body);
  void connect(const ir::Body& body);

  std::vector<Block> blocks_;
  std::vector<ir::Index> successors_, first_successor_, label_blocks_;
};

class Flow : public Blocks {
 public:
  explicit Flow(const ir::Body& body);

  [[nodiscard]] const LoopForest& loops() const { return loops_; }
  [[nodiscard]] ir::Index block_of(ir::Index position) const { return block_of_[position]; }

  // Whether every path to `later` runs `earlier` first.
  [[nodiscard]] bool dominates(ir::Index earlier, ir::Index later) const {
    const ir::Index block = block_of(earlier);
    return earlier < later && dominators_.highest_from(block_of(later), block) == block;
  }

  // Whether an instruction at `use` may have `value` as an operand.
  [[nodiscard]] bool available(ir::Value value, ir::Index use) const {
    const Loop* loop = loops_.around(value);
    return (loop == nullptr || loop->contains(use)) && dominates(value, use);
  }

 private:
  LoopForest loops_;
  std::vector<ir::Index> block_of_;
  Ancestors dominators_;
};

}  // namespace smelt::analysis
