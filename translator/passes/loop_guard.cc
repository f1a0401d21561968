#include "translator/passes/loop_guard.h"

#include <cstdlib>
#include <set>

namespace smelt::passes {

using namespace ir;
using namespace analysis;

LoopGuard::LoopGuard(const Body& body, Rewriter& rewriter, const CountedLoop& analysis,
                     Index failed, unsigned round)
    : body_(body),
      rewriter_(rewriter),
      out_(rewriter.out),
      analysis_(analysis),
      failed_(failed),
      round_(round) {
  const CountedExit& exit = analysis.exit;
  const Value counter = first(exit.counter);
  const Value limit = exit.limit == kNone ? out_.zero(out_[counter].type) : first(exit.limit);
  const bool may_wrap = exit.relation == kIfUnequal && out_[counter].type == out_[limit].type;
  last_iteration_ = may_wrap ? count_to_equality(counter, limit) : count_to_bound(counter, limit);
  last_round = last_iteration_;
  if (round != 1)
    last_round = plus(out_.op(Op::I64DivU, {plus(last_iteration_, 1), out_.i64(round)}), -1);

  // From kFewestIterations to 2^32: a shorter loop is over before the checks would be.
  constexpr std::int64_t kFewestIterations = 4;
  const Value surplus = plus(last_round, 1 - kFewestIterations / round_);
  require(out_.op(Op::I64LeU, {surplus, out_.i64(UINT32_MAX / round - kFewestIterations)}));

  std::vector<Range> ranges;
  ranges.reserve(analysis.walks.size());
  for (const Walk& walk : analysis.walks) ranges.push_back(check_walk(walk));
  check_steady_loads(ranges);
}

void LoopGuard::require(Value condition) { out_.br_if(out_.op(Op::I32Eqz, {condition}), failed_); }

Value LoopGuard::widen(Value value, bool is_signed) {
  if (out_[value].type == Type::I64) return value;
  return out_.op(is_signed ? Op::I64ExtendI32S : Op::I64ExtendI32U, {value});
}

Value LoopGuard::plus(Value value, std::int64_t constant) {
  if (constant == 0) return value;
  return out_.op(Op::I64Add, {value, out_.i64(static_cast<std::uint64_t>(constant))});
}

void LoopGuard::require_within(Index memory, Value end) {
  require(out_.op(Op::I64LeU,
                  {end, out_.add({.op = Op::MemoryBytes, .type = Type::I64, .memory = memory})}));
}

Value LoopGuard::first(Value value) {
  const auto is_ready = [&](Value v) { return !analysis_.loop.contains(v) || first_.contains(v); };
  const auto ready = [&](Value v) {
    return analysis_.loop.contains(v) ? first_.at(v) : rewriter_[v];
  };
  std::set<Value> missing;
  for (std::vector<Value> work = {value}; !work.empty();) {
    const Value next = work.back();
    work.pop_back();
    if (is_ready(next) || !missing.insert(next).second) continue;
    work.insert(work.end(), body_.args(next).begin(), body_.args(next).end());
  }
  for (const Value old : missing) {
    Inst inst = body_[old];
    std::vector<Value> operands;
    for (const Value operand : body_.args(old)) operands.push_back(ready(operand));
    if (inst.op == Op::Load) {
      require_within(inst.memory, plus(widen(operands[0], false),
                                       static_cast<std::int64_t>(inst.offset) + inst.size));
      inst.mark(Access::Safe, Reason::Tested);
    }
    first_[old] = out_.add(inst, operands);
  }
  return ready(value);
}

// The counter meets the limit after a whole number of steps, perhaps having wrapped on the way.
Value LoopGuard::count_to_equality(Value counter, Value limit) {
  const std::int64_t step = analysis_.exit.step;
  const Op subtract = out_[counter].type == Type::I32 ? Op::I32Sub : Op::I64Sub;
  const Value distance = widen(
      step > 0 ? out_.op(subtract, {limit, counter}) : out_.op(subtract, {counter, limit}), false);
  if (std::abs(step) == 1) return distance;
  const Value size = out_.i64(static_cast<std::uint64_t>(std::abs(step)));
  require(out_.op(Op::I64Eqz, {out_.op(Op::I64RemU, {distance, size})}));
  return out_.op(Op::I64DivU, {distance, size});
}

// The counter passes the limit without wrapping. The sums here are on true integers: 64-bit
// operands are required to be small enough that signed and unsigned agree.
Value LoopGuard::count_to_bound(Value counter, Value limit) {
  const CountedExit& exit = analysis_.exit;
  const bool is_narrow = out_[counter].type == Type::I32;
  const bool is_signed = exit.is_signed && out_[limit].type == Type::I32;
  for (const Value operand : {counter, limit}) {
    if (out_[operand].type == Type::I64)
      require(out_.op(Op::I64LtU, {operand, out_.i64(std::uint64_t{1} << 62)}));
  }
  const Value start = widen(counter, is_signed);
  Value stop = widen(limit, is_signed);
  if (exit.relation == kIfAtMost) stop = plus(stop, 1);
  if (exit.relation == kIfAtLeast) stop = plus(stop, -1);

  const Value distance =
      exit.step > 0 ? out_.op(Op::I64Sub, {stop, start}) : out_.op(Op::I64Sub, {start, stop});
  require(out_.op(Op::I64GtS, {distance, out_.i64(0)}));
  const std::int64_t size = std::abs(exit.step);
  const Value count =
      out_.op(Op::I64DivU, {plus(distance, size - 1), out_.i64(static_cast<std::uint64_t>(size))});

  const Value travel =
      out_.op(Op::I64Mul, {count, out_.i64(static_cast<std::uint64_t>(exit.step))});
  const Value last = out_.op(Op::I64Add, {start, travel});
  if (exit.relation == kIfUnequal) require(out_.op(Op::I64Eq, {last, stop}));
  const Value above_least = plus(last, is_signed ? std::int64_t{1} << 31 : 0);
  require(out_.op(Op::I64LeU, {above_least, out_.i64(is_narrow ? UINT32_MAX : INT64_MAX)}));
  return count;
}

LoopGuard::Range LoopGuard::check_walk(const Walk& walk) {
  const Value base = widen(first(walk.address), false);
  bases_.push_back(base);
  Value lowest = base;
  Value highest = base;
  if (walk.stride != 0) {
    (walk.stride > 0 ? highest : lowest) =
        address(bases_.size() - 1, last_round, round_ * walk.stride, (round_ - 1) * walk.stride);
  }
  if (walk.stride < 0) require(out_.op(Op::I64GeS, {lowest, out_.i64(0)}));
  spans_.push_back({lowest, plus(highest, static_cast<std::int64_t>(walk.extent))});
  require_within(walk.memory, spans_.back().end);

  // For the overlap checks, only the stores count.
  std::uint64_t begin = walk.extent;
  std::uint64_t end = 0;
  for (const Walk::Member& member : walk.members) {
    if (body_[member.position].op != Op::Store) continue;
    begin = std::min(begin, member.offset);
    end = std::max(end, member.offset + body_[member.position].size);
  }
  return {plus(lowest, static_cast<std::int64_t>(begin)),
          plus(highest, static_cast<std::int64_t>(end))};
}

// Two imported memories may be one, so this does not tell memories apart.
void LoopGuard::check_steady_loads(const std::vector<Range>& ranges) {
  for (const Value load : analysis_.assumed_steady) {
    first(load);
    const Value begin = plus(widen(first(body_.arg(load, 0)), false),
                             static_cast<std::int64_t>(body_[load].offset));
    const Value end = plus(begin, body_[load].size);
    for (std::size_t w = 0; w < ranges.size(); ++w) {
      if (analysis_.walks[w].stores) require_apart({begin, end}, ranges[w]);
    }
  }
}

void LoopGuard::require_apart(Range one, Range other) {
  require(out_.op(Op::I32Or, {out_.op(Op::I64LeU, {one.end, other.begin}),
                              out_.op(Op::I64GeU, {one.begin, other.end})}));
}

void LoopGuard::require_apart(std::size_t one, std::size_t other) {
  require_apart(spans_[one], spans_[other]);
}

void LoopGuard::forbid_distance(std::size_t from, std::size_t to, std::int64_t least,
                                std::int64_t most) {
  const Value distance = out_.op(Op::I64Sub, {bases_[to], bases_[from]});
  require(out_.op(Op::I64GtU, {plus(distance, -least), out_.i64(most - least)}));
}

// Only the whole sum is sure to be in the memory, so it is made before it becomes a pointer.
Value LoopGuard::address(std::size_t walk, Value k, std::int64_t stride, std::int64_t offset) {
  if (stride == 0) return plus(bases_[walk], offset);
  const Value travel = out_.op(Op::I64Mul, {k, out_.i64(stride)});
  return plus(out_.op(Op::I64Add, {bases_[walk], travel}), offset);
}

void LoopGuard::move_counters() {
  const Value rounds = plus(last_round, 1);
  for (const auto& [variable, step] : analysis_.steps) {
    const bool is_narrow = body_.variables[variable] == Type::I32;
    Value travel = out_.op(Op::I64Mul, {rounds, out_.i64(step * round_)});
    if (is_narrow) travel = out_.op(Op::I32WrapI64, {travel});
    out_.set(variable, out_.op(is_narrow ? Op::I32Add : Op::I64Add, {out_.get(variable), travel}));
  }
}

Value LoopGuard::leaves_iterations() {
  const Value rest = out_.op(Op::I64RemU, {plus(last_iteration_, 1), out_.i64(round_)});
  return out_.op(Op::I32WrapI64, {rest});
}

}  // namespace smelt::passes
