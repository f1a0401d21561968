// A walk goes through the code in order with a few facts in hand, each the range of a variable or
// of a value. A branch narrows what its condition compares, in one way for each of its edges. A
// label keeps the facts that every edge into it brings, each widened to hold them all.
//
// At a loop's header the first walk forgets the variables that the loop assigns. So all that it
// finds is true, what arrives by the back edges included. A second walk can then join those with
// what enters the loop. No fact is ever a guess, and there is no fixed point to wait for.
//
// The result depends on the integer code and the branches alone. The verifier relies on that when
// it repeats the walk after fences, polls and stack checks have been added.
#include "translator/analysis/ranges.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "translator/analysis/addresses.h"
#include "translator/analysis/conditions.h"
#include "translator/analysis/dataflow.h"
#include "translator/analysis/loop_forest.h"

namespace smelt::analysis {

using namespace ir;

namespace {

Range join(Range a, Range b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

Range up_to(std::uint64_t most) {
  return {0, static_cast<std::uint32_t>(std::min<std::uint64_t>(most, UINT32_MAX))};
}

// What is left of `x` if `x RELATION y`. On an edge that is never taken, any answer is true.
Range narrowed(Range x, const Comparison& comparison, Range y) {
  const Flags relation = comparison.relation;
  std::int64_t least = x.least;
  std::int64_t most = x.most;
  if (comparison.is_signed) {
    // Signed and unsigned order agree on what is not negative.
    if (y.most > INT32_MAX || ((relation & kIfLess) != 0 && x.most > INT32_MAX)) return x;
    most = std::min<std::int64_t>(most, INT32_MAX);
  }
  const std::int64_t gap = (relation & kIfEqual) == 0 ? 1 : 0;
  if ((relation & kIfGreater) == 0) most = std::min(most, y.most - gap);
  if ((relation & kIfLess) == 0) least = std::max(least, y.least + gap);
  if (relation == kIfUnequal && y.least == y.most) {
    if (least == y.least) ++least;
    if (most == y.least) --most;
  }
  if (least > most) return x;
  return {static_cast<std::uint32_t>(least), static_cast<std::uint32_t>(most)};
}

// A fact is about a value, or about a variable whose number has this bit added.
constexpr Index kVariable = 1U << 31;

// What is known at one point. There is room for only a few facts, which keeps a walk linear.
class Facts {
 public:
  struct Fact {
    Index subject;
    Range range;
  };

  bool reached = false;

  [[nodiscard]] std::span<const Fact> all() const { return {facts_.data(), count_}; }

  [[nodiscard]] Range find(Index subject, Range otherwise = {}) const {
    for (const Fact& fact : all()) {
      if (fact.subject == subject) return fact.range;
    }
    return otherwise;
  }

  // Only a fact with an upper bound is worth its room. The oldest makes way for it.
  void put(Index subject, Range range) {
    keep_if([&](const Fact& fact) { return fact.subject != subject; });
    if (range.most == UINT32_MAX) return;
    if (count_ == facts_.size()) {
      std::copy(facts_.begin() + 1, facts_.end(), facts_.begin());
      --count_;
    }
    facts_[count_++] = {subject, range};
  }

  void merge(const Facts& edge) {
    if (!edge.reached) return;
    if (!reached) {
      *this = edge;
      return;
    }
    keep_if([&](Fact& fact) {
      fact.range = join(fact.range, edge.find(fact.subject));
      return fact.range.most != UINT32_MAX;
    });
  }

  template <typename Predicate>
  void keep_if(const Predicate& keeps) {
    std::uint8_t kept = 0;
    for (std::uint8_t k = 0; k < count_; ++k) {
      if (keeps(facts_[k])) facts_[kept++] = facts_[k];
    }
    count_ = kept;
  }

 private:
  std::uint8_t count_ = 0;
  std::array<Fact, 8> facts_ = {};
};

}  // namespace

// ---- Expressions ----

// A sum keeps its range if all of that range wraps the same number of times.
Range Ranges::evaluate_sum(Value value) const {
  const std::optional<Sum> sum = as_sum(*body_, value);
  if (!sum) return {};
  std::int64_t least = static_cast<std::uint32_t>(sum->constant);
  std::int64_t most = least;
  for (const Sum::Term& term : sum->terms()) {
    const Range range = operand(value, body_->arg(value, 0) == term.value ? 0 : 1);
    const auto factor = static_cast<std::int64_t>(term.factor);
    least += factor * (factor < 0 ? range.most : range.least);
    most += factor * (factor < 0 ? range.least : range.most);
  }
  if (least >> 32 != most >> 32) return {};
  return {static_cast<std::uint32_t>(least), static_cast<std::uint32_t>(most)};
}

Range Ranges::evaluate(Value value) const {
  const Inst& inst = (*body_)[value];
  const auto most = [&](Index k) { return std::uint64_t{operand(value, k).most}; };
  switch (inst.op) {
    case Op::Const:
      return {static_cast<std::uint32_t>(inst.bits), static_cast<std::uint32_t>(inst.bits)};
    case Op::Load: return up_to((std::uint64_t{1} << (8 * inst.size)) - 1);
    case Op::I32Add:
    case Op::I32Sub:
    case Op::I32Shl: return evaluate_sum(value);
    case Op::I32Mul: return up_to(most(0) * most(1));
    case Op::I32And: return up_to(std::min(most(0), most(1)));
    case Op::I32Or:
    case Op::I32Xor: return up_to(std::bit_ceil(std::max(most(0), most(1)) + 1) - 1);
    case Op::I32ShrU:
      return up_to(most(0) >> (body_->number(body_->arg(value, 1)).value_or(0) % 32));
    case Op::I32RemU: return up_to(most(1));
    case Op::Select: return join(operand(value, 0), operand(value, 1));
    default: return has(inst.op, kCompares) ? up_to(1) : Range{};
  }
}

Ranges Ranges::of_expressions(const Body& body) {
  Ranges ranges(body);
  std::vector<Range> values(body.size());
  for (Index i = 0; i < body.size(); ++i) {
    Index slot = body[i].first_operand;
    for (const Value operand : body.args(i)) ranges.operands_[slot++] = values[operand];
    if (body[i].type == Type::I32) values[i] = ranges.evaluate(i);
  }
  return ranges;
}

bool Ranges::is_below_minimum(const Module& module, Index access) const {
  const Inst& inst = (*body_)[access];
  const Memory& memory = module.memories[inst.memory];
  return !memory.limits.is64 &&
         operand(access, 0).most + inst.offset + inst.size <= memory.minimum_bytes();
}

// ---- Paths ----

class Ranges::Walk {
 public:
  Walk(Ranges& ranges, Index parameters)
      : ranges_(ranges),
        body_(*ranges.body_),
        parameters_(parameters),
        loops_(body_),
        values_(body_.size()),
        at_label_(body_.label_count) {
    if (!loops_.all().empty()) assignments_.emplace(body_);
  }

