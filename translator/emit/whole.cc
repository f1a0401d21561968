#include "translator/emit/whole.h"

#include <algorithm>

namespace smelt::emit {
namespace {

using namespace ir;

bool is_sum(Op op) {
  return op == Op::I32Add || op == Op::I32Sub || op == Op::I32Xor || op == Op::I64Add ||
         op == Op::I64Sub || op == Op::I64Xor;
}

bool is_integer(Type type) { return type == Type::I32 || type == Type::I64; }

bool may_fault(const Module& module, const Inst& inst) {
  return has(inst.op, kAccesses) && inst.access == Access::Checked &&
         module.memories[inst.memory].guarded;
}

// The way from a value up to a whole one. These are positions; zero is before any load.
struct Chain {
  Index latest = 0;      // of its other operands
  Index before = kNone;  // the latest that could depend on the value; kNone if there is no chain
};

class Finder {
 public:
  Finder(const Module& module, const Body& body)
      : module_(module),
        body_(body),
        uses_(body.use_counts()),
        run_start_(body.size()),
        chains_(body.size()) {
    for (Index i = 0, start = 0; i < body.size(); ++i) {
      const Inst& inst = body[i];
      run_start_[i] = start;
      if (has(inst.op, kControl) || (inst.may_trap() && !may_fault(module, inst))) start = i + 1;
    }
  }

  // Each use of a value comes after it, so its best chain is known when it is reached.
  std::vector<bool> find() {
    std::vector<bool> whole(body_.size());
    for (Index i = body_.size(); i-- > 0;) {
      const Inst& inst = body_[i];
      whole[i] = chains_[i].before < i;
      if (may_fault(module_, inst) || (has(inst.op, kAccesses) && inst.access == Access::Pinned))
        demand_operands(i);
      if (is_sum(inst.op) && chains_[i].before != kNone) extend(i);
    }
    return whole;
  }

 private:
  void offer(Value value, Index user, Chain chain) {
    if (value >= run_start_[user] && is_integer(body_[value].type) &&
        chain.before < chains_[value].before) {
      chains_[value] = chain;
    }
  }

  void demand_operands(Index access) {
    offer(body_.arg(access, 0), access, {0, 0});
    if (body_[access].op != Op::Store) return;
    const Inst& stored = body_[body_.arg(access, 1)];
    if (body_[access].size >= (stored.op == Op::Load ? stored.size : size_of(stored.type)))
      offer(body_.arg(access, 1), access, {0, 0});
  }

  void extend(Index sum) {
    for (const Index k : {0U, 1U}) {
      const Value term = body_.arg(sum, k);
      const Value other = body_.arg(sum, 1 - k);
      Chain chain = chains_[sum];
      if (body_[other].op != Op::Const) chain.latest = std::max(chain.latest, other);
      if (uses_[term] > 1) chain.before = chain.latest;
      offer(term, sum, chain);
    }
  }

  const Module& module_;
  const Body& body_;
  std::vector<Index> uses_;
  std::vector<Index> run_start_;  // a run is code that the compiler sees no way out of
  std::vector<Chain> chains_;
};

}  // namespace

std::vector<bool> find_whole_loads(const Module& module, const Function& function) {
  const Body& body = function.body;
  if (!function.is_unoptimized()) return Finder(module, body).find();
  std::vector<bool> whole(body.size());
  for (Index i = 0; i < body.size(); ++i) whole[i] = body[i].type != Type::V128;
  return whole;
}

}  // namespace smelt::emit
