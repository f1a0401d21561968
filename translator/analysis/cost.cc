// Parts of LLVM take time that grows with the square of something, or recurse on it. Each measure
// here stands for some of them. The limits are above what compilers of C, Rust and Go emit, so that
// an interpreter's loop or an unrolled cipher stays whole. What Asyncify makes can pass them.
#include "translator/analysis/cost.h"

#include <algorithm>

#include "translator/analysis/flow.h"
#include "translator/analysis/lifetimes.h"

namespace smelt::analysis {
namespace {

using namespace ir;

constexpr Index kMostInstructions = 80'000;

// For selecting, scheduling and allocating registers.
constexpr Index kLongestBlock = 6'000;
constexpr Index kMostValuesAtOnce = 400;

// For all that follows values through merges.
constexpr std::uint64_t kMostVariables = 400;
constexpr std::uint64_t kMostMergesTimesVariables = 2'000'000;
constexpr std::uint64_t kMostMergesTimesDensity = 350;

// What is known at a place is gathered from the tests and loops on every path to it.
constexpr Index kMostTestsOnTheWay = 300;
constexpr Index kMostLoopsOnTheWay = 40;
constexpr std::size_t kMostLoops = 400;
constexpr Index kDeepestLoop = 24;

constexpr Index kMostLoopsInPart = 12;
constexpr Index kHighestNestInPart = 8;

bool has_costly_merges(const Body& body) {
  std::vector<bool> is_set(body.variables.size());
  std::uint64_t merges = 0;
  for (const Inst& inst : body.code) {
    if (inst.op == Op::Label || inst.op == Op::Loop) ++merges;
    if (inst.op == Op::Set) is_set[inst.variable] = true;
  }
  const auto variables = static_cast<std::uint64_t>(std::count(is_set.begin(), is_set.end(), true));
  return variables > kMostVariables || merges * variables > kMostMergesTimesVariables ||
         merges * merges / body.size() > kMostMergesTimesDensity;
}

bool has_costly_paths(const Body& body, const Flow& flow) {
  struct Way {
    Index tests = 0;
    Index loops = 0;
  };
  std::vector<Way> ways;
  for (const Block& block : flow.blocks()) {
    Way way = block.dominator == kNone ? Way{} : ways[block.dominator];
    for (Index i = block.begin; i < block.end; ++i) {
      const Op op = body[i].op;
      if (op == Op::BrIf || (has(op, kTraps) && !has(op, kCalls))) ++way.tests;
      if (op == Op::Loop) ++way.loops;
    }
    if (way.tests > kMostTestsOnTheWay || way.loops > kMostLoopsOnTheWay ||
        block.end - block.begin > kLongestBlock) {
      return true;
    }
    ways.push_back(way);
  }
  return false;
}

// The first positions of the inner loops that have exactly the most levels that a part may hold. A
// cut there opens every loop around them.
std::vector<Index> tops_of_nests(const LoopForest& loops) {
  const std::vector<Loop>& all = loops.all();
  std::vector<Index> heights(all.size(), 1);
  std::vector<Index> tops;
  for (std::size_t k = all.size(); k-- > 0;) {
    if (all[k].parent == kNone) continue;
    heights[all[k].parent] = std::max(heights[all[k].parent], heights[k] + 1);
    if (heights[k] == kHighestNestInPart) tops.push_back(all[k].begin);
  }
  std::ranges::reverse(tops);
  return tops;
}

// Lower is better. The best place is in no loop, and where control cannot fall through.
Index harm_of_cut(const Body& body, const LoopForest& loops, Index position) {
  const Index depth = loops.depth(position) - (body[position].op == Op::Loop ? 1 : 0);
  if (has(body[position - 1].op, kEnds)) return 3 * depth;
  return 3 * depth + (has(body[position].op, kControl) ? 1 : 2);
}

// Short parts compile faster, but a cut in a loop is crossed again and again.
Index next_cut(const Body& body, const LoopForest& loops, Index begin, Index end, Index size) {
  const Index shortest = (size + 9) / 10;
  Index best = begin + shortest;
  Index loop_count = 0;
  for (Index i = begin; i < end; ++i) {
    if (body[i].op == Op::EndLoop) ++loop_count;
    if (i < best) continue;
    if (harm_of_cut(body, loops, i) <= harm_of_cut(body, loops, best)) best = i;
    const Index longest = harm_of_cut(body, loops, best) < 3 ? 2 * shortest : size;
    if (i - begin >= longest || loop_count > kMostLoopsInPart) return best;
  }
  return end;
}

}  // namespace

Tier cheapest_tier(const Module& module, const Function& function) {
  const auto needs_c = [](const Inst& inst) {
    return inst.type == Type::Tuple || has(inst.op, kCalls | kEnds);
  };
  const bool is_possible = module.allows_machine_code &&
                           module.types[function.type].results.size() <= 1 &&
                           std::ranges::none_of(function.body.code, needs_c);
  return is_possible ? Tier::Machine : Tier::Unoptimized;
}

bool is_giant(const Body& body) {
  if (body.size() < 2 * kDeepestLoop) return false;
  if (body.size() > kMostInstructions || has_costly_merges(body)) return true;
  const Flow flow(body);
  const std::vector<Loop>& loops = flow.loops().all();
  return loops.size() > kMostLoops || has_costly_paths(body, flow) ||
         std::ranges::any_of(loops, [](const Loop& loop) { return loop.depth > kDeepestLoop; }) ||
         most_values_at_once(body, flow.loops()) > kMostValuesAtOnce;
}

std::vector<Index> choose_cuts(const Body& body, const LoopForest& loops, Index part_size) {
  const Index size = part_size == 0 ? kLongestPart : std::min(part_size, kLongestPart);
  std::vector<Index> ends = tops_of_nests(loops);
  ends.push_back(body.size());
  std::vector<Index> cuts;
  Index begin = 0;
  for (const Index end : ends) {
    while (begin < end) cuts.push_back(begin = next_cut(body, loops, begin, end, size));
  }
  cuts.pop_back();
  return cuts;
}

}  // namespace smelt::analysis