  // Returns whether another walk could learn something from the back edges.
  bool run() {
    now_ = {};
    now_.reached = true;
    last_merge_ = 0;
    last_access_.assign(body_.variables.size(), kNone);
    learnt_ = false;
    for (Index i = 0; i < body_.size(); ++i) {
      const Inst& inst = body_[i];
      Index slot = inst.first_operand;
      for (const Value operand : body_.args(i)) ranges_.operands_[slot++] = range_now(operand);
      if (has(inst.op, kControl)) {
        control(i);
      } else if (inst.op == Op::Get || inst.op == Op::Set) {
        variable(i);
      } else if (inst.type == Type::I32) {
        values_[i].range = ranges_.evaluate(i);
      }
    }
    return learnt_;
  }

 private:
  struct Known {
    Range range;               // where it is computed
    Index holder = kNone;      // the last variable that it was put in or read from
    bool is_narrowed = false;  // somewhere
  };

  [[nodiscard]] Range range_now(Value value) const {
    if (value == kNone) return {0, 0};
    const Known& known = values_[value];
    return known.is_narrowed ? now_.find(value, known.range) : known.range;
  }

  [[nodiscard]] Value value_at(Index access) const {
    return body_[access].op == Op::Get ? access : body_.arg(access, 0);
  }

  void variable(Index i) {
    const Index variable = body_[i].variable;
    if (body_.variables[variable] != Type::I32) return;
    if (body_[i].op == Op::Get) {
      values_[i].range = now_.find(kVariable | variable);
    } else {
      now_.put(kVariable | variable, ranges_.operand(i, 0));
    }
    values_[value_at(i)].holder = variable;
    last_access_[variable] = i;
  }

