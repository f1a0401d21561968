// What is known of an innermost loop: which values change by a constant on each
// iteration, which test ends it, and which accesses walk through memory together.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "translator/analysis/addresses.h"
#include "translator/analysis/flow.h"
#include "translator/ir/module.h"

namespace smelt::analysis {

// The loop goes on while `counter RELATION limit`.
struct CountedExit {
  ir::Index branch = ir::kNone;
  bool taken_to_continue = false;
  ir::Flags relation = ir::kIfUnequal;  // never just kIfEqual
  bool is_signed = false;
  ir::Value counter = ir::kNone;  // an i32 with an i64 limit is extended by zeros
  ir::Value limit = ir::kNone;    // kNone for zero
  std::int64_t step = 0;
};

// Accesses whose addresses differ by constants.
struct Walk {
  struct Member {
    ir::Index position;
    std::uint64_t offset;  // from `address`, the access's own offset included
  };

  ir::Index memory = 0;
  ir::Value address = ir::kNone;  // the address operand with the least constant
  std::int64_t stride = 0;
  std::uint64_t extent = 0;  // the end of the furthest member
  std::vector<Member> members;
  bool stores = false;
};

class CountedLoop {
 public:
  // Nothing if the loop has no counted exit, or nothing to gain. With `steady_loads`, a load from
  // an address that does not change is taken to give the same value each time; the caller must
  // check.
  static std::optional<CountedLoop> of(const ir::Module& module, const ir::Body& body,
                                       const Flow& flow, const Loop& loop, bool steady_loads);

  Loop loop;
  ir::Index latch = ir::kNone;  // the one branch back
  CountedExit exit;
  std::vector<Walk> walks;
  std::map<ir::Index, std::uint64_t> steps;  // of the induction variables
  std::set<ir::Value> assumed_steady;        // the loads that addresses or the exit depend on
  std::size_t other_accesses = 0;            // that stay Checked

  [[nodiscard]] bool is_invariant(ir::Value value) const;

 private:
  CountedLoop(const ir::Module& module, const ir::Body& body, const Flow& flow, const Loop& loop)
      : loop(loop), module_(&module), body_(&body), flow_(&flow) {}

  bool find_latch();
  void find_induction_variables();
  void describe_values(bool steady_loads);
  [[nodiscard]] std::optional<Linear> describe(ir::Value value, bool steady_loads) const;
  [[nodiscard]] std::optional<Linear> linear(ir::Value value) const;
  [[nodiscard]] bool can_walk(ir::Index access) const;
  [[nodiscard]] std::optional<CountedExit> exit_at(ir::Index branch) const;
  bool find_exit();
  void find_walks();
  bool find_assumptions();

  const ir::Module* module_;
  const ir::Body* body_;
  const Flow* flow_;
  std::map<ir::Index, std::vector<ir::Index>> sets_;  // of each variable, before the latch
  bool sets_globals_ = false;
  bool has_other_stores_ = false;
  std::map<ir::Value, Linear> linear_;  // an invariant of any type is there with a stride of zero
  std::set<ir::Value> varying_;         // values that are not invariant, even if they are there
};

}  // namespace smelt::analysis
