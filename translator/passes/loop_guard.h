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
  // They cover as many whole rounds of `round` iterations as the loop makes.
  LoopGuard(const ir::Body& body, ir::Rewriter& rewriter, const analysis::CountedLoop& analysis,
            ir::Index failed, unsigned round = 1);

  ir::Value last_round = ir::kNone;  // an i64 in the new code, counted from zero

  // An invariant's value, or a linear one's on the first iteration.
  ir::Value first(ir::Value value);
  // A walk's first address plus `k * stride + offset`, as an i64.
  ir::Value address(std::size_t walk, ir::Value k, std::int64_t stride, std::int64_t offset);

  // More checks: that two walks have no byte in common, and that `to` does not start from `least`
  // to `most` bytes after `from`.
  void require_apart(std::size_t one, std::size_t other);
  void forbid_distance(std::size_t from, std::size_t to, std::int64_t least, std::int64_t most);

  // For after the rounds: gives the induction variables their values, and tests for a part round.
  void move_counters();
  ir::Value leaves_iterations();

 private:
  struct Range {
    ir::Value begin, end;
  };

  void require(ir::Value condition);
  void require_apart(Range one, Range other);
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
  std::int64_t round_;
  ir::Value last_iteration_ = ir::kNone;
  std::vector<ir::Value> bases_;  // each walk's address on the first iteration
  std::vector<Range> spans_;      // all that it reaches
  std::map<ir::Value, ir::Value> first_;
};

}  // namespace smelt::passes
