// Undoes a producer's unrolling, which hides contiguous accesses from the C compiler's vectoriser.
#pragma once

#include <optional>
#include <vector>

#include "translator/analysis/counted_loop.h"

namespace smelt::passes {

// The loop's body is `copies` copies of one piece of work, each a fraction of a stride further on.
struct Rerolled {
  unsigned copies = 0;
  std::vector<ir::Index> first_copy;       // the positions that make up the first, in order
  std::map<ir::Index, ir::Value> carried;  // what it leaves in each accumulating variable
};

std::optional<Rerolled> reroll(const ir::Body& body, const analysis::CountedLoop& analysis);

}  // namespace smelt::passes
