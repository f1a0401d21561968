// Runs two iterations of a vector loop at once, each in one half of a 256-bit vector.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "translator/analysis/counted_loop.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/reroll.h"

namespace smelt::passes {

// How a loop is to be run in pairs of steps. A step is an iteration, or a copy in an unrolled one.
struct Pairing {
  // An access is at its walk's address plus `offset`, and moves by `stride` at each step.
  struct Place {
    std::size_t walk;
    std::int64_t offset, stride;
  };
  // The distance from one walk to another must not be from `least` to `most`.
  struct Clash {
    std::int64_t least, most;
  };
  using Walks = std::pair<std::size_t, std::size_t>;

  unsigned steps = 1;        // in each iteration: one, or an even number
  std::set<ir::Index> work;  // what a step does that is not invariant
  std::set<ir::Index> wide;  // the part of that which is done once for both steps
  std::map<ir::Index, Place> places;
  std::map<ir::Index, ir::Value> totals;  // what a step leaves in each accumulator
  std::map<Walks, Clash> clashes;         // of walks with the same stride
  std::set<Walks> apart;                  // walks with different strides, which must not meet
};

// Nothing if the loop cannot be run in pairs, or if that would not pay.
std::optional<Pairing> plan_pairs(const ir::Body& body, const analysis::CountedLoop& analysis,
                                  const std::optional<Rerolled>& rerolled);

// Appends a guard and the paired loop. Control then goes to `done`, or to `original` for the
// iterations that are left.
void write_pairs(const ir::Body& body, ir::Rewriter& rewriter,
                 const analysis::CountedLoop& analysis, const Pairing& pairing, ir::Index original,
                 ir::Index done);

}  // namespace smelt::passes
