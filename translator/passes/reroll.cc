// A loop is rerolled if it is straight-line code that cannot trap, and its accesses, in order, fall
// into equal runs such that each run is the first one moved on by its share of the stride. Then
// running the first run that many times as often makes the same accesses in the same order. It
// remains to show that the values agree: each run's stored values must be the same expressions of
// its own loads and of invariants, and of what the run before left in each accumulator.
#include "translator/passes/reroll.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

struct Step {
  Index position;
  std::size_t walk;
  std::uint64_t offset;
};

class Matcher {
 public:
  Matcher(const Body& body, const CountedLoop& analysis, const std::vector<Step>& steps,
          unsigned copies)
      : body_(body),
        analysis_(analysis),
        steps_(steps),
        copies_(copies),
        length_(steps.size() / copies) {
    for (std::size_t k = 0; k < steps.size(); ++k) order_[steps[k].position] = k;
  }

  std::optional<Rerolled> run() {
    if (!accesses_repeat()) return std::nullopt;
    // Walk back from the last copy: its results show where those of the one before are.
    for (Index i = analysis_.loop.begin; i < analysis_.latch; ++i) {
      if (body_[i].op != Op::Set || analysis_.steps.contains(body_[i].variable)) continue;
      if (!results_.emplace(body_[i].variable, body_.arg(i, 0)).second) return std::nullopt;
    }
    std::map<Index, Value> first_results;
    for (const auto& [variable, last] : results_) {
      const Value result = first_result(variable, last);
      if (result == kNone) return std::nullopt;
      first_results[variable] = result;
    }
    for (copy_ = copies_; copy_-- > 0;) {
      if (!copy_matches(first_results)) return std::nullopt;
    }
    return Rerolled{copies_, {used_.begin(), used_.end()}, first_results};
  }

 private:
  [[nodiscard]] bool accesses_repeat() const {
    for (std::size_t k = 0; k < steps_.size(); ++k) {
      const Step& model = steps_[k % length_];
      const Inst& a = body_[model.position];
      const Inst& b = body_[steps_[k].position];
      const std::int64_t stride = analysis_.walks[model.walk].stride;
      const auto shift = static_cast<std::uint64_t>(stride / copies_) * (k / length_);
      if (a.op != b.op || a.type != b.type || a.size != b.size || steps_[k].walk != model.walk ||
          stride % copies_ != 0 || steps_[k].offset != model.offset + shift) {
        return false;
      }
    }
    return true;
  }

  // A guess, which copy_matches confirms: the latest value that `last` depends on which depends on
  // the variable, has the same operation, and uses loads of the first copy only.
  [[nodiscard]] Value first_result(Index variable, Value last) const {
    std::map<Value, std::pair<bool, bool>> depends;  // on the variable; on a later copy
    Value result = kNone;
    for (Index i = analysis_.loop.begin; i <= last; ++i) {
      auto& [on_variable, on_later] = depends[i];
      on_variable = body_[i].op == Op::Get && body_[i].variable == variable;
      on_later = order_.contains(i) && order_.at(i) >= length_;
      for (const Value operand : body_.args(i)) {
        on_variable |= depends[operand].first;
        on_later |= depends[operand].second;
      }
      if (on_variable && !on_later && body_[i].op == body_[last].op) result = i;
    }
    return result;
  }

  bool copy_matches(const std::map<Index, Value>& first_results) {
    pairs_.clear();
    inputs_.clear();
    for (const auto& [variable, model] : first_results) {
      if (!same(model, results_[variable])) return false;
    }
    for (std::size_t k = 0; k < length_; ++k) {
      const Index model = steps_[k].position;
      used_.insert(model);
      if (body_[model].op != Op::Store) continue;
      if (!same(body_.arg(model, 1), body_.arg(steps_[k + copy_ * length_].position, 1)))
        return false;
    }
    if (inputs_.size() != results_.size()) return false;
    // The first copy has to be its own model, which ties the chain to the variables themselves.
    if (copy_ == 0 && results_ != first_results) return false;
    results_ = inputs_;
    return true;
  }

