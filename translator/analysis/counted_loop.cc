#include "translator/analysis/counted_loop.h"

#include <algorithm>
#include <tuple>

#include "translator/analysis/conditions.h"

namespace smelt::analysis {
namespace {

using namespace ir;

// These keep every product and sum in the checks far below 2^63.
constexpr std::int64_t kLargestStride = 1 << 20;
constexpr std::int64_t kWidestWalk = 1 << 16;
constexpr std::size_t kMostTerms = 8;

std::int64_t as_signed(std::uint64_t bits, Type type) {
  return type == Type::I32 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits);
}

bool is_modest(std::int64_t stride) {
  return stride >= -kLargestStride && stride <= kLargestStride;
}

}  // namespace

std::optional<CountedLoop> CountedLoop::of(const Module& module, const Body& body, const Flow& flow,
                                           const Loop& loop, bool steady_loads) {
  CountedLoop analysis(module, body, flow, loop);
  if (!analysis.find_latch()) return std::nullopt;
  analysis.find_induction_variables();
  analysis.describe_values(steady_loads);
  if (!analysis.find_exit()) return std::nullopt;
  analysis.find_walks();
  if (analysis.walks.empty() || !analysis.find_assumptions()) return std::nullopt;
  return analysis;
}

// Code after the latch cannot lead to another iteration, so only what is before it matters here.
bool CountedLoop::find_latch() {
  const Body& body = *body_;
  for (Index i = loop.begin; i < loop.end; ++i) {
    for (const Index label : body.targets(i)) {
      if (label != body[loop.begin].label) continue;
      if (latch != kNone || body[i].op == Op::BrTable) return false;
      latch = i;
    }
  }
  if (latch == kNone) return false;
  for (Index i = loop.begin; i < latch; ++i) {
    const Op op = body[i].op;
    if (op == Op::Set) sets_[body[i].variable].push_back(i);
    sets_globals_ |= op == Op::GlobalSet;
    if (has(op, kWrites) && op != Op::Set && op != Op::GlobalSet && op != Op::Store) return false;
  }
  return true;
}

// An induction variable is set once on every iteration, to its own value plus a constant.
void CountedLoop::find_induction_variables() {
  const Body& body = *body_;
  for (const auto& [variable, positions] : sets_) {
    if (positions.size() != 1 || !flow_->dominates(positions[0], latch)) continue;
    Value value = body.arg(positions[0], 0);
    std::uint64_t step = 0;
    while (loop.contains(value)) {
      const std::optional<Sum> sum = as_sum(body, value);
      if (!sum || !sum->is_displacement() || body[value].op == Op::I32WrapI64) break;
      step += sum->constant;
      value = sum->terms()[0].value;
    }
    const Type type = body.variables[variable];
    const bool from_itself =
        loop.contains(value) && body[value].op == Op::Get && body[value].variable == variable;
    if (from_itself && (type == Type::I32 || type == Type::I64)) steps[variable] = step;
  }
}

// ---- Values ----

bool CountedLoop::is_invariant(Value value) const {
  return !loop.contains(value) || (linear_.contains(value) && !varying_.contains(value));
}

std::optional<Linear> CountedLoop::linear(Value value) const {
  if (const auto constant = body_->number(value)) return Linear{.constant = *constant};
  if (!loop.contains(value)) return Linear::of(value);
  const auto found = linear_.find(value);
  return found == linear_.end() ? std::nullopt : std::optional(found->second);
}

bool CountedLoop::can_walk(Index access) const {
  const Memory& memory = module_->memories[(*body_)[access].memory];
  return !memory.shared && !memory.limits.is64 && linear(body_->arg(access, 0));
}

std::optional<Linear> CountedLoop::describe(Value value, bool steady_loads) const {
  const Body& body = *body_;
  const Inst& inst = body[value];
  Linear itself = Linear::of(value);
  if (inst.op == Op::Get) {
    const auto set = sets_.find(inst.variable);
    if (set == sets_.end()) return itself;
    if (!steps.contains(inst.variable) || value > set->second[0]) return std::nullopt;
    return Linear{itself.terms, 0, steps.at(inst.variable)};
  }
  if (inst.op == Op::GlobalGet) return sets_globals_ ? std::nullopt : std::optional(itself);
  if (inst.op == Op::Load) {
    const bool steady = steady_loads && can_walk(value) && is_invariant(body.arg(value, 0));
    return steady ? std::optional(itself) : std::nullopt;
  }
  if (inst.type == Type::None || inst.has_effect() || has(inst.op, kReads)) return std::nullopt;

  for (const Value operand : body.args(value)) {
    const std::optional<Linear> described = linear(operand);
    if (!described || described->terms.size() > kMostTerms) return std::nullopt;
  }
  if (const std::optional<Sum> sum = inst.op == Op::Const ? std::nullopt : as_sum(body, value)) {
    Linear result = {.constant = sum->constant};
    for (const Sum::Term& term : sum->terms()) result.add(*linear(term.value), term.factor);
    return result;
  }
  const bool invariant =
      std::ranges::all_of(body.args(value), [&](Value v) { return is_invariant(v); });
  return invariant ? std::optional(itself) : std::nullopt;
}

