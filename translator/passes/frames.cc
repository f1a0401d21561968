// Checks a function's stack frame, and the objects that its parameters point to, once on entry.
//
// A root is an i32 that can be computed on entry: from parameters, from globals as they are then,
// and by arithmetic that cannot trap. Take the accesses at a root plus constants, and let `base` be
// the address with the least constant. If base + n is within the memory, then none of those that
// end by base + n can wrap or trap, now or later, since a memory never shrinks.
//
// The checks have no effect. If one fails, the function hands over to an unchanged copy of itself
// before it has done anything, so it does not matter whether the root really was a pointer.
//
// That copy is slow, so a check must fail only in a program that is broken:
//
//   - The whole frame is checked. That fails if the stack has left the memory.
//   - Any other root may be a sentinel, or point to memory that is not there yet. It is checked
//     only for the accesses that are certain: they come before the function can return, grow the
//     memory or leave in some other way. If that fails, one of them is going to trap.
//   - Where products are parked in the frame, the other regions are checked to lie apart from it.
//     That fails for a pointer to the free part of the stack. analysis/aliases.h reads the result.
#include <algorithm>
#include <set>

#include "translator/analysis/addresses.h"
#include "translator/analysis/call_graph.h"
#include "translator/analysis/cost.h"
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

// The globals that some function lowers, and puts back as they were.
std::set<Index> find_stack_pointers(const Module& module) {
  std::set<Index> globals;
  for (const Function& function : module.functions) {
    const Body& body = function.body;
    std::set<Value> lowered;
    for (Index i = 0; i < body.size(); ++i) {
      if (body[i].op != Op::GlobalSet || body[body.arg(i, 0)].type != Type::I32) continue;
      const auto [root, constant] = split_constant(body, body.arg(i, 0));
      if (root == kNone || body[root].op != Op::GlobalGet || body[root].global != body[i].global)
        continue;
      if (static_cast<std::int32_t>(constant) < 0) lowered.insert(root);
      if (constant == 0 && lowered.contains(root)) globals.insert(body[i].global);
    }
  }
  return globals;
}

// Whether a program that works can go on from here without the accesses that follow, or with more
// memory for them.
bool is_way_out(const Inst& inst) {
  return inst.op == Op::Unwind || (has(inst.op, kGrows) && !is_direct_call(inst.op));
}

// Whether each function has such a way out, itself or in what it calls.
std::vector<bool> find_ways_out(const Module& module) {
  std::vector<bool> marked;
  marked.reserve(module.functions.size());
  for (const Function& function : module.functions)
    marked.push_back(function.imported || std::ranges::any_of(function.body.code, is_way_out));
  CallGraph(module).mark_callers(marked, [](Index, const CallGraph::Call&) { return true; });
  return marked;
}

struct Survey {
  std::set<Index> stack_pointers;
  std::vector<bool> has_way_out;
};

struct OnEntry {
  int depth = 0;  // zero if the value cannot be computed on entry
  bool from_stack_pointer = false;
  bool from_elsewhere = false;
};

