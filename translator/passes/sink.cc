// Orders code with wide products so that few of its values are live at once.
//
// Code built without wide arithmetic makes all its products first, parks them in its frame and adds
// them up afterwards. A C compiler keeps to that order, and spills dozens of values. Here each
// value waits until it is wanted, and the store of a product goes wherever the product goes.
//
// Arithmetic has no effect, so it can be anywhere in its block after its operands. A Safe access
// cannot trap, so it can wait until something may access the same bytes, trap, call or branch.
#include <algorithm>
#include <ranges>

#include "translator/analysis/aliases.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::size_t kMostWaitingAccesses = 256;

bool is_arithmetic(const Inst& inst) {
  return info(inst.op).flags == kPure && inst.op != Op::Get && inst.op != Op::Result;
}

bool is_safe_access(const Inst& inst) {
  return has(inst.op, kAccesses) && inst.access == Access::Safe;
}

class Sinker {
 public:
  Sinker(const Module& module, const Body& body, Counts& counts)
      : aliases_(module, body),
        body_(body),
        counts_(counts),
        rewriter_(body),
        is_placed_(body.size()),
        depth_(body.size()),
        last_input_(body.size()) {}

  Body run() {
    for (Index begin = 0, end = 0; begin < body_.size(); begin = end + 1) {
      bool multiplies = false;
      for (end = begin; !has(body_[end].op, kControl); ++end)
        multiplies |= body_[end].op == Op::I128MulU || body_[end].op == Op::I128MulS;
      if (multiplies) reorder(begin, end);
      for (Index i = begin; i <= end; ++i) {
        if (!is_placed_[i]) copy(i);
      }
    }
    return rewriter_.finish();
  }

 private:
  void reorder(Index begin, Index end) {
    measure(begin, end);
    for (Index i = begin; i < end; ++i) {
      const Inst& inst = body_[i];
      if (is_arithmetic(inst)) {
        waiting_.push_back(i);
      } else if (is_safe_access(inst)) {
        access(i);
      } else {
        if (inst.op != Op::Set && (inst.has_effect() || has(inst.op, kAccesses))) release_before(i);
        place(i);
      }
    }
    release_before(end);
  }

  void measure(Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      last_input_[i] = is_arithmetic(body_[i]) ? 0 : i;
      for (const Value operand : body_.args(i)) {
        if (operand < begin) continue;
        depth_[i] = std::max(depth_[i], depth_[operand] + 1);
        last_input_[i] = std::max(last_input_[i], last_input_[operand]);
      }
      if (body_[i].op == Op::I128Add) sums_.emplace(last_input_[i], i);
    }
  }

  // Two waiting accesses never conflict, so they can be placed in any order.
  void access(Index i) {
    const bool is_store = body_[i].op == Op::Store;
    const Reach reach(body_, i);
    std::erase_if(accesses_, [&](const auto& other) { return is_placed_[other.first]; });
    if (accesses_.size() == kMostWaitingAccesses) place(accesses_.front().first);
    for (const auto& [other, other_reach] : accesses_) {
      if ((is_store || body_[other].op == Op::Store) && aliases_.may_overlap(reach, other_reach))
        place(other);
    }
    if (is_store) {
      const Value word = body_.arg(i, 1);
      const bool is_word = body_[word].op == Op::I128Low || body_[word].op == Op::I128High;
      if (!is_word || is_placed_[body_.arg(word, 0)]) {
        place(i);
        return;
      }
      stores_of_[body_.arg(word, 0)].push_back(i);
      counts_.add("stores delayed");
    }
    accesses_.emplace_back(i, reach);
    waiting_.push_back(i);
  }

  // A later sum that needs nothing from `position` on comes too: it is smaller than its terms. The
  // last value is taken first, and brings the others in the order that it wants them.
  void release_before(Index position) {
    for (; !sums_.empty() && sums_.begin()->first < position; sums_.erase(sums_.begin()))
      waiting_.push_back(sums_.begin()->second);
    std::ranges::sort(waiting_);
    for (const Index i : std::views::reverse(waiting_)) place(i);
    waiting_.clear();
  }

  // Operands come first, and of those the one with the longest chain behind it.
  void place(Index wanted) {
    std::vector<Index> work = {wanted};
    while (!work.empty()) {
      const Index i = work.back();
      Value next = kNone;
      for (const Value operand : body_.args(i)) {
        if (!is_placed_[operand] && (next == kNone || depth_[operand] > depth_[next]))
          next = operand;
      }
      if (next != kNone) {
        work.push_back(next);
        continue;
      }
      work.pop_back();
      if (is_placed_[i]) continue;
      copy(i);
      if (const auto stores = stores_of_.extract(i))
        work.insert(work.end(), stores.mapped().rbegin(), stores.mapped().rend());
    }
  }

  void copy(Index i) {
    rewriter_.copy(i);
    is_placed_[i] = true;
  }

  Aliases aliases_;
  const Body& body_;
  Counts& counts_;
  Rewriter rewriter_;
  std::vector<bool> is_placed_;
  std::vector<Index> depth_;
  std::vector<Index> last_input_;     // the last thing that a value needs, other than arithmetic
  std::multimap<Index, Value> sums_;  // the block's wide additions, by their last input
  std::vector<Index> waiting_;
  std::vector<std::pair<Index, Reach>> accesses_;  // that are waiting
  std::map<Value, std::vector<Index>> stores_of_;  // each waiting wide value
};

}  // namespace

void sink_products(Module& module, Counts& counts) {
  for_optimized_bodies(module, [&](Index, Body& body) {
    if (body.contains(Op::I128High)) body = Sinker(module, body, counts).run();
  });
}

}  // namespace smelt::passes
