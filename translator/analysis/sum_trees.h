// Trees of i64.add, in which only the root's value is used elsewhere.
#pragma once

#include <vector>

#include "translator/ir/body.h"

namespace smelt::analysis {

class SumTrees {
 public:
  explicit SumTrees(const ir::Body& body);

  // The root of the tree that an addition is part of.
  [[nodiscard]] ir::Value root_of(ir::Value sum) const { return root_[sum]; }
  [[nodiscard]] bool is_root(ir::Value value) const { return root_[value] == value; }
  [[nodiscard]] std::vector<ir::Value> terms(ir::Value root) const;

 private:
  const ir::Body& body_;
  std::vector<ir::Value> root_;  // kNone for what is not an addition
};

}  // namespace smelt::analysis
