#include "translator/emit/whole.h"

#include <cstdint>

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

// A set among the last 64 loads that may fault, as seen from some position. Bit 0 is the latest.
using Loads = std::uint64_t;
constexpr Loads kAll = UINT64_MAX;

class Finder {
 public:
  Finder(const Module& module, const Body& body)
      : module_(module), body_(body), facts_(body.size()) {}

  std::vector<bool> find() {
    find_dependencies();
    std::vector<bool> whole(body_.size());
    for (Index i = body_.size(); i-- > 0;) {
      const Inst& inst = body_[i];
      whole[i] = (facts_[i].makes_whole & 1) != 0;
      if (may_fault(module_, inst) || (has(inst.op, kAccesses) && inst.access == Access::Pinned))
        demand_operands(i);
      if (!is_sum(inst.op)) continue;
      for (const Index k : {0U, 1U})
        demand(body_.arg(i, k), i, facts_[i].makes_whole & ~sources(body_.arg(i, 1 - k), i));
    }
    return whole;
  }

 private:
  struct Facts {
    Index run = 0;         // a run is code that the compiler sees no way out of
    Index load_count = 0;  // up to here, this one included
    Loads depends_on = 0;
    Loads makes_whole = 0;  // those that are whole if a chain leads from them to here
  };

  [[nodiscard]] Index distance(Index from, Index to) const {
    return facts_[to].load_count - facts_[from].load_count;
  }

  [[nodiscard]] Loads sources(Value value, Index seen_from) const {
    const Index shift = distance(value, seen_from);
    return shift < 64 ? facts_[value].depends_on << shift : 0;
  }

  // What is read from a variable, a global or memory may be anything that was written before. Only
  // a volatile load is new to the compiler.
  void find_dependencies() {
    Index run = 0;
    Index load_count = 0;
    Loads written = 0;
    for (Index i = 0; i < body_.size(); ++i) {
      const Inst& inst = body_[i];
      const bool is_source = inst.op == Op::Load && may_fault(module_, inst);
      Facts& facts = facts_[i] = {run, is_source ? ++load_count : load_count};
      if (is_source) {
        facts.depends_on = 1;
        written <<= 1;
        continue;
      }
      if (inst.op == Op::Load && inst.access == Access::Pinned) continue;
      for (const Value operand : body_.args(i)) facts.depends_on |= sources(operand, i);
      if (has(inst.op, kWrites)) written |= facts.depends_on;
      if (inst.op == Op::Get || has_any(inst.op, kReads | kWrites)) facts.depends_on |= written;
      if (has(inst.op, kControl) || (inst.may_trap() && !may_fault(module_, inst))) ++run;
    }
  }

  void demand(Value value, Index user, Loads loads) {
    const Index shift = distance(value, user);
    if (facts_[value].run == facts_[user].run && is_integer(body_[value].type) && shift < 64)
      facts_[value].makes_whole |= loads >> shift;
  }

  void demand_operands(Index access) {
    demand(body_.arg(access, 0), access, kAll);
    if (body_[access].op != Op::Store) return;
    const Inst& stored = body_[body_.arg(access, 1)];
    if (body_[access].size >= (stored.op == Op::Load ? stored.size : size_of(stored.type)))
      demand(body_.arg(access, 1), access, kAll);
  }

  const Module& module_;
  const Body& body_;
  std::vector<Facts> facts_;
};

}  // namespace

std::vector<bool> find_whole_loads(const Module& module, const Body& body, Tier tier) {
  if (tier == Tier::Optimized) return Finder(module, body).find();
  std::vector<bool> whole(body.size());
  for (Index i = 0; i < body.size(); ++i) whole[i] = body[i].type != Type::V128;
  return whole;
}

}  // namespace smelt::emit
