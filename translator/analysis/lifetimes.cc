#include "translator/analysis/lifetimes.h"

#include <algorithm>

namespace smelt::analysis {

using namespace ir;

std::vector<Index> needed_until(const Body& body, const LoopForest& loops) {
  std::vector<Index> until(body.size());
  for (Index i = 0; i < body.size(); ++i) {
    for (const Value operand : body.args(i)) {
      const Loop* loop = loops.outermost_after(operand, i);
      until[operand] = std::max(until[operand], loop == nullptr ? i : loop->end);
    }
  }
  return until;
}

Index most_values_at_once(const Body& body, const LoopForest& loops) {
  const std::vector<Index> until = needed_until(body, loops);
  std::vector<Index> ending(body.size());
  Index needed = 0;
  Index most = 0;
  for (Index i = 0; i < body.size(); ++i) {
    needed -= ending[i];
    if (until[i] == 0) continue;
    ++ending[until[i]];
    most = std::max(most, ++needed);
  }
  return most;
}

}  // namespace smelt::analysis
