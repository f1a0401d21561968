// Delays wide products, and their stores, until their results are wanted.
//
// Code built without wide arithmetic makes all its products first, parks them in its frame and adds
// them up afterwards. Taken from registers in that order, dozens would be live at once. A product
// has no effect, and a Safe store has none that can be seen until something may access the same
// bytes, trap, call or branch. So both can wait until then.
#include <algorithm>
#include <ranges>

#include "translator/analysis/addresses.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::size_t kMostWaiting = 64;

class Sinker {
 public:
  Sinker(const Module& module, const Body& body)
      : module_(module), body_(body), rewriter_(body), product_of_(body.size(), kNone) {}

  Body run(Counts& counts) {
    for (Index i = 0; i < body_.size(); ++i) {
      const Inst& inst = body_[i];
      if (inst.may_trap() || (inst.has_effect() && inst.op != Op::Store && inst.op != Op::Set)) {
        release_while([](Value) { return true; });
      } else if (has(inst.op, kAccesses)) {
        release_overlapping(i);
      }
      const Value product = waits_with(i);
      for (const Value operand : body_.args(i)) {
        if (product_of_[operand] != product) release(product_of_[operand]);
      }
      if (product == kNone) {
        rewriter_.copy(i);
        continue;
      }
      if (product == i && waiting_.size() == kMostWaiting) release(waiting_.begin()->first);
      product_of_[i] = product;
      waiting_[product].push_back(i);
      if (inst.op == Op::Store) counts.add("stores delayed");
    }
    return rewriter_.finish();
  }

 private:
  // The waiting product that an instruction belongs to: itself, one of its words, or a store of
  // one.
  [[nodiscard]] Value waits_with(Index i) const {
    constexpr std::size_t kLargestGroup = 5;
    const Inst& inst = body_[i];
    if (inst.op == Op::I128MulU) return i;
    const bool is_word = inst.op == Op::I128Low || inst.op == Op::I128High;
    if (!is_word && (inst.op != Op::Store || inst.access != Access::Safe)) return kNone;
    const Value product = product_of_[body_.args(i).back()];
    const auto group = waiting_.find(product);
    return group != waiting_.end() && group->second.size() < kLargestGroup ? product : kNone;
  }

  void release(Value product) {
    auto group = waiting_.extract(product);
    if (group.empty()) return;
    for (const Index position : group.mapped()) rewriter_.copy(position);
  }

  template <typename Predicate>
  void release_while(const Predicate& wanted) {
    for (auto group = waiting_.begin(); group != waiting_.end();) {
      const Value product = (group++)->first;
      if (wanted(product)) release(product);
    }
  }

  // Waiting stores of different products never overlap, so they can be released in any order.
  void release_overlapping(Index access) {
    const Reach reach(body_, access);
    release_while([&](Value product) {
      return std::ranges::any_of(waiting_[product], [&](Index position) {
        return body_[position].op == Op::Store &&
               reach.may_overlap(Reach(body_, position), module_);
      });
    });
  }

  const Module& module_;
  const Body& body_;
  Rewriter rewriter_;
  std::vector<Value> product_of_;
  std::map<Value, std::vector<Index>> waiting_;
};

}  // namespace

void sink_products(Module& module, Counts& counts) {
  for_each_body(module, [&](Index, Body& body) {
    const auto stores_product = [&](Index i) {
      return body[i].op == Op::Store && body[i].access == Access::Safe &&
             body[body.arg(i, 1)].op == Op::I128High;
    };
    if (std::ranges::any_of(std::views::iota(Index{0}, body.size()), stores_product)) {
      body = Sinker(module, body).run(counts);
    }
  });
}

}  // namespace smelt::passes
