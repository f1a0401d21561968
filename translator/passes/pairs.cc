// A C compiler does not widen a loop that the producer has vectorised already. So this runs two of
// its steps side by side: each instruction is done for both before the next is done for either. An
// operation on vectors becomes one on a v256, which treats each half as the original would.
//
// The loop is straight-line code, and its guard shows that nothing in it traps. So only the state
// at its end matters, and there are two ways in which one step could affect the next.
//
// One is through memory. The only accesses that change places are one of the second step, and a
// later instruction's of the first. If either is a store they must not overlap. With equal strides
// the distance between them never changes, so it is known here or tested once. With different
// strides, the guard tests that the two walks never meet.
//
// The other is through variables. Counters serve only for addresses and the exit, and are moved on
// afterwards. Any other variable must be an accumulator: its value goes through a chain of one
// associative and commutative operation on integers, back into the variable, and nowhere else. Each
// half then keeps a total of its own, and the two are combined at the end.
//
// If an iteration is left over, the original loop runs it.
#include "translator/passes/pairs.h"

#include <algorithm>
#include <array>

#include "translator/passes/loop_guard.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::size_t kMostOverlapTests = 12;

// An operation that accumulates, and the one that combines two of its totals.
struct Reduction {
  Op step, combine;
  bool is_idempotent;  // if not, zero changes nothing
};

constexpr Reduction kReductions[] = {
    {Op::I8x16Add, Op::I8x16Add, false},  {Op::I8x16Sub, Op::I8x16Add, false},
    {Op::I16x8Add, Op::I16x8Add, false},  {Op::I16x8Sub, Op::I16x8Add, false},
    {Op::I32x4Add, Op::I32x4Add, false},  {Op::I32x4Sub, Op::I32x4Add, false},
    {Op::I64x2Add, Op::I64x2Add, false},  {Op::I64x2Sub, Op::I64x2Add, false},
    {Op::I8x16MinS, Op::I8x16MinS, true}, {Op::I8x16MinU, Op::I8x16MinU, true},
    {Op::I8x16MaxS, Op::I8x16MaxS, true}, {Op::I8x16MaxU, Op::I8x16MaxU, true},
    {Op::I16x8MinS, Op::I16x8MinS, true}, {Op::I16x8MinU, Op::I16x8MinU, true},
    {Op::I16x8MaxS, Op::I16x8MaxS, true}, {Op::I16x8MaxU, Op::I16x8MaxU, true},
    {Op::I32x4MinS, Op::I32x4MinS, true}, {Op::I32x4MinU, Op::I32x4MinU, true},
    {Op::I32x4MaxS, Op::I32x4MaxS, true}, {Op::I32x4MaxU, Op::I32x4MaxU, true},
    {Op::V128And, Op::V128And, true},     {Op::V128Or, Op::V128Or, true},
    {Op::V128Xor, Op::V128Xor, false},
};

const Reduction* reduction_by(Op op) {
  const auto* found = std::ranges::find(kReductions, op, &Reduction::step);
  return found == std::end(kReductions) ? nullptr : found;
}

// The operands other than an address.
std::span<const Value> inputs(const Body& body, Index i) {
  return body.args(i).subspan(has(body[i].op, kAccesses) ? 1 : 0);
}

class Planner {
 public:
  Planner(const Body& body, const CountedLoop& analysis) : body_(body), analysis_(analysis) {}

  std::optional<Pairing> run(const std::optional<Rerolled>& rerolled) {
    const bool is_unrolled = rerolled && rerolled->copies % 2 == 0;
    if (is_unrolled) plan_.steps = rerolled->copies;
    find_places();
    if (!find_effects()) return std::nullopt;
    if (is_unrolled) {
      plan_.totals = rerolled->carried;
      std::erase_if(plan_.work,
                    [&](Index i) { return !std::ranges::binary_search(rerolled->first_copy, i); });
    }
    find_work();
    if (!only_accumulates() || !find_clashes() || !pays()) return std::nullopt;
    return std::move(plan_);
  }

