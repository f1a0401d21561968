// Checks a function's stack frame, and the objects that its parameters point to, once on entry.
//
// A root is an i32 that can be computed on entry: from parameters, from globals as they are then,
// and by arithmetic that cannot trap. Take the accesses at a root plus constants, and let `base` be
// the address with the least constant. If base + n is within the memory, then none of those that
// end by base + n can wrap or trap, now or later, since a memory never shrinks. If base + d is
// merely below 2^32, the sums up to d do not wrap, and their constants can be offsets.
//
// The checks have no effect. If one fails, the function hands over to an unchanged copy of itself
// before it has done anything, so it does not matter whether the root really was a pointer. That
// copy is slow, so a check asks only for what a working program has: the whole frame, but of a
// parameter just the accesses on every path to a return.
#include <algorithm>

#include "translator/analysis/addresses.h"
#include "translator/analysis/flow.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::int64_t kLargestObject = 4 << 10;
constexpr std::int64_t kLargestFrame = 256 << 10;
constexpr int kDeepestRoot = 4;
constexpr std::size_t kFewestAccesses = 3;  // for each root

struct OnEntry {
  int depth = 0;  // zero if the value cannot be computed on entry
  bool from_global = false;
};

std::vector<OnEntry> find_roots(const Body& body) {
  std::vector<OnEntry> roots(body.size());
  bool at_entry = true;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    at_entry = at_entry && !has_any(inst.op, kWrites | kControl);
    if (inst.type != Type::I32) continue;
    if (inst.op == Op::Const || (at_entry && (inst.op == Op::Get || inst.op == Op::GlobalGet))) {
      roots[i] = {1, inst.op == Op::GlobalGet};
    } else if (info(inst.op).flags == kPure && inst.operand_count == 2) {
      const OnEntry& x = roots[body.arg(i, 0)];
      const OnEntry& y = roots[body.arg(i, 1)];
      const int depth = std::max(x.depth, y.depth) + 1;
      if (x.depth > 0 && y.depth > 0 && depth <= kDeepestRoot)
        roots[i] = {depth, x.from_global || y.from_global};
    }
  }
  return roots;
}

struct Member {
  Index position;
  std::int64_t constant;
  std::int64_t end;  // of the access, from the root
};

struct Region {
  std::vector<Member> members;
  std::int64_t lowest = INT64_MAX;   // constant
  std::int64_t highest = INT64_MIN;  // constant
  std::int64_t safe_end = INT64_MIN;
};

using Regions = std::map<std::pair<Index, Value>, Region>;  // by memory and root

// A position that only what runs on every path to a return dominates.
Index last_common_position(const Body& body, const Flow& flow) {
  Index common = kNone;
  for (Index i = 0; i < body.size(); ++i) {
    if (body[i].op != Op::Return) continue;
    if (common == kNone) common = i;
    while (common != i && flow.block_of(common) != 0 && !flow.dominates(common, i)) {
      const Block& above = flow.blocks()[flow.blocks()[flow.block_of(common)].dominator];
      common = std::max(above.end, 1U) - 1;
    }
  }
  return common == kNone ? 0 : common;
}

Regions find_regions(const Module& module, const Body& body, const Flow& flow) {
  const std::vector<OnEntry> roots = find_roots(body);
  const Index common = last_common_position(body, flow);
  Regions regions;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    if (!has(inst.op, kAccesses) || inst.access != Access::Checked) continue;
    if (module.memories[inst.memory].limits.is64 || module.memories[inst.memory].shared) continue;
    const Displaced address = split_constant(body, body.arg(i, 0));
    if (address.root == kNone || roots[address.root].depth == 0) continue;
    const bool is_frame = roots[address.root].from_global;
    const std::int64_t constant = static_cast<std::int32_t>(address.constant);
    const std::int64_t end = constant + static_cast<std::int64_t>(inst.offset) + inst.size;
    if (constant < (is_frame ? -kLargestFrame : 0) ||
        end > (is_frame ? kLargestFrame : kLargestObject))
      continue;

    Region& region = regions[{inst.memory, address.root}];
    region.members.push_back({i, constant, end});
    region.lowest = std::min(region.lowest, constant);
    region.highest = std::max(region.highest, constant);
    if (is_frame || i == common || flow.dominates(i, common))
      region.safe_end = std::max(region.safe_end, end);
  }
  std::erase_if(regions,
                [](const auto& entry) { return entry.second.members.size() < kFewestAccesses; });
  return regions;
}

// The copy costs compile time and the checks cost every call, so there has to be a fair amount to
// gain, and not be dwarfed by the calls that the function makes. What is in a loop counts for more.
bool is_worthwhile(const Module& module, const Body& body, const Flow& flow,
                   const Regions& regions) {
  constexpr std::uint64_t kLoopWeight = 8;
  constexpr std::uint64_t kCostOfCall = 4;
  constexpr std::uint64_t kInstructionsPerGain = 50;
  const auto weight = [&](Index position) -> std::uint64_t {
    const Index depth = flow.loops().depth(position);
    if (depth == 0) return 1;
    return depth == 1 ? kLoopWeight : kLoopWeight * kLoopWeight;
  };
  std::uint64_t gain = 0;
  for (const auto& [key, region] : regions) {
    for (const Member& member : region.members) {
      const bool saves_check = member.end <= region.safe_end && !module.memories[key.first].guarded;
      if (saves_check || member.constant != region.lowest) gain += weight(member.position);
      // A product that is stored can then stay in registers.
      if (body[body.args(member.position).back()].op == Op::I128High)
        gain += 2 * weight(member.position);
    }
  }
  std::uint64_t cost = kCostOfCall + body.size() / kInstructionsPerGain;
  for (Index i = 0; i < body.size(); ++i)
    cost += has(body[i].op, kCalls) ? kCostOfCall * weight(i) : 0;
  return gain >= cost;
}

