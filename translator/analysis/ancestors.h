// A tree that grows by leaves and finds ancestors in O(log n), with skew-binary jump pointers.
#pragma once

#include <utility>
#include <vector>

#include "translator/ir/body.h"

namespace smelt::analysis {

// Nodes are numbered in the order they are added, so a node's number is greater than its parent's.
class Ancestors {
 public:
  // The parent of a root is kNone.
  void add(ir::Index parent) {
    if (parent == ir::kNone) {
      const auto root = static_cast<ir::Index>(nodes_.size());
      nodes_.push_back({root, root, 0});
      return;
    }
    const Node above = nodes_[parent];
    const Node once = nodes_[above.jump];
    const bool equal_spans = above.depth - once.depth == once.depth - nodes_[once.jump].depth;
    nodes_.push_back({parent, equal_spans ? once.jump : parent, above.depth + 1});
  }

  // The highest ancestor of `node`, or itself, whose number is at least `floor`.
  [[nodiscard]] ir::Index highest_from(ir::Index node, ir::Index floor) const {
    while (nodes_[node].depth > 0 && nodes_[node].parent >= floor) {
      node = nodes_[node].jump >= floor ? nodes_[node].jump : nodes_[node].parent;
    }
    return node;
  }

  [[nodiscard]] ir::Index common(ir::Index a, ir::Index b) const {
    if (nodes_[a].depth < nodes_[b].depth) std::swap(a, b);
    const ir::Index depth = nodes_[b].depth;
    while (nodes_[a].depth > depth) {
      a = nodes_[nodes_[a].jump].depth >= depth ? nodes_[a].jump : nodes_[a].parent;
    }
    while (a != b && nodes_[a].depth > 0) {
      const auto step = nodes_[a].jump != nodes_[b].jump ? &Node::jump : &Node::parent;
      a = nodes_[a].*step;
      b = nodes_[b].*step;
    }
    return a;
  }

 private:
  struct Node {
    ir::Index parent, jump, depth;
  };

  std::vector<Node> nodes_;
};

}  // namespace smelt::analysis
