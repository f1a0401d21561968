// Writes the checks in front of a versioned loop. loops.cc says why they suffice.
#pragma once

#include <map>
#include <vector>

#include "translator/analysis/counted_loop.h"
#include "translator/ir/rewriter.h"

namespace smelt::passes {

class LoopGuard {
 public:
  // Appends the checks to the rewriter's output. Each branches to `failed` if it does not hold.
  LoopGuard(const ir::Body& body, ir::Rewriter& rewriter, const analysis::CountedLoop& analysis,
            ir::Index failed);

  // These are i64 in the new code.
  ir::Value last_iteration = ir::kNone;  // counted from zero
  std::vector<ir::Value> bases;          // each walk's address on the first iteration

  // An invariant's value, or a linear one's on the first iteration.
  ir::Value first(ir::Value value);

 private:
  struct Range {
    ir::Value begin, end;
  };

  void require(ir::Value condition);
  ir::Value widen(ir::Value value, bool is_signed);
  ir::Value plus(ir::Value value, std::int64_t constant);
  ir::Value count_to_equality(ir::Value counter, ir::Value limit);
  ir::Value count_to_bound(ir::Value counter, ir::Value limit);
  void require_within(ir::Index memory, ir::Value end);
  Range check_walk(const analysis::Walk& walk);
  void check_steady_loads(const std::vector<Range>& ranges);

  const ir::Body& body_;
  ir::Rewriter& rewriter_;
  ir::Body& out_;
  const analysis::CountedLoop& analysis_;
  ir::Index failed_;
  std::map<ir::Value, ir::Value> first_;
};

}  // namespace smelt::passes