std::vector<OnEntry> find_roots(const Survey& survey, const Body& body) {
  std::vector<OnEntry> roots(body.size());
  bool at_entry = true;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    at_entry = at_entry && !has_any(inst.op, kWrites | kControl);
    if (inst.type != Type::I32) continue;
    if (inst.op == Op::Const) {
      roots[i].depth = 1;
    } else if (at_entry && (inst.op == Op::Get || inst.op == Op::GlobalGet)) {
      const bool is_stack = inst.op == Op::GlobalGet && survey.stack_pointers.contains(inst.global);
      roots[i] = {1, is_stack, !is_stack};
    } else if (info(inst.op).flags == kPure && inst.operand_count == 2) {
      const OnEntry& x = roots[body.arg(i, 0)];
      const OnEntry& y = roots[body.arg(i, 1)];
      const int depth = std::max(x.depth, y.depth) + 1;
      if (x.depth > 0 && y.depth > 0 && depth <= kDeepestRoot) {
        roots[i] = {depth, x.from_stack_pointer || y.from_stack_pointer,
                    x.from_elsewhere || y.from_elsewhere};
      }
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
  std::int64_t lowest = INT64_MAX;  // constant
  std::int64_t end = INT64_MIN;
  bool is_on_stack = false;
  bool parks_products = false;

  [[nodiscard]] std::uint64_t size() const { return static_cast<std::uint64_t>(end - lowest); }
};

using Regions = std::map<std::pair<Index, Value>, Region>;  // by memory and root

// A position that only certain accesses dominate. A call that is followed by `unreachable` ends the
// program or reports a fault. It matters only if a loop may have run before it.
Index last_certain_position(const Survey& survey, const Body& body, const Flow& flow) {
  Index common = kNone;
  bool has_looped = false;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    has_looped |= inst.op == Op::Loop;
    const bool leaves = inst.op == Op::Return || is_way_out(inst) ||
                        (inst.op == Op::Call && survey.has_way_out[inst.function]);
    if (!leaves || (inst.op == Op::Call && !has_looped && body[i + 1].op == Op::Unreachable))
      continue;
    if (common == kNone) common = i;
    while (common != i && flow.block_of(common) != 0 && !flow.dominates(common, i)) {
      const Block& above = flow.blocks()[flow.blocks()[flow.block_of(common)].dominator];
      common = std::max(above.end, 1U) - 1;
    }
  }
  return common == kNone ? 0 : common;
}

bool stores_product(const Body& body, Index access) {
  return body[body.args(access).back()].op == Op::I128High;
}

Regions find_regions(const Module& module, const Survey& survey, const Body& body,
                     const Flow& flow) {
  const std::vector<OnEntry> roots = find_roots(survey, body);
  const Index common = last_certain_position(survey, body, flow);
  Regions regions;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    if (!has(inst.op, kAccesses) || inst.access != Access::Checked) continue;
    if (module.memories[inst.memory].limits.is64 || module.memories[inst.memory].shared) continue;
    const Displaced address = split_constant(body, body.arg(i, 0));
    if (address.root == kNone || roots[address.root].depth == 0) continue;
    const OnEntry& root = roots[address.root];
    const bool is_frame = root.from_stack_pointer && !root.from_elsewhere;
    const std::int64_t constant = static_cast<std::int32_t>(address.constant);
    const std::int64_t end = constant + static_cast<std::int64_t>(inst.offset) + inst.size;
    if (std::max(-constant, end) > (is_frame ? kLargestFrame : kLargestObject)) continue;

    Region& region = regions[{inst.memory, address.root}];
    region.members.push_back({i, constant, end});
    region.is_on_stack = root.from_stack_pointer;
    region.parks_products |= is_frame && stores_product(body, i);
    if (!is_frame && i != common && !flow.dominates(i, common)) continue;
    region.lowest = std::min(region.lowest, constant);
    region.end = std::max(region.end, end);
  }
  for (auto& [key, region] : regions) {
    std::erase_if(region.members, [&region](const Member& member) {
      return member.constant < region.lowest || member.end > region.end;
    });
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
      if (!module.memories[key.first].guarded || member.constant != region.lowest)
        gain += weight(member.position);
      // A product that is stored can then stay in registers.
      if (stores_product(body, member.position)) gain += 2 * weight(member.position);
    }
  }
  std::uint64_t cost = kCostOfCall + body.size() / kInstructionsPerGain;
  for (Index i = 0; i < body.size(); ++i)
    cost += has(body[i].op, kCalls) ? kCostOfCall * weight(i) : 0;
  return gain >= cost;
}

// Stands for the unchanged copy, until that has a number.
constexpr Index kFallback = kNone;

class Guard {
 public:
  explicit Guard(const Body& body)
      : body_(body), rewriter_(body), out_(rewriter_.out), failed_(out_.new_label()) {}