 private:
  void find_places() {
    for (std::size_t w = 0; w < analysis_.walks.size(); ++w) {
      const Walk& walk = analysis_.walks[w];
      for (const auto& [position, offset] : walk.members)
        plan_.places[position] = {w, static_cast<std::int64_t>(offset), walk.stride / plan_.steps};
    }
  }

  // Notes the stores and the assignments, and fails if the loop does anything else.
  bool find_effects() {
    std::set<Index> assigned;
    for (Index i = analysis_.loop.begin + 1; i < analysis_.latch; ++i) {
      const Inst& inst = body_[i];
      if (inst.op == Op::Set) {
        if (!assigned.insert(inst.variable).second) return false;
        if (!analysis_.steps.contains(inst.variable)) plan_.totals[inst.variable] = body_.arg(i, 0);
      } else if (inst.op == Op::Get) {
        if (assigned.contains(inst.variable)) return false;
      } else if (inst.has_effect() || inst.op == Op::Load) {
        if (!plan_.places.contains(i)) return false;
        if (inst.op == Op::Store) plan_.work.insert(i);
      }
    }
    return true;
  }

  void find_work() {
    const auto need = [&](Value value, Index user) {
      if (analysis_.is_invariant(value)) return;
      plan_.work.insert(value);
      users_[value].push_back(user);
    };
    for (const auto& [variable, total] : plan_.totals) need(total, kNone);
    for (Index i = analysis_.latch; i > analysis_.loop.begin; --i) {
      if (!plan_.work.contains(i)) continue;
      for (const Value operand : inputs(body_, i)) need(operand, i);
      if (can_be_wide(i)) plan_.wide.insert(i);
    }
  }

  [[nodiscard]] bool can_be_wide(Index i) const {
    const Inst& inst = body_[i];
    if (inst.op == Op::Get) return true;
    if (has(inst.op, kAccesses)) return inst.size == 16 && plan_.places.at(i).stride == 16;
    const OpInfo& op = info(inst.op);
    // A relaxed operation has to give the same answer everywhere, so it keeps its one definition.
    if (has(inst.op, kNamesLane) || op.text.find("relaxed") != std::string_view::npos) return false;
    if (op.signature == "vi:v") return analysis_.is_invariant(body_.arg(i, 1));
    return op.signature == "v:v" || op.signature == "vv:v" || op.signature == "vvv:v";
  }

  // Whether a read of a variable leads to that variable's total, and to nothing else.
  [[nodiscard]] bool accumulates(Value get) const {
    const auto total = plan_.totals.find(body_[get].variable);
    if (total == plan_.totals.end()) return false;
    const Reduction* last = reduction_by(body_[total->second].op);
    for (Value link = get; last != nullptr && users_.at(link).size() == 1;) {
      const Index user = users_.at(link)[0];
      if (user == kNone) return link == total->second;
      const Reduction* next = reduction_by(body_[user].op);
      if (next == nullptr || next->combine != last->combine) return false;
      if (next->step != next->combine && body_.arg(user, 0) != link) return false;
      link = user;
    }
    return false;
  }

  [[nodiscard]] bool only_accumulates() const {
    std::set<Index> read;
    for (const Index i : plan_.work) {
      if (body_[i].op != Op::Get) continue;
      if (!accumulates(i) || !read.insert(body_[i].variable).second) return false;
    }
    return read.size() == plan_.totals.size();
  }

  bool find_clashes() {
    std::vector<Index> before;
    for (const Index later : plan_.work) {
      if (!has(body_[later].op, kAccesses)) continue;
      for (const Index earlier : before) {
        const bool stores = body_[earlier].op == Op::Store || body_[later].op == Op::Store;
        if (stores && !keep_apart(earlier, later)) return false;
      }
      before.push_back(later);
    }
    return plan_.clashes.size() + plan_.apart.size() <= kMostOverlapTests;
  }