  // Whether `value` is to the current copy what `model` is to the first.
  // NOLINTNEXTLINE(misc-no-recursion): loops that get here are short
  bool same(Value model, Value value) {
    const Inst& a = body_[model];
    const Inst& b = body_[value];
    if (a.op == Op::Const && b.op == Op::Const && a.type == b.type) {
      return a.type == Type::V128 ? body_.vectors[a.vector] == body_.vectors[b.vector]
                                  : a.bits == b.bits;
    }
    if (model == value && analysis_.is_invariant(model)) return true;
    if (!analysis_.loop.contains(model) || !analysis_.loop.contains(value)) return false;
    if (order_.contains(model))
      return order_.at(model) < length_ &&
             value == steps_[order_.at(model) + copy_ * length_].position;

    used_.insert(model);
    if (a.op == Op::Get) {
      if (!results_.contains(a.variable)) return false;
      return inputs_.try_emplace(a.variable, value).first->second == value;
    }
    if (a.op != b.op || a.type != b.type || a.imm != b.imm || a.index != b.index ||
        has(a.op, kReads))
      return false;
    if (!pairs_.emplace(model, value).second) return true;
    for (Index k = 0; k < a.operand_count; ++k) {
      if (!same(body_.arg(model, k), body_.arg(value, k))) return false;
    }
    return true;
  }

  const Body& body_;
  const CountedLoop& analysis_;
  const std::vector<Step>& steps_;
  unsigned copies_;
  std::size_t length_;
  std::map<Index, std::size_t> order_;
  unsigned copy_ = 0;
  std::map<Index, Value> results_, inputs_;  // of the current copy, by variable
  std::set<std::pair<Value, Value>> pairs_;
  std::set<Index> used_;
};

// Without stores the order of the loads does not matter, and producers do shuffle them.
void sort_by_address(std::vector<Step>& steps, const CountedLoop& analysis, unsigned copies) {
  std::ranges::sort(steps, {}, [&](const Step& step) {
    const std::int64_t share = analysis.walks[step.walk].stride / copies;
    const auto last_copy = static_cast<std::int64_t>(copies) - 1;
    std::int64_t copy = share == 0 ? 0 : static_cast<std::int64_t>(step.offset) / share;
    if (share < 0) copy += last_copy;
    return std::tuple(copy, step.walk, step.offset, step.position);
  });
}

}  // namespace

std::optional<Rerolled> reroll(const Body& body, const CountedLoop& analysis) {
  if (analysis.exit.branch != analysis.latch || analysis.latch + 1 != analysis.loop.end)
    return std::nullopt;
  std::vector<Step> steps;
  std::set<Index> walking;
  for (std::size_t w = 0; w < analysis.walks.size(); ++w) {
    for (const Walk::Member& member : analysis.walks[w].members) {
      walking.insert(member.position);
      if (!analysis.assumed_steady.contains(member.position))
        steps.push_back({member.position, w, member.offset});
    }
  }
  std::set<Index> set_variables;
  for (Index i = analysis.loop.begin + 1; i < analysis.latch; ++i) {
    const Inst& inst = body[i];
    if (inst.op == Op::Get && set_variables.contains(inst.variable)) return std::nullopt;
    if (inst.op == Op::Set) {
      set_variables.insert(inst.variable);
    } else if ((inst.has_effect() || inst.op == Op::Load) && !walking.contains(i)) {
      return std::nullopt;
    }
  }
  std::ranges::sort(steps, {}, &Step::position);
  const bool stores = std::ranges::any_of(analysis.walks, &Walk::stores);
  for (const unsigned copies : {16U, 8U, 4U, 3U, 2U}) {
    if (steps.empty() || steps.size() % copies != 0) continue;
    if (!stores) sort_by_address(steps, analysis, copies);
    if (auto result = Matcher(body, analysis, steps, copies).run()) return result;
  }
  return std::nullopt;
}

}  // namespace smelt::passes