void CountedLoop::describe_values(bool steady_loads) {
  using Spelling = std::tuple<Op, Type, std::uint8_t, Index, std::uint64_t, std::vector<Linear>>;
  std::map<Spelling, Value> terms;
  const Body& body = *body_;
  for (Index i = loop.begin; i < latch; ++i) {
    std::optional<Linear> described = describe(i, steady_loads);
    if (!described) continue;
    // The same operation on the same operands is the same term, wherever it is repeated.
    if (described->terms.contains(i)) {
      const Inst& inst = body[i];
      std::vector<Linear> operands;
      for (const Value operand : body.args(i))
        operands.push_back(linear(operand).value_or(Linear{}));
      const Spelling spelling{inst.op, inst.type, inst.size, inst.index, inst.imm, operands};
      described->terms = {{terms.try_emplace(spelling, i).first->second, 1}};
    }
    linear_[i] = std::move(*described);
    const bool is_counter = body[i].op == Op::Get && sets_.contains(body[i].variable);
    if (is_counter ||
        !std::ranges::all_of(body.args(i), [&](Value v) { return is_invariant(v); })) {
      varying_.insert(i);
    }
  }
}

// ---- The exit ----

std::optional<CountedExit> CountedLoop::exit_at(Index branch) const {
  const Body& body = *body_;
  Comparison goes_on = condition_of(body, branch, branch == latch);
  if (goes_on.right != kNone && is_invariant(goes_on.left)) goes_on = goes_on.mirrored();
  if (goes_on.relation == kIfEqual || (goes_on.right != kNone && !is_invariant(goes_on.right)))
    return std::nullopt;
  CountedExit result = {.branch = branch,
                        .taken_to_continue = branch == latch,
                        .relation = goes_on.relation,
                        .is_signed = goes_on.is_signed,
                        .counter = goes_on.left,
                        .limit = goes_on.right};

  if (body[result.counter].op == Op::I64ExtendI32U && result.limit != kNone) {
    result.counter = body.arg(result.counter, 0);
  }
  const std::optional<Linear> counter = linear(result.counter);
  if (!counter) return std::nullopt;
  result.step = as_signed(counter->stride, body[result.counter].type);
  if (result.step == 0 || !is_modest(result.step)) return std::nullopt;
  const bool rises = (result.relation & kIfLess) != 0;
  if (result.relation != kIfUnequal && rises != (result.step > 0)) return std::nullopt;
  return result;
}

// The test has to be made on every iteration that leads to another.
bool CountedLoop::find_exit() {
  const Body& body = *body_;
  for (Index i = latch; i > loop.begin; --i) {
    if (body[i].op != Op::BrIf) continue;
    const Index target = flow_->position_of(body[i].label);
    const bool leaves = target > latch || target < loop.begin;
    if (i != latch && !(leaves && flow_->dominates(i, latch))) continue;
    if (const std::optional<CountedExit> found = exit_at(i)) {
      exit = *found;
      return true;
    }
  }
  return false;
}

// ---- Accesses ----

void CountedLoop::find_walks() {
  const Body& body = *body_;
  using Key = std::tuple<Index, std::map<Value, std::uint64_t>, std::int64_t>;
  std::map<Key, std::multimap<std::int64_t, Index>> families;  // by constant
  for (Index i = loop.begin; i < loop.end; ++i) {
    if (!has(body[i].op, kAccesses)) continue;
    const std::optional<Linear> address =
        i < latch && can_walk(i) ? linear(body.arg(i, 0)) : std::nullopt;
    if (address && is_modest(as_signed(address->stride, Type::I32))) {
      const Key key{body[i].memory, address->terms, as_signed(address->stride, Type::I32)};
      families[key].emplace(as_signed(address->constant, Type::I32), i);
      continue;
    }
    has_other_stores_ |= body[i].op == Op::Store && i < latch;
    other_accesses += body[i].access == Access::Checked ? 1 : 0;
  }

  for (const auto& [key, members] : families) {
    std::int64_t first = 0;
    const std::size_t walks_before = walks.size();
    for (const auto& [constant, position] : members) {
      if (walks.size() == walks_before || constant - first > kWidestWalk) {
        first = constant;
        walks.push_back({.memory = std::get<0>(key),
                         .address = body.arg(position, 0),
                         .stride = std::get<2>(key)});
      }
      Walk& walk = walks.back();
      const std::uint64_t offset =
          static_cast<std::uint64_t>(constant - first) + body[position].offset;
      walk.members.push_back({position, offset});
      walk.extent = std::max(walk.extent, offset + body[position].size);
      walk.stores |= body[position].op == Op::Store;
    }
  }
}

// Fails if the check of these loads could never pass, or could not be made.
bool CountedLoop::find_assumptions() {
  const Body& body = *body_;
  std::set<Value> needed = {exit.counter, exit.limit};
  for (const Walk& walk : walks) {
    for (const Walk::Member& member : walk.members) needed.insert(body.arg(member.position, 0));
  }
  for (Index i = latch; i > loop.begin; --i) {
    if (!needed.contains(i)) continue;
    if (body[i].op == Op::Load) assumed_steady.insert(i);
    needed.insert(body.args(i).begin(), body.args(i).end());
  }
  // The other loads are made on every iteration, so nothing that uses them is invariant after all.
  for (Index i = loop.begin; i < latch; ++i) {
    const bool reloaded = body[i].op == Op::Load && !assumed_steady.contains(i);
    if (reloaded || !std::ranges::all_of(body.args(i), [&](Value v) { return is_invariant(v); }))
      varying_.insert(i);
  }
  if (assumed_steady.empty()) return true;

  for (const Walk& walk : walks) {
    for (const Walk::Member& load : walk.members) {
      if (!assumed_steady.contains(load.position)) continue;
      const auto overwrites = [&](const Walk::Member& other) {
        return body[other.position].op == Op::Store && other.offset == load.offset;
      };
      if (std::ranges::any_of(walk.members, overwrites)) return false;
    }
  }
  return !has_other_stores_;
}

}  // namespace smelt::analysis