  // The second step makes `earlier` before the first makes `later`. Two imported memories may be
  // one, so this does not tell memories apart.
  bool keep_apart(Index earlier, Index later) {
    const Pairing::Place& from = plan_.places.at(earlier);
    const Pairing::Place& to = plan_.places.at(later);
    if (from.stride != to.stride) {
      plan_.apart.insert(std::minmax(from.walk, to.walk));
      return true;
    }
    const std::int64_t same = from.offset + from.stride - to.offset;
    const Pairing::Clash clash = {same - body_[later].size + 1, same + body_[earlier].size - 1};
    if (from.walk == to.walk) return clash.least > 0 || clash.most < 0;
    Pairing::Clash& all = plan_.clashes.try_emplace({from.walk, to.walk}, clash).first->second;
    all = {std::min(all.least, clash.least), std::max(all.most, clash.most)};
    return true;
  }

  // A wide instruction saves one. Joining or splitting costs one, unless an access does it.
  [[nodiscard]] bool pays() const {
    std::size_t moves = 0;
    for (const auto& [value, users] : users_) {
      const bool is_wide = plan_.wide.contains(value);
      const auto differs = [&](Index user) {
        return user != kNone && plan_.wide.contains(user) != is_wide && body_[user].op != Op::Store;
      };
      if (body_[value].op != Op::Load && std::ranges::any_of(users, differs)) ++moves;
    }
    const std::size_t saved = plan_.wide.size() - plan_.totals.size();
    const std::size_t twice = plan_.work.size() - plan_.wide.size();
    return saved > moves + twice / 2;
  }

  const Body& body_;
  const CountedLoop& analysis_;
  Pairing plan_;
  std::map<Value, std::vector<Index>> users_;  // kNone stands for an assignment
};

class Writer {
 public:
  Writer(const Body& body, Rewriter& rewriter, const CountedLoop& analysis, const Pairing& plan,
         Index original)
      : body_(body),
        rewriter_(rewriter),
        out_(rewriter.out),
        analysis_(analysis),
        plan_(plan),
        original_(original),
        guard_(body, rewriter, analysis, original, plan.steps == 1 ? 2 : 1) {}

  void write(Index done) {
    for (const auto& [walks, clash] : plan_.clashes)
      guard_.forbid_distance(walks.first, walks.second, clash.least, clash.most);
    for (const auto& [one, other] : plan_.apart) guard_.require_apart(one, other);
    lift_invariants();
    split_totals();
    const Value rounds = out_.op(Op::I64Add, {guard_.last_round, out_.i64(1)});
    write_loop(plan_.steps == 1 ? rounds
                                : out_.op(Op::I64Mul, {rounds, out_.i64(plan_.steps / 2)}));
    combine_totals();
    guard_.move_counters();
    if (plan_.steps == 1) out_.br_if(guard_.leaves_iterations(), original_);
    out_.br(done);
  }

 private:
  // A value for both steps, in whichever forms have been needed so far.
  struct Pair {
    Value whole = kNone;
    std::array<Value, 2> halves = {kNone, kNone};
  };

  Value whole(Value old) {
    Pair& pair = pairs_.at(old);
    if (pair.whole == kNone) pair.whole = out_.op(Op::V256Join, {pair.halves[0], pair.halves[1]});
    return pair.whole;
  }

  Value half(Value old, int step) {
    Pair& pair = pairs_.at(old);
    if (pair.halves[step] == kNone)
      pair.halves[step] = out_.op(step == 0 ? Op::V256Low : Op::V256High, {pair.whole});
    return pair.halves[step];
  }

  void lift_invariants() {
    for (const Index i : plan_.work) {
      for (const Value operand : inputs(body_, i)) {
        if (plan_.work.contains(operand)) continue;
        const Value value = guard_.first(operand);
        pairs_[operand].halves = {value, value};
        if (plan_.wide.contains(i) && body_[operand].type == Type::V128) whole(operand);
      }
    }
  }

