// Questions about variables that take a fixed point over the control flow.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "translator/analysis/flow.h"
#include "translator/ir/body.h"

namespace smelt::analysis {

// Both answers are indexed by position. They are nothing if the function is so large that the
// answer would take more than linear time; the caller must then assume the worst.

// For each Set, whether its value can reach a Get that `counts`.
std::optional<std::vector<bool>> sets_reaching(const ir::Body& body, const Blocks& flow,
                                               const std::function<bool(ir::Index)>& counts);

// For each Get, whether it can see the value of a Set that `counts`, or of a parameter.
std::optional<std::vector<bool>> gets_reached(const ir::Body& body, const Blocks& flow,
                                              ir::Index parameters,
                                              const std::function<bool(ir::Index)>& counts);

// The positions at which each variable is set.
class Assignments {
 public:
  explicit Assignments(const ir::Body& body);

  // Whether the variable is set at a position from `first` to `last`.
  [[nodiscard]] bool any(ir::Index variable, ir::Index first, ir::Index last) const;

 private:
  std::vector<ir::Index> positions_;  // by variable, then in the order of the code
  std::vector<ir::Index> first_;      // where those of each variable begin
};

}  // namespace smelt::analysis
