// Which accesses of a function may touch the same bytes. Addresses with one root are told apart by
// their constants. Those with two are apart only if the function has tested that on entry.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "translator/analysis/addresses.h"

namespace smelt::analysis {

class Aliases {
 public:
  Aliases(const ir::Module& module, const ir::Body& body);

  [[nodiscard]] bool may_overlap(const Reach& a, const Reach& b) const;

  // For a pass that asks about new code, once it has copied all that precedes the first access.
  void rename(const std::function<ir::Value(ir::Value)>& new_value);

 private:
  // At every access, `first - second + constant` modulo 2^32 is at least `limit`.
  struct Gap {
    ir::Value first, second;
    std::uint32_t constant, limit;

    [[nodiscard]] bool separates(const Reach& a, const Reach& b) const;
  };

  const ir::Module& module_;
  std::vector<Gap> gaps_;
};

}  // namespace smelt::analysis