  void control(Index i) {
    const Inst& inst = body_[i];
    switch (inst.op) {
      case Op::Label:
        now_.merge(take(inst.label));
        last_merge_ = i;
        return;
      case Op::Loop:
        enter(*loops_.around(i), take(inst.label));
        last_merge_ = i;
        return;
      case Op::EndLoop: leave(*loops_.around(i), inst.label); return;
      case Op::BrIf:
        send(inst.label, on_edge(i, true));
        now_ = on_edge(i, false);
        return;
      default:
        for (const Index label : body_.targets(i)) send(label, now_);
        now_ = {};
    }
  }

  void send(Index label, const Facts& facts) {
    if (!at_label_[label]) at_label_[label] = std::make_unique<Facts>();
    at_label_[label]->merge(facts);
  }

  Facts take(Index label) {
    const std::unique_ptr<Facts> facts = std::move(at_label_[label]);
    return facts ? *facts : Facts{};
  }

  [[nodiscard]] bool changes_in(const Loop& loop, Index subject) const {
    return subject >= kVariable && assignments_->any(subject - kVariable, loop.begin, loop.end);
  }

  // `back` is what the walk before found on the back edges.
  void enter(const Loop& loop, const Facts& back) {
    const Facts entry = now_;
    now_.keep_if([&](const Facts::Fact& fact) { return !changes_in(loop, fact.subject); });
    for (const auto& [subject, range] : back.all()) {
      const Index variable = subject - kVariable;
      const bool is_still_zero = variable >= parameters_ && loop.parent == kNone &&
                                 !assignments_->any(variable, 0, loop.begin);
      now_.put(subject, join(range, is_still_zero ? Range{0, 0} : entry.find(subject)));
    }
  }

  // Keeps for the next walk what the back edges say of the variables that the loop assigns.
  void leave(const Loop& loop, Index label) {
    Facts back = take(label);
    back.keep_if([&](const Facts::Fact& fact) { return changes_in(loop, fact.subject); });
    if (back.all().empty()) return;
    send(label, back);
    learnt_ = true;
  }

  Facts on_edge(Index branch, bool taken) {
    Facts facts = now_;
    const Comparison comparison = condition_of(body_, branch, taken);
    if (body_[comparison.left].type != Type::I32) return facts;
    narrow(facts, comparison);
    if (comparison.right != kNone) narrow(facts, comparison.mirrored());
    return facts;
  }

  // Narrows the left side, and the variable that holds it.
  void narrow(Facts& facts, const Comparison& comparison) {
    const Value value = comparison.left;
    const Range before = range_now(value);
    const Range range = narrowed(before, comparison, range_now(comparison.right));
    if (range == before) return;
    values_[value].is_narrowed = true;
    facts.put(value, range);
    const Index holder = values_[value].holder;
    const Index access = holder == kNone ? kNone : last_access_[holder];
    if (access != kNone && access >= last_merge_ && value_at(access) == value)
      facts.put(kVariable | holder, range);
  }

  Ranges& ranges_;
  const Body& body_;
  Index parameters_;
  LoopForest loops_;
  std::optional<Assignments> assignments_;  // only loops need them
  std::vector<Known> values_;
  std::vector<std::unique_ptr<Facts>> at_label_;  // the join of the branches to it so far
  std::vector<Index> last_access_;                // the last Get or Set of each variable
  Facts now_;
  Index last_merge_ = 0;
  bool learnt_ = false;
};

Ranges Ranges::along_paths(const Body& body, Index parameters) {
  Ranges ranges(body);
  Walk walk(ranges, parameters);
  if (walk.run()) walk.run();
  return ranges;
}

}  // namespace smelt::analysis