  void split_totals() {
    for (const auto& [variable, total] : plan_.totals) {
      const Value start = out_.get(variable);
      const Value other = reduction_by(body_[total].op)->is_idempotent ? start : out_.v128({});
      accumulators_[variable] = out_.new_variable(Type::V256);
      out_.set(accumulators_[variable], out_.op(Op::V256Join, {start, other}));
    }
  }

  void combine_totals() {
    for (const auto& [variable, total] : plan_.totals) {
      const Value both = out_.get(accumulators_[variable]);
      out_.set(variable, out_.op(reduction_by(body_[total].op)->combine,
                                 {out_.op(Op::V256Low, {both}), out_.op(Op::V256High, {both})}));
    }
  }

  void write_loop(Value count) {
    const Index counter = out_.new_variable(Type::I64);
    const Index header = out_.new_label();
    out_.set(counter, out_.i64(0));
    out_.add({.op = Op::Loop, .label = header, .is_bounded = 1});
    const Value k = out_.get(counter);
    for (const Index i : plan_.work) {
      rewriter_.stand_in_for(i);
      if (body_[i].op == Op::Get) {
        pairs_[i].whole = out_.get(accumulators_[body_[i].variable]);
      } else if (plan_.wide.contains(i)) {
        pairs_[i].whole = copy(i, k, 0);
      } else {
        pairs_[i].halves = {copy(i, k, 0), copy(i, k, 1)};
      }
    }
    rewriter_.stand_in_for(analysis_.latch);
    for (const auto& [variable, total] : plan_.totals)
      out_.set(accumulators_[variable], whole(total));
    const Value next = out_.op(Op::I64Add, {k, out_.i64(1)});
    out_.set(counter, next);
    out_.br_if(out_.op(Op::I64Ne, {next, count}), header);
    out_.add({.op = Op::EndLoop, .label = header});
  }

  // Copies an instruction for one step of pair k. A wide one is for the step after it as well.
  Value copy(Index i, Value k, int step) {
    const bool is_wide = plan_.wide.contains(i);
    Inst inst = body_[i];
    std::vector<Value> operands;
    if (has(inst.op, kAccesses)) {
      const auto [walk, offset, stride] = plan_.places.at(i);
      operands.push_back(guard_.address(walk, k, 2 * stride, offset + step * stride));
      inst.offset = 0;
      inst.mark(Access::Safe, Reason::LoopGuard);
      if (is_wide) inst.size = 32;
    }
    for (const Value operand : inputs(body_, i)) {
      const bool is_vector = body_[operand].type == Type::V128;
      operands.push_back(is_wide && is_vector ? whole(operand) : half(operand, step));
    }
    if (is_wide && inst.type == Type::V128) inst.type = Type::V256;
    return out_.add(inst, operands);
  }

  const Body& body_;
  Rewriter& rewriter_;
  Body& out_;
  const CountedLoop& analysis_;
  const Pairing& plan_;
  Index original_;
  LoopGuard guard_;
  std::map<Value, Pair> pairs_;
  std::map<Index, Index> accumulators_;  // the v256 variable that stands for each
};

}  // namespace

std::optional<Pairing> plan_pairs(const Body& body, const CountedLoop& analysis,
                                  const std::optional<Rerolled>& rerolled) {
  const auto code =
      std::span(body.code).subspan(analysis.loop.begin, analysis.loop.end - analysis.loop.begin);
  if (analysis.exit.branch != analysis.latch || analysis.latch + 1 != analysis.loop.end ||
      std::ranges::none_of(code, [](const Inst& inst) { return inst.type == Type::V128; })) {
    return std::nullopt;
  }
  return Planner(body, analysis).run(rerolled);
}

void write_pairs(const Body& body, Rewriter& rewriter, const CountedLoop& analysis,
                 const Pairing& pairing, Index original, Index done) {
  Writer(body, rewriter, analysis, pairing, original).write(done);
}

}  // namespace smelt::passes
