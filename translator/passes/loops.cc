// Checks a counted loop's accesses once, in front of it, and then runs a copy without checks.
//
// The loop is innermost, has one branch back, and writes only variables, globals and memory. Its
// exit test compares a counter that moves by a constant with an invariant, so the last iteration K
// can be worked out beforehand; other exits can only end it sooner. An address that moves by a
// constant stride is then within a known range for the whole loop. If that range, taken over true
// integers, lies in the memory, no sum in it wraps and no access traps. Those accesses become Safe,
// with addresses of pointer width, which the C compiler can vectorise or turn into memset and
// memcpy.
//
// An address or limit may come from a load whose own address does not change, such as a pointer
// kept in a stack slot. It is loaded once, after a check of its bounds, and is invariant if no
// store's range overlaps it: by induction, each iteration then computes the addresses that were
// checked.
//
// The checks have no effect, and if any fails the original loop runs. Whether stores overlap other
// accesses does not matter here: the copy makes them in the same order, and the C compiler tests
// for overlap before it reorders them.
//
// A loop over vectors may get a second copy, for targets with wider ones. pairs.cc explains it.
#include <algorithm>

#include "translator/passes/loop_guard.h"
#include "translator/passes/pairs.h"
#include "translator/passes/passes.h"
#include "translator/passes/reroll.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr Index kLongestLoop = 600;
constexpr std::size_t kMostWalks = 12;
constexpr std::size_t kMostSteadyLoads = 16;

// A search, which leaves on what it finds, cannot be vectorised and is often short.
bool is_search(const Body& body, const Flow& flow, const CountedLoop& analysis) {
  for (Index i = analysis.loop.begin; i < analysis.latch; ++i) {
    if (i == analysis.exit.branch) continue;
    if (has(body[i].op, kEnds) && body.targets(i).empty()) return true;
    for (const Index label : body.targets(i)) {
      const Index target = flow.position_of(label);
      if (target < analysis.loop.begin || target > analysis.latch) return true;
    }
  }
  return analysis.exit.branch != analysis.latch && body[analysis.latch].op == Op::BrIf;
}

bool is_worthwhile(const Module& module, const Body& body, const Flow& flow,
                   const CountedLoop& analysis) {
  const auto is_guarded = [&](const Walk& walk) { return module.memories[walk.memory].guarded; };
  if (std::ranges::all_of(analysis.walks, is_guarded) && is_search(body, flow, analysis))
    return false;
  std::size_t freed = 0;
  bool moves = false;
  for (const Walk& walk : analysis.walks) {
    moves |= walk.stride != 0;
    for (const Walk::Member& member : walk.members)
      freed += body[member.position].access == Access::Checked ? 1 : 0;
  }
  return moves && freed > analysis.other_accesses && analysis.walks.size() <= kMostWalks &&
         analysis.assumed_steady.size() <= kMostSteadyLoads;
}

class FastLoop {
 public:
  FastLoop(const Body& body, Rewriter& rewriter, const CountedLoop& analysis, Index failed)
      : body_(body),
        rewriter_(rewriter),
        out_(rewriter.out),
        analysis_(analysis),
        guard_(body, rewriter, analysis, failed),
        iteration_(out_.new_variable(Type::I64)) {
    for (std::size_t w = 0; w < analysis.walks.size(); ++w) {
      for (const Walk::Member& member : analysis.walks[w].members)
        members_[member.position] = {w, member.offset};
    }
    for (Index i = analysis.loop.begin; i < analysis.loop.end; ++i) {
      if (body[i].op == Op::Label || body[i].op == Op::Loop)
        labels_[body[i].label] = out_.new_label();
      if (body[i].access == Access::Covered && !members_.contains(i)) follow_cover(i);
    }
  }

  // These return whether control can fall out of the loop's end.
  bool write_copy() {
    const Value k = open();
    bool falls_through = true;
    for (Index i = analysis_.loop.begin + 1; i < analysis_.loop.end; ++i) {
      rewriter_.stand_in_for(i);
      if (i == analysis_.latch) out_.set(iteration_, out_.op(Op::I64Add, {k, out_.i64(1)}));
      if (i == analysis_.exit.branch) {
        const Op test = analysis_.exit.taken_to_continue ? Op::I64Ne : Op::I64Eq;
        out_.br_if(out_.op(test, {k, guard_.last_round}), label(body_[i].label));
      } else {
        write(i, k, 1);
      }
      falls_through = !has(body_[i].op, kEnds);
    }
    close();
    return falls_through;
  }

  bool write_rerolled(const Rerolled& rerolled) {
    const Value iterations = out_.op(Op::I64Add, {guard_.last_round, out_.i64(1)});
    const Value total = out_.op(Op::I64Mul, {iterations, out_.i64(rerolled.copies)});
    const auto in_copy = [&](Value value) {
      return std::ranges::binary_search(rerolled.first_copy, value);
    };
    for (const Index i : rerolled.first_copy) {
      for (const Value operand : body_.args(i).subspan(members_.contains(i) ? 1 : 0)) {
        if (!in_copy(operand)) rewriter_.replace(operand, guard_.first(operand));
      }
    }

    const Value k = open();
    for (const Index i : rerolled.first_copy) write(i, k, rerolled.copies);
    rewriter_.stand_in_for(analysis_.latch);
    for (const auto& [variable, value] : rerolled.carried) out_.set(variable, rewriter_[value]);
    const Value next = out_.op(Op::I64Add, {k, out_.i64(1)});
    out_.set(iteration_, next);
    out_.br_if(out_.op(Op::I64Ne, {next, total}), header());
    close();
    guard_.move_counters();
    return true;
  }

