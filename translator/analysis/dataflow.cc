#include "translator/analysis/dataflow.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace smelt::analysis {

using namespace ir;

namespace {

using Bits = std::span<std::uint64_t>;

bool test(Bits bits, Index i) { return (bits[i / 64] >> (i % 64) & 1U) != 0; }

void assign(Bits bits, Index i, bool value) {
  const std::uint64_t mask = std::uint64_t{1} << (i % 64);
  bits[i / 64] = value ? bits[i / 64] | mask : bits[i / 64] & ~mask;
}

// Returns whether `into` changed.
bool unite(Bits into, Bits from) {
  std::uint64_t added = 0;
  for (std::size_t i = 0; i < into.size(); ++i) {
    added |= from[i] & ~into[i];
    into[i] |= from[i];
  }
  return added != 0;
}

// A set of variables at the start of each block, and one to work on.
class States {
 public:
  States(const Body& body, const Blocks& flow) : words_((body.variables.size() + 63) / 64) {
    std::uint64_t edges = 0;
    for (Index b = 0; b < flow.blocks().size(); ++b) edges += flow.successors(b).size() + 1;
    const std::uint64_t budget = kWorkPerInstruction * std::uint64_t{body.size()};
    rounds_ = std::min(budget / (edges * words_ + body.size() + 1), kMostRounds);
    if (rounds_ < 2 || words_ * flow.blocks().size() > kMostWords) {
      rounds_ = 0;
    } else {
      bits_.resize(words_ * (flow.blocks().size() + 1));
    }
  }

  [[nodiscard]] bool affordable() const { return rounds_ > 0; }
  Bits at(Index block) { return Bits(bits_).subspan(words_ * (block + 1), words_); }
  Bits current() { return Bits(bits_).first(words_); }

  // Repeats `round` while it reports a change. Returns whether it settled within the budget.
  bool settle(const std::function<bool()>& round) const {
    for (std::uint64_t i = 0; i < rounds_; ++i) {
      if (!round()) return true;
    }
    return false;
  }

 private:
  static constexpr std::uint64_t kWorkPerInstruction = 256;
  static constexpr std::uint64_t kMostRounds = 16;
  static constexpr std::uint64_t kMostWords = 1U << 23;

  std::size_t words_;
  std::uint64_t rounds_ = 0;
  std::vector<std::uint64_t> bits_;
};

}  // namespace

std::optional<std::vector<bool>> sets_reaching(const Body& body, const Blocks& flow,
                                               const std::function<bool(Index)>& counts) {
  States states(body, flow);
  std::vector<bool> answer(body.size());
  const bool settled = states.settle([&] {
    bool changed = false;
    for (auto b = static_cast<Index>(flow.blocks().size()); b-- > 0;) {
      const Block& block = flow.blocks()[b];
      const Bits live = states.current();
      std::ranges::fill(live, 0);
      for (const Index successor : flow.successors(b)) unite(live, states.at(successor));
      for (Index i = block.end; i-- > block.begin;) {
        const Inst& inst = body[i];
        if (inst.op == Op::Get && counts(i)) assign(live, inst.variable, true);
        if (inst.op != Op::Set) continue;
        answer[i] = test(live, inst.variable);
        assign(live, inst.variable, false);
      }
      // Only a loop's header is read before it is written in the same round.
      changed |= unite(states.at(b), live) && body[block.begin].op == Op::Loop;
    }
    return changed;
  });
  if (!settled) return std::nullopt;
  return answer;
}

std::optional<std::vector<bool>> gets_reached(const Body& body, const Blocks& flow,
                                              Index parameters,
                                              const std::function<bool(Index)>& counts) {
  States states(body, flow);
  if (!states.affordable()) return std::nullopt;
  for (Index i = 0; i < parameters; ++i) assign(states.at(0), i, true);
  std::vector<bool> answer(body.size());
  const bool settled = states.settle([&] {
    bool changed = false;
    for (Index b = 0; b < flow.blocks().size(); ++b) {
      const Block& block = flow.blocks()[b];
      const Bits reached = states.current();
      std::ranges::copy(states.at(b), reached.begin());
      for (Index i = block.begin; i < block.end; ++i) {
        const Inst& inst = body[i];
        if (inst.op == Op::Get) answer[i] = test(reached, inst.variable);
        if (inst.op == Op::Set) assign(reached, inst.variable, counts(i));
      }
      for (const Index successor : flow.successors(b)) {
        changed |= unite(states.at(successor), reached) && successor <= b;
      }
    }
    return changed;
  });
  if (!settled) return std::nullopt;
  return answer;
}

Assignments::Assignments(const Body& body) : first_(body.variables.size() + 1) {
  for (const Inst& inst : body.code) {
    if (inst.op == Op::Set) ++first_[inst.variable];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  positions_.resize(first_.back());
  for (Index i = body.size(); i-- > 0;) {
    if (body[i].op == Op::Set) positions_[--first_[body[i].variable]] = i;
  }
}

bool Assignments::any(Index variable, Index first, Index last) const {
  const Index* end = positions_.data() + first_[variable + 1];
  const Index* found = std::lower_bound(positions_.data() + first_[variable], end, first);
  return found != end && *found <= last;
}

}  // namespace smelt::analysis