class Guard {
 public:
  explicit Guard(const Body& body)
      : body_(body), rewriter_(body), out_(rewriter_.out), failed_(out_.new_label()) {}

  void check(Index memory, Value root, const Region& region, Counts& counts) {
    rewriter_.stand_in_for(region.members[0].position);
    const Value base =
        out_.op(Op::I32Add, {on_entry(root), out_.i32(static_cast<std::uint64_t>(region.lowest))});
    if (region.safe_end != INT64_MIN) {
      const Value end = out_.op(
          Op::I64Add, {out_.op(Op::I64ExtendI32U, {base}), distance(region, region.safe_end)});
      const Value size = out_.add({.op = Op::MemoryBytes, .type = Type::I64, .memory = memory});
      out_.br_if(out_.op(Op::I64GtU, {end, size}), failed_, Hint::Unlikely);
    }
    if (region.highest >= region.safe_end && region.highest > region.lowest) {
      const Value greatest =
          out_.i32(UINT32_MAX - static_cast<std::uint64_t>(region.highest - region.lowest));
      out_.br_if(out_.op(Op::I32GtU, {base, greatest}), failed_, Hint::Unlikely);
    }
    for (const Member& member : region.members) {
      Inst inst = body_[member.position];
      inst.offset += static_cast<std::uint64_t>(member.constant - region.lowest);
      if (member.end <= region.safe_end) inst.mark(Access::Safe, Reason::Tested);
      changed_[member.position] = {inst, base};
      counts.add(inst.access == Access::Safe ? "accesses checked on entry"
                                             : "address sums checked on entry");
    }
  }

  Body finish(Index fallback, const Signature& signature) {
    for (Index i = 0; i < body_.size(); ++i) {
      if (const auto found = changed_.find(i); found != changed_.end()) {
        rewriter_.copy_access(i, found->second.first, found->second.second);
      } else if (const auto early = early_.find(i); early != early_.end()) {
        rewriter_.replace(i, early->second);
      } else {
        rewriter_.copy(i);
      }
    }
    rewriter_.stand_in_for(0);
    out_.place(failed_);
    std::vector<Value> values;
    values.reserve(signature.params.size());
    for (Index k = 0; k < signature.params.size(); ++k) values.push_back(out_.get(k));
    const Value call =
        out_.add({.op = Op::Call, .type = signature.result_type(), .function = fallback}, values);
    values.clear();
    for (Index k = 0; k < signature.results.size(); ++k) {
      const Inst result = {.op = Op::Result, .type = signature.results[k].type, .member = k};
      values.push_back(signature.results.size() == 1 ? call : out_.add(result, {call}));
    }
    out_.add({.op = Op::Return}, values);
    return rewriter_.finish();
  }

 private:
  Value distance(const Region& region, std::int64_t to) {
    return out_.i64(static_cast<std::uint64_t>(to - region.lowest));
  }

  // NOLINTNEXTLINE(misc-no-recursion): at most kDeepestRoot deep
  Value on_entry(Value value) {
    if (const auto found = early_.find(value); found != early_.end()) return found->second;
    std::vector<Value> operands;
    for (const Value operand : body_.args(value)) operands.push_back(on_entry(operand));
    return early_[value] = out_.add(body_[value], operands);
  }

  const Body& body_;
  Rewriter rewriter_;
  Body& out_;
  Index failed_;
  std::map<Value, Value> early_;
  std::map<Index, std::pair<Inst, Value>> changed_;
};

}  // namespace

void check_frames(Module& module, Counts& counts) {
  const auto original_count = static_cast<Index>(module.functions.size());
  for (Index f = 0; f < original_count; ++f) {
    const Body& body = module.functions[f].body;
    if (body.size() == 0 || body.contains(Op::TailCall) || body.contains(Op::TailCallIndirect))
      continue;
    const Flow flow(body);
    const Regions regions = find_regions(module, body, flow);
    if (!is_worthwhile(module, body, flow, regions)) continue;

    Guard guard(body);
    for (const auto& [key, region] : regions) guard.check(key.first, key.second, region, counts);
    Body guarded =
        guard.finish(static_cast<Index>(module.functions.size()), module.signature_of(f));
    remove_dead_code(guarded);

    Function fallback;
    fallback.type = module.functions[f].type;
    fallback.may_throw = module.functions[f].may_throw;
    fallback.fallback_for = f;
    fallback.body = std::exchange(module.functions[f].body, std::move(guarded));
    module.functions.push_back(std::move(fallback));
    counts.add("functions with checks on entry");
  }
}

}  // namespace smelt::passes
