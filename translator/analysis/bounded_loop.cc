// The counter k starts at zero, goes up by at most one an iteration, and the loop repeats only if k
// is not K. So if K is not negative, k is from 0 to K, and an address `a + s * k` has its extremes
// at those two. They are compared with the sums that the tests in front have put within the memory.
//
// All sums are over unknowns from 0 to 2^32, with factors so small that nothing comes near 2^63. So
// the machine's arithmetic is that of true integers, and one sum is at least another if none of its
// factors is less.
#include "translator/analysis/bounded_loop.h"

#include <algorithm>

namespace smelt::analysis {
namespace {

using namespace ir;

constexpr std::int64_t kLargestFactor = std::int64_t{1} << 21;
constexpr std::int64_t kLargestCountFactor = 32;
constexpr std::int64_t kLargestConstant = std::int64_t{1} << 34;
constexpr int kMostSteps = 12;  // in one sum, which also limits its terms

bool is_within(std::uint64_t bits, std::int64_t limit) {
  const auto value = static_cast<std::int64_t>(bits);
  return value >= -limit && value <= limit;
}

bool is_small(const Linear& x, std::int64_t factor, std::int64_t constant) {
  return is_within(x.constant, constant) && is_within(x.stride, factor) &&
         std::ranges::all_of(x.terms, [&](const auto& t) { return is_within(t.second, factor); });
}

bool is_at_least(Linear x, const Linear& y) {
  x.add(y, UINT64_MAX);
  return x.constant <= INT64_MAX &&
         std::ranges::all_of(x.terms, [](const auto& term) { return term.second <= INT64_MAX; });
}

}  // namespace

BoundedLoop::BoundedLoop(const Body& body, const Flow& flow, const Loop& loop)
    : body_(body), flow_(flow), loop_(loop), guard_(loop.begin), counter_(loop.begin + 1) {
  while (guard_ > 0 && (body[guard_ - 1].op == Op::BrIf || !has(body[guard_ - 1].op, kControl)))
    --guard_;
  read_guard();
  if (counts_from_zero()) last_ = find_last_iteration();
}

// The only way into the loop is past each of these branches, with none taken.
void BoundedLoop::read_guard() {
  std::vector<Comparison> tests;
  for (Index i = guard_; i < loop_.begin; ++i) {
    if (body_[i].op != Op::BrIf) continue;
    const Comparison test = condition_of(body_, i, false);
    if (body_[test.left].type == Type::I64 && test.right != kNone) tests.push_back(test);
  }
  for (const Comparison& test : tests) add_bound(test);
  std::ranges::sort(small_);
  for (const Comparison& test : tests) {
    const bool is_end =
        test.relation == kIfAtMost && !test.is_signed && body_[test.right].op == Op::MemoryBytes;
    const bool is_floor =
        test.relation == kIfAtLeast && test.is_signed && body_.number(test.right) == 0;
    const std::optional<Linear> sum = is_end || is_floor ? expand(test.left) : std::nullopt;
    if (sum && is_end) ends_.emplace_back(body_[test.right].memory, *sum);
    if (sum && is_floor) floors_.push_back(*sum);
  }
}

// If `x - c <= n` as unsigned numbers, then x is from c to c + n.
void BoundedLoop::add_bound(const Comparison& test) {
  const std::optional<std::uint64_t> width = body_.number(test.right);
  const std::optional<Sum> sum = as_sum(body_, test.left);
  if (test.relation != kIfAtMost || test.is_signed || !width || !sum || !sum->is_displacement())
    return;
  const std::uint64_t least = -sum->constant;
  if (least <= UINT32_MAX && *width <= UINT32_MAX - least) small_.push_back(sum->terms()[0].value);
}

// An i64 as a small sum of the counter and of unknowns from before the loop, if it is one.
std::optional<Linear> BoundedLoop::expand(Value value) const {
  Linear result;
  std::vector<Sum::Term> work = {{value, 1}};
  for (int steps = 0; !work.empty(); ++steps) {
    const auto [next, factor] = work.back();
    work.pop_back();
    const bool is_unknown = (next < loop_.begin && body_[next].op == Op::I64ExtendI32U) ||
                            std::ranges::binary_search(small_, next);
    if (next == counter_) {
      result.stride += factor;
    } else if (is_unknown) {
      result.terms[next] += factor;
    } else if (const auto sum = as_sum(body_, next); sum && steps < kMostSteps) {
      result.constant += sum->constant * factor;
      for (const Sum::Term& term : sum->terms()) work.push_back({term.value, term.factor * factor});
    } else {
      return std::nullopt;
    }
  }
  if (!is_small(result, kLargestFactor, kLargestConstant)) return std::nullopt;
  return result;
}

bool BoundedLoop::counts_from_zero() const {
  const Inst& get = body_[counter_];
  if (get.op != Op::Get || get.type != Type::I64) return false;
  bool starts_at_zero = false;
  for (Index i = guard_; i < loop_.end; ++i) {
    if (body_[i].op != Op::Set || body_[i].variable != get.variable) continue;
    if (i < loop_.begin) {
      starts_at_zero = body_.number(body_.arg(i, 0)) == 0;
    } else if (expand(body_.arg(i, 0)) != Linear{.constant = 1, .stride = 1}) {
      return false;
    }
  }
  return starts_at_zero;
}

// K, if this edge of the branch is followed only when the counter is not K.
std::optional<Linear> BoundedLoop::iteration_that_stops(Index branch, bool taken) const {
  const Comparison test = condition_of(body_, branch, taken);
  if (test.relation != kIfUnequal || test.right == kNone || body_[test.left].type != Type::I64)
    return std::nullopt;
  const std::optional<Linear> counter = expand(test.left);
  std::optional<Linear> last = expand(test.right);
  if (!counter || !last || counter->stride != 1 || last->stride != 0) return std::nullopt;
  last->add(*counter, UINT64_MAX).stride = 0;
  const bool fits = is_small(*last, kLargestCountFactor, kLargestCountFactor);
  return fits && is_at_least(*last, {}) ? last : std::nullopt;
}

// The test is the one branch back, or a way out on every path to that branch.
std::optional<Linear> BoundedLoop::find_last_iteration() const {
  Index latch = kNone;
  for (Index i = loop_.begin; i < loop_.end; ++i) {
    if (std::ranges::count(body_.targets(i), body_[loop_.begin].label) == 0) continue;
    if (latch != kNone) return std::nullopt;
    latch = i;
  }
  if (latch == kNone) return std::nullopt;
  for (Index i = latch; i > loop_.begin; --i) {
    if (body_[i].op != Op::BrIf) continue;
    const Index target = flow_.position_of(body_[i].label);
    const bool leaves = target > latch || target < loop_.begin;
    if (i != latch && !(leaves && flow_.dominates(i, latch))) continue;
    if (std::optional<Linear> last = iteration_that_stops(i, i == latch)) return last;
  }
  return std::nullopt;
}

bool BoundedLoop::keeps_in_bounds(Index access) const {
  const Inst& inst = body_[access];
  const std::optional<Linear> address = expand(body_.arg(access, 0));
  if (!last_ || !address || inst.offset > UINT32_MAX) return false;
  Linear lowest = *address;
  lowest.stride = 0;
  Linear highest = lowest;
  (address->stride > INT64_MAX ? lowest : highest).add(*last_, address->stride);
  highest.constant += inst.offset + inst.size;
  const auto is_floor = [&](const Linear& floor) { return is_at_least(lowest, floor); };
  const auto is_end = [&](const auto& end) {
    return end.first == inst.memory && is_at_least(end.second, highest);
  };
  return std::ranges::any_of(floors_, is_floor) && std::ranges::any_of(ends_, is_end);
}

}  // namespace smelt::analysis
