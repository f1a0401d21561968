#include "translator/analysis/flow.h"

#include <algorithm>

namespace smelt::analysis {

using namespace ir;

Blocks::Blocks(const Body& body) : label_blocks_(body.label_count, kNone) {
  split(body);
  connect(body);
}

void Blocks::split(const Body& body) {
  blocks_.emplace_back();
  bool after_branch = false;
  for (Index i = 0; i < body.size(); ++i) {
    const Op op = body[i].op;
    // An EndLoop does nothing, so it stays with the branch before it.
    if (op == Op::EndLoop) continue;
    const bool is_label = op == Op::Label || op == Op::Loop;
    if (is_label || after_branch) {
      blocks_.back().end = i;
      blocks_.push_back({.begin = i});
    }
    if (is_label) label_blocks_[body[i].label] = static_cast<Index>(blocks_.size() - 1);
    after_branch = op == Op::BrIf || has(op, kEnds);
  }
  blocks_.back().end = body.size();
}

void Blocks::connect(const Body& body) {
  std::vector<Index> last_from(blocks_.size(), kNone);
  first_successor_.reserve(blocks_.size() + 1);
  first_successor_.push_back(0);
  for (Index b = 0; b < blocks_.size(); ++b) {
    const auto add_edge = [&](Index to) {
      if (to > b) ++blocks_[to].entries;
      if (std::exchange(last_from[to], b) != b) successors_.push_back(to);
    };
    const Block& block = blocks_[b];
    Index last = block.end;
    while (last > block.begin && body[last - 1].op == Op::EndLoop) --last;
    if (last > block.begin) {
      for (const Index label : body.targets(last - 1)) {
        if (label_blocks_[label] != kNone) add_edge(label_blocks_[label]);
      }
    }
    const bool falls_through = last == block.begin || !has(body[last - 1].op, kEnds);
    if (falls_through && b + 1 < blocks_.size()) add_edge(b + 1);
    first_successor_.push_back(static_cast<Index>(successors_.size()));
  }
}

// The graph is reducible and the blocks are in topological order, so a block's dominator is the
// common ancestor of its forward predecessors, all of which come before it.
Flow::Flow(const Body& body) : Blocks(body), loops_(body), block_of_(body.size()) {
  for (Index b = 0; b < blocks_.size(); ++b) {
    std::fill(block_of_.begin() + blocks_[b].begin, block_of_.begin() + blocks_[b].end, b);
    dominators_.add(blocks_[b].dominator);
    for (const Index successor : successors(b)) {
      if (successor <= b) continue;
      Index& dominator = blocks_[successor].dominator;
      dominator = dominator == kNone ? b : dominators_.common(dominator, b);
    }
  }
}

}  // namespace smelt::analysis