  void check(Index memory, Value root, const Region& region, Counts& counts) {
    rewriter_.stand_in_for(region.members[0].position);
    const Value base =
        out_.op(Op::I32Add, {on_entry(root), out_.i32(static_cast<std::uint64_t>(region.lowest))});
    const Value end =
        out_.op(Op::I64Add, {out_.op(Op::I64ExtendI32U, {base}), out_.i64(region.size())});
    const Value size = out_.add({.op = Op::MemoryBytes, .type = Type::I64, .memory = memory});
    out_.br_if(out_.op(Op::I64GtU, {end, size}), failed_, Hint::Unlikely);
    for (const Member& member : region.members) {
      Inst inst = body_[member.position];
      inst.offset += static_cast<std::uint64_t>(member.constant - region.lowest);
      inst.mark(Access::Safe, Reason::Tested);
      changed_[member.position] = {inst, base};
    }
    counts.add("accesses checked on entry", region.members.size());
  }

  // Two ranges overlap if the last byte of one is in the other, or not far enough past its end.
  void check_apart(Value root, const Region& region, Value frame_root, const Region& frame) {
    const Value distance = out_.op(Op::I32Sub, {on_entry(root), on_entry(frame_root)});
    const auto to_last = static_cast<std::uint64_t>(region.end - 1 - frame.lowest);
    const Value last = out_.op(Op::I32Add, {distance, out_.i32(to_last)});
    const Value limit = out_.i32(frame.size() + region.size() - 1);
    out_.br_if(out_.op(Op::I32LtU, {last, limit}), failed_, Hint::Unlikely);
  }

  Body finish(const Signature& signature) {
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
        out_.add({.op = Op::Call, .type = signature.result_type(), .function = kFallback}, values);
    values.clear();
    for (Index k = 0; k < signature.results.size(); ++k) {
      const Inst result = {.op = Op::Result, .type = signature.results[k].type, .member = k};
      values.push_back(signature.results.size() == 1 ? call : out_.add(result, {call}));
    }
    out_.add({.op = Op::Return}, values);
    return rewriter_.finish();
  }

 private:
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

// Empty if the checks would gain nothing.
Body add_checks(const Module& module, const Survey& survey, const Signature& signature,
                const Body& body, Counts& counts) {
  if (body.contains(Op::TailCall) || body.contains(Op::TailCallIndirect)) return {};
  const Flow flow(body);
  const Regions regions = find_regions(module, survey, body, flow);
  if (!is_worthwhile(module, body, flow, regions)) return {};

  Guard guard(body);
  for (const auto& [key, region] : regions) guard.check(key.first, key.second, region, counts);
  for (const auto& [at, frame] : regions) {
    // Anything that reaches above the stack pointer may be an object of the caller's.
    if (!frame.parks_products || body[at.second].op != Op::GlobalGet || frame.end > 0) continue;
    for (const auto& [key, region] : regions) {
      if (region.is_on_stack || key.first != at.first) continue;
      guard.check_apart(key.second, region, at.second, frame);
      counts.add("regions checked to be apart from the frame");
    }
  }
  Body guarded = guard.finish(signature);
  remove_dead_code(guarded);
  return guarded;
}

}  // namespace

void check_frames(Module& module, Counts& counts) {
  if (module.memories.empty()) return;
  const Survey survey = {find_stack_pointers(module), find_ways_out(module)};
  std::vector<Body> guarded(module.functions.size());
  for_optimized_bodies(module, [&](Index f, const Body& body) {
    guarded[f] = add_checks(module, survey, module.signature_of(f), body, counts);
  });
  for (Index f = 0; f < guarded.size(); ++f) {
    if (guarded[f].size() == 0) continue;
    for (Inst& inst : guarded[f].code) {
      if (inst.op == Op::Call && inst.function == kFallback)
        inst.function = static_cast<Index>(module.functions.size());
    }
    Function fallback;
    fallback.type = module.functions[f].type;
    fallback.may_throw = module.functions[f].may_throw;
    fallback.local_names = module.functions[f].local_names;
    fallback.code_start = module.functions[f].code_start;
    fallback.code_size = module.functions[f].code_size;
    fallback.fallback_for = f;
    fallback.body = std::exchange(module.functions[f].body, std::move(guarded[f]));
    fallback.tier = cheapest_tier(module, fallback);
    module.functions.push_back(std::move(fallback));
    counts.add("functions with checks on entry");
  }
}

}  // namespace smelt::passes