 private:
  [[nodiscard]] Index header() const { return label(body_[analysis_.loop.begin].label); }
  [[nodiscard]] Index label(Index old) const {
    return labels_.contains(old) ? labels_.at(old) : old;
  }

  Value open() {
    out_.set(iteration_, out_.i64(0));
    out_.add({.op = Op::Loop, .label = header(), .is_bounded = 1});
    return out_.get(iteration_);
  }

  void close() {
    rewriter_.stand_in_for(analysis_.loop.end);
    out_.add({.op = Op::EndLoop, .label = header()});
  }

  // A member's address changes, so an access that it covers has to join its walk to stay covered.
  void follow_cover(Index access) {
    const Reach reach(body_, access);
    for (const auto& [position, place] : members_) {
      const Reach cover(body_, position);
      if (!cover.covers(reach)) continue;
      members_[access] = {place.first, place.second - cover.offset + reach.offset};
      return;
    }
  }

  // Copies an instruction for iteration k, of which there are `parts` to each original one.
  void write(Index i, Value k, unsigned parts) {
    Inst inst = body_[i];
    rewriter_.stand_in_for(i);
    if (analysis_.assumed_steady.contains(i)) {
      rewriter_.replace(i, guard_.first(i));
    } else if (const auto member = members_.find(i); member != members_.end()) {
      const auto [walk, offset] = member->second;
      const Value address = guard_.address(walk, k, analysis_.walks[walk].stride / parts,
                                           static_cast<std::int64_t>(offset));
      inst.offset = 0;
      inst.mark(Access::Safe, Reason::LoopGuard);
      rewriter_.copy_access(i, inst, address);
    } else {
      if (inst.has_label()) inst.label = label(inst.label);
      if (inst.op == Op::BrTable) {
        std::vector<Index> targets;
        for (const Index target : body_.targets(i)) targets.push_back(label(target));
        inst.branch_table = out_.branch_tables.size();
        out_.branch_tables.push_back(std::move(targets));
      }
      rewriter_.copy(i, inst);
    }
  }

  const Body& body_;
  Rewriter& rewriter_;
  Body& out_;
  const CountedLoop& analysis_;
  LoopGuard guard_;
  Index iteration_;
  std::map<Index, std::pair<std::size_t, std::uint64_t>> members_;  // the walk and the offset
  std::map<Index, Index> labels_;
};

std::optional<CountedLoop> analyse(const Module& module, const Body& body, const Flow& flow,
                                   const Loop& loop) {
  if (!loop.innermost || loop.end - loop.begin > kLongestLoop) return std::nullopt;
  for (const bool steady_loads : {true, false}) {
    auto analysis = CountedLoop::of(module, body, flow, loop, steady_loads);
    if (analysis && is_worthwhile(module, body, flow, *analysis)) return analysis;
  }
  return std::nullopt;
}

void version(const Body& body, Rewriter& rewriter, const CountedLoop& analysis, Counts& counts) {
  Body& out = rewriter.out;
  const Index exact = out.new_label();
  const Index done = out.new_label();
  const std::optional<Rerolled> rerolled = reroll(body, analysis);
  rewriter.stand_in_for(analysis.loop.begin);
  if (const std::optional<Pairing> pairing = plan_pairs(body, analysis, rerolled)) {
    const Index narrow = out.new_label();
    out.br_if(out.op(Op::I32Eqz, {out.op(Op::HasV256)}), narrow);
    write_pairs(body, rewriter, analysis, *pairing, exact, done);
    rewriter.stand_in_for(analysis.loop.begin);
    out.place(narrow);
    counts.add("vector loops paired");
  }
  FastLoop fast(body, rewriter, analysis, exact);
  const bool falls_through = rerolled ? fast.write_rerolled(*rerolled) : fast.write_copy();
  if (falls_through) out.br(done);
  out.place(exact);
  for (Index i = analysis.loop.begin; i <= analysis.loop.end; ++i) rewriter.copy(i);
  if (falls_through) out.place(done);
  counts.add("loops versioned");
  if (rerolled) counts.add("loops rerolled");
  counts.add("loads lifted out of loops", analysis.assumed_steady.size());
}

// Vectorising a loop costs the C compiler as much as hundreds of other instructions. So a function
// gets only so many copies.
constexpr Index kLeastAllowed = 48;
constexpr Index kInstructionsForEachMore = 200;

}  // namespace

void version_loops(Module& module, Counts& counts) {
  for_optimized_bodies(module, [&](Index, Body& body) {
    if (!body.contains(Op::Loop)) return;
    const Flow flow(body);
    std::optional<Rewriter> rewriter;
    Index next = 0;
    Index allowed = kLeastAllowed + body.size() / kInstructionsForEachMore;
    for (const Loop& loop : flow.loops().all()) {
      if (allowed == 0) break;
      const std::optional<CountedLoop> analysis = analyse(module, body, flow, loop);
      if (!analysis) continue;
      --allowed;
      if (!rewriter) rewriter.emplace(body);
      for (; next < loop.begin; ++next) rewriter->copy(next);
      version(body, *rewriter, *analysis, counts);
      next = loop.end + 1;
    }
    if (rewriter) {
      for (; next < body.size(); ++next) rewriter->copy(next);
      body = rewriter->finish();
    }
    remove_dead_code(body);
  });
}

}  // namespace smelt::passes
