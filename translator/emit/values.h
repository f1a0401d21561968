// Where a function's values live in C.
//
// A value that is used once, with no statement in between, is written into the expression that uses
// it. It waits here as "pending" until then; any statement first gives the other pending values a
// temporary. So nothing is evaluated across an effect. All that C may reorder is loads that guard
// pages protect, of which any that is out of bounds gives the same trap. A value that a variable
// holds for as long as it is needed goes by that variable's name. Temporaries are reused, which
// keeps unoptimised frames small.
#pragma once

#include <map>
#include <queue>
#include <string>
#include <string_view>
#include <vector>

#include "translator/analysis/dataflow.h"
#include "translator/analysis/loop_forest.h"
#include "translator/emit/parts.h"
#include "translator/emit/statements.h"
#include "translator/emit/symbols.h"
#include "translator/ir/module.h"

namespace smelt::emit {

class Values {
 public:
  Values(const ir::Module& module, const ir::Body& body, const analysis::LoopForest& loops,
         const Parts& parts, const Locals& locals, Statements& out);

  // An operand's text, to be evaluated exactly once in the current statement.
  std::string take(ir::Value value);
  // The same without the outer parentheses, where any expression may stand.
  std::string take_bare(ir::Value value);
  // The same for an argument or a result. If the C compiler inlines the call, it could fold a load
  // into an instruction of the other function. Where the source's lines are known, this stops that.
  std::string take_across_call(ir::Value value);
  // The same where only its truth matters, so that a comparison needs no cast.
  std::string take_truth(ir::Value value) { return take_text(value); }

  // Gives every pending value a name, which may then be used any number of times.
  void flush();

  // Comes before each instruction. A load does not wait past the next site, whose line it would
  // get.
  void go_to(ir::Index position);

  // Writes a statement for the instruction at `position`.
  void statement(ir::Index position, std::string_view text);

  // Records the expression that computes a value.
  void define(ir::Value value, std::string_view type, std::string text);
  void define_constant(ir::Value value, std::string text) { texts_[value] = std::move(text); }
  void define_get(ir::Value value, std::string_view type);

  // Whether the Set at `position` was already made, by computing its value into the variable.
  [[nodiscard]] bool was_merged(ir::Index position) const { return position == merged_set_; }

  [[nodiscard]] std::string variable(ir::Index index) const {
    return parts_.is_split() ? "f->" + locals_[index] : locals_[index];
  }

  // Declarations of the temporaries since the last call. The code that follows gets new ones.
  std::string take_temporaries();
  // The same for those in the frame of a function that has parts.
  [[nodiscard]] std::string shared_temporaries() const;

 private:
  struct Pending {
    ir::Value value;
    std::string type;
  };
  struct Pool {
    std::vector<std::string> all, unused;
  };
  using Pools = std::map<std::string, Pool>;  // by type
  struct Lease {
    ir::Index until;
    Pool* pool;
    std::string name;
    bool operator<(const Lease& other) const {
      return until != other.until ? until > other.until : name > other.name;
    }
  };

  static std::string declare(const Pools& pools);
  std::string take_text(ir::Value value);
  void assign(ir::Value value, const std::string& target, std::string_view text);
  std::string lease(ir::Value value, const std::string& type);
  void end_leases(ir::Index position);

  const ir::Module& module_;
  const ir::Body& body_;
  const Parts& parts_;
  const Locals& locals_;
  Statements& out_;
  bool has_pending_site_ = false;
  ir::Index last_site_ = ir::kNone;
  ir::Index previous_site_ = ir::kNone;  // the last before the current instruction
  std::vector<ir::Index>
      load_behind_;  // of a value: the last site before it, if it is computed from that load
  analysis::Assignments assignments_;
  std::vector<ir::Index> uses_;
  std::vector<ir::Index> needed_until_;
  std::vector<std::string> texts_;
  std::vector<std::uint8_t> depth_;  // of a pending value's expression; zero once it has a name
  std::uint8_t operand_depth_ = 0;
  std::vector<Pending> pending_;
  std::priority_queue<Lease> leases_;
  Pools pools_, shared_pools_;
  ir::Index temporary_count_ = 0;
  ir::Index merged_set_ = ir::kNone;
};

}  // namespace smelt::emit
