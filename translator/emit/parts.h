// A giant function as several C functions, its parts, each of which is cheap to optimise.
//
// The function itself becomes a loop that calls one part after another. They share a struct, the
// frame, which holds the variables and the results. It also holds each value that is needed after
// control has left its part. A branch to another part returns the number of its entry there, and
// zero ends the call. The code in the parts is the function's own, in the same order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "translator/analysis/loop_forest.h"
#include "translator/emit/unit.h"

namespace smelt::emit {

// Unless `is_split`, there is one part and no frame.
class Parts {
 public:
  Parts(const ir::Body& body, const analysis::LoopForest& loops, bool is_split, Index part_size);

  [[nodiscard]] bool is_split() const { return !starts_.empty(); }
  [[nodiscard]] Index part_of(Index position) const { return is_split() ? part_of_[position] : 0; }
  [[nodiscard]] Index part_of_label(Index label) const;

  // Whether control can come into a part, from another, after `first` and up to `last`.
  [[nodiscard]] bool is_entered_between(Index first, Index last) const {
    return is_split() && entries_up_to_[last] != entries_up_to_[first];
  }

  // What a part returns in order to go on at a label, or at the start of a part.
  [[nodiscard]] std::uint32_t entry_at_label(Index label) const { return label_entries_[label]; }
  [[nodiscard]] static std::uint32_t entry_at_start(Index part);

  // The statement that takes a part to its entry.
  [[nodiscard]] std::string go_to_entry(Index part) const;

  // The definitions of the frame, the parts and the function. `members` are the frame's, and
  // `texts` the statements of each part.
  [[nodiscard]] static std::string definitions(Unit& unit, Index function,
                                               const std::string& members,
                                               const std::vector<std::string>& texts);

 private:
  std::vector<Index> starts_;  // of each part
  std::vector<Index> part_of_;
  std::vector<Index> label_positions_;
  std::vector<std::uint32_t> label_entries_;  // zero for a label that only its own part goes to
  std::vector<std::vector<Index>> entered_labels_;  // by part
  std::vector<Index> entries_up_to_;
};

}  // namespace smelt::emit
