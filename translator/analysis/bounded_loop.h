// Reads back what the tests in front of a loop prove about the accesses inside it. It shares no
// code with the pass that writes those tests, so that it can serve as a check on that pass.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "translator/analysis/addresses.h"
#include "translator/analysis/conditions.h"
#include "translator/analysis/flow.h"

namespace smelt::analysis {

class BoundedLoop {
 public:
  // The loop has to be an innermost one.
  BoundedLoop(const ir::Body& body, const Flow& flow, const Loop& loop);

  [[nodiscard]] const Loop& loop() const { return loop_; }

  // Whether a Load or Store in the loop, with an i64 address into a 32-bit memory, is in bounds on
  // every iteration.
  [[nodiscard]] bool keeps_in_bounds(ir::Index access) const;

 private:
  void read_guard();
  void add_bound(const Comparison& test);
  [[nodiscard]] bool counts_from_zero() const;
  [[nodiscard]] std::optional<Linear> find_last_iteration() const;
  [[nodiscard]] std::optional<Linear> iteration_that_stops(ir::Index branch, bool taken) const;
  [[nodiscard]] std::optional<Linear> expand(ir::Value value) const;

  const ir::Body& body_;
  const Flow& flow_;
  const Loop& loop_;
  ir::Index guard_;    // the start of the straight code in front of the loop
  ir::Value counter_;  // the loop's first value, which has to be the number of the iteration
  std::vector<ir::Value> small_;                    // i64 values that are tested to be below 2^32
  std::vector<std::pair<ir::Index, Linear>> ends_;  // each at most the size of its memory
  std::vector<Linear> floors_ = {Linear{}};         // none of them negative
  std::optional<Linear> last_;                      // the counter never passes it
};

}  // namespace smelt::analysis
