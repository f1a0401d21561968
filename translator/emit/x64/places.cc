#include "translator/emit/x64/places.h"

#include <algorithm>
#include <numeric>
#include <queue>

#include "translator/analysis/dataflow.h"
#include "translator/analysis/lifetimes.h"

namespace smelt::emit::x64 {
namespace {

using namespace ir;
using Kind = Place::Kind;

constexpr std::array kVariableRegisters = {Reg::Rbx, Reg::R12, Reg::R13};

// A call's own operands get only the last three. Nothing is passed in r10 or r11, and rdi is filled
// last, so putting one argument in place cannot overwrite another.
constexpr std::array kValueRegisters = {Reg::Rsi, Reg::R8, Reg::R9, Reg::Rdi, Reg::R10, Reg::R11};
constexpr std::size_t kFirstOperandRegister = 3;

constexpr std::int32_t kSavedBytes = 48;
constexpr std::uint64_t kLeastWeightForRegister = 4;  // saving one is not free

bool is_wide(Type type) { return size_of(type) > 8; }

class Assigner {
 public:
  Assigner(const Body& body, const std::vector<bool>& calls)
      : body_(body),
        calls_(calls),
        loops_(body),
        assignments_(body),
        uses_(body.use_counts()),
        needed_until_(analysis::needed_until(body, loops_)),
        calls_before_(body.size() + 1) {
    std::inclusive_scan(calls.begin(), calls.end(), calls_before_.begin() + 1, std::plus(),
                        Index{0});
    places_.variables.resize(body.variables.size());
    places_.values.resize(body.size());
    places_.saved = {kSelf, kMemoryBase};
  }

  Places run() {
    place_variables();
    std::int32_t argument_bytes = 0;
    for (Value value = 0; value < body_.size(); ++value) {
      if (calls_[value]) argument_bytes = std::max(argument_bytes, 16 * body_[value].operand_count);
      if (uses_[value] != 0) places_.values[value] = place_value(value);
    }
    places_.bottom = aligned_end() - argument_bytes;
    return std::move(places_);
  }

 private:
  struct Lease {
    Index until;
    std::int32_t offset;
    bool is_wide;
    bool operator<(const Lease& other) const {
      return until != other.until ? until > other.until : offset < other.offset;
    }
  };

  [[nodiscard]] std::int32_t aligned_end() const { return end_ - (end_ % 16 != 0 ? 8 : 0); }

  Place new_slot(Type type) {
    end_ -= is_wide(type) ? 16 : 8;
    return {.kind = Kind::Frame, .offset = end_};
  }

  void place_variables() {
    constexpr Index kDeepestCounted = 6;
    std::vector<std::uint64_t> weights(body_.variables.size());
    for (Index i = 0; i < body_.size(); ++i) {
      if (body_[i].op != Op::Get && body_[i].op != Op::Set) continue;
      weights[body_[i].variable] += 1U << 2 * std::min(loops_.depth(i), kDeepestCounted);
    }
    for (const Reg reg : kVariableRegisters) {
      Index best = kNone;
      for (Index v = 0; v < weights.size(); ++v) {
        if (is_wide(body_.variables[v]) || weights[v] < kLeastWeightForRegister) continue;
        if (best == kNone || weights[v] > weights[best]) best = v;
      }
      if (best == kNone) break;
      places_.variables[best] = {.kind = Kind::Register, .reg = reg};
      places_.saved.push_back(reg);
      weights[best] = 0;
    }
    places_.variables_top = end_;
    for (Index v = 0; v < weights.size(); ++v) {
      if (weights[v] != 0) places_.variables[v] = new_slot(body_.variables[v]);
    }
    places_.variables_bottom = end_ = aligned_end();
  }

  [[nodiscard]] bool stays_in_flags(Value value) const {
    const Index next = value + 1;
    const Op user = body_[next].op;
    return has(body_[value].op, kCompares) && !calls_[value] && !calls_[next] &&
           uses_[value] == 1 && (user == Op::BrIf || user == Op::Select || user == Op::I32Eqz) &&
           body_.args(next).back() == value;
  }

  Place place_value(Value value) {
    const Inst& inst = body_[value];
    const Index until = needed_until_[value];
    if (inst.op == Op::Const && !is_wide(inst.type)) return {.kind = Kind::Constant};
    if (stays_in_flags(value)) return {.kind = Kind::Flags};

    // A variable serves as the place of a value that it holds for as long as that is needed.
    if (inst.op == Op::Get && !assignments_.any(inst.variable, value, until - 1))
      return places_.variables[inst.variable];
    const Index next = value + 1;
    if (body_[next].op == Op::Set && body_.arg(next, 0) == value &&
        !assignments_.any(body_[next].variable, next + 1, until - 1)) {
      return places_.variables[body_[next].variable];
    }

    const bool outlives_a_call = calls_before_[until] != calls_before_[next];
    if (!is_wide(inst.type) && !outlives_a_call) {
      for (std::size_t r = calls_[until] ? kFirstOperandRegister : 0; r < busy_until_.size(); ++r) {
        if (busy_until_[r] > value) continue;
        busy_until_[r] = until;
        return {.kind = Kind::Register, .reg = kValueRegisters[r]};
      }
    }
    return lease_slot(value);
  }

  Place lease_slot(Value value) {
    for (; !leases_.empty() && leases_.top().until <= value; leases_.pop())
      free_slots_[leases_.top().is_wide ? 1 : 0].push_back(leases_.top().offset);
    const Type type = body_[value].type;
    std::vector<std::int32_t>& free = free_slots_[is_wide(type) ? 1 : 0];
    if (free.empty()) free.push_back(new_slot(type).offset);
    const Place place = {.kind = Kind::Frame, .offset = free.back()};
    free.pop_back();
    leases_.push({needed_until_[value], place.offset, is_wide(type)});
    return place;
  }

  const Body& body_;
  const std::vector<bool>& calls_;
  analysis::LoopForest loops_;
  analysis::Assignments assignments_;
  std::vector<Index> uses_;
  std::vector<Index> needed_until_;
  std::vector<Index> calls_before_;
  Places places_;
  std::int32_t end_ = -kSavedBytes;
  std::array<Index, kValueRegisters.size()> busy_until_ = {};
  std::priority_queue<Lease> leases_;
  std::array<std::vector<std::int32_t>, 2> free_slots_;  // narrow and wide
};

}  // namespace

Places assign_places(const Body& body, const std::vector<bool>& calls) {
  return Assigner(body, calls).run();
}

}  // namespace smelt::emit::x64
