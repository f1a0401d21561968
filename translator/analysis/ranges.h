// The least and the greatest value that each i32 can have where it is used.
#pragma once

#include <cstdint>
#include <vector>

#include "translator/ir/module.h"

namespace smelt::analysis {

// Unsigned, with both ends included.
struct Range {
  std::uint32_t least = 0;
  std::uint32_t most = UINT32_MAX;

  bool operator==(const Range&) const = default;
};

class Ranges {
 public:
  // From the operations that compute each value, and nothing else. These stay true wherever a pass
  // moves or copies the code.
  static Ranges of_expressions(const ir::Body& body);

  // From the branches on the way there too, and through variables. They are never wider.
  static Ranges along_paths(const ir::Body& body, ir::Index parameters);

  // An operand that is not an i32 has the widest range.
  [[nodiscard]] Range operand(ir::Index position, ir::Index k) const {
    return operands_[(*body_)[position].first_operand + k];
  }

  // Whether a Load or Store ends within the size that its memory starts with.
  [[nodiscard]] bool is_below_minimum(const ir::Module& module, ir::Index access) const;

 private:
  class Walk;

  explicit Ranges(const ir::Body& body) : body_(&body), operands_(body.operands.size()) {}

  // The range of an i32 instruction, once those of its operands are known.
  [[nodiscard]] Range evaluate(ir::Value value) const;
  [[nodiscard]] Range evaluate_sum(ir::Value value) const;

  const ir::Body* body_;
  std::vector<Range> operands_;  // parallel to Body::operands
};

}  // namespace smelt::analysis
