// Counters change nothing that the guest can see. Hints and tiers change no result.
#include "translator/passes/profile.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "translator/analysis/cost.h"
#include "translator/error.h"
#include "translator/ir/rewriter.h"

namespace smelt {
namespace {

using namespace ir;

// The functions that did least are left unoptimised, up to this share of all the work.
constexpr double kNeglectedShare = 0.005;
constexpr double kUsualCaseShare = 0.95;
constexpr Index kMostCounters = 1U << 27;

// Zero unless the instruction is a branch with a choice.
std::size_t way_count(const Body& body, Index position) {
  if (body[position].op == Op::BrIf) return 2;
  const std::size_t count = body.targets(position).size();
  return count > 1 ? count : 0;
}

std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) {
  return a + std::min(b, UINT64_MAX - a);
}

// There is one counter for the entry, one for each label, and one for each way of a branch.
Body with_counters(const Body& body, Index& next_counter) {
  Rewriter rewriter(body);
  const auto count = [&](Value way, std::size_t ways) {
    if (ways > kMostCounters - next_counter)
      throw ModuleError(ModuleError::Kind::OverLimit, "", "too many branches to count");
    rewriter.out.add({.op = Op::Count, .counter = next_counter, .last_way = ways - 1}, {way});
    next_counter += static_cast<Index>(ways);
  };
  count(rewriter.out.i32(0), 1);
  for (Index i = 0; i < body.size(); ++i) {
    rewriter.stand_in_for(i);
    if (const std::size_t ways = way_count(body, i); ways != 0) count(rewriter.arg(i, 0), ways);
    rewriter.copy(i);
    if (body[i].op == Op::Label || body[i].op == Op::Loop) count(rewriter.out.i32(0), 1);
  }
  return rewriter.finish();
}

// A function that did less work than this is neglected.
std::uint64_t least_work_that_counts(const Profile& profile) {
  std::vector<std::uint64_t> works;
  for (const auto& entry : profile) works.push_back(entry.second.work);
  std::ranges::sort(works);
  double allowed = kNeglectedShare * std::accumulate(works.begin(), works.end(), 0.0);
  for (const std::uint64_t work : works) {
    if ((allowed -= static_cast<double>(work)) < 0) return work;
  }
  return 1;
}

void add_hint(Inst& branch, std::span<const std::uint64_t> ways) {
  const double total = std::accumulate(ways.begin(), ways.end(), 0.0);
  if (total == 0) return;
  if (branch.op == Op::BrTable) {
    const auto usual = std::ranges::max_element(ways);
    if (static_cast<double>(*usual) >= kUsualCaseShare * total)
      branch.expected = static_cast<Index>(usual - ways.begin()) + 1;
    return;
  }
  const auto taken =
      static_cast<std::uint64_t>(std::lround(1000 * static_cast<double>(ways[1]) / total));
  branch.hint = taken == 0 ? Hint::Unlikely : taken == 1000 ? Hint::Likely : measured_hint(taken);
}

void add_hints(Body& body, std::span<const std::uint64_t> ways) {
  std::size_t expected = 0;
  for (Index i = 0; i < body.size(); ++i) expected += way_count(body, i);
  if (ways.size() != expected) return;
  for (Index i = 0; i < body.size(); ++i) {
    const std::size_t count = way_count(body, i);
    add_hint(body[i], ways.first(count));
    ways = ways.subspan(count);
  }
}

}  // namespace

void add_to(Profile& profile, std::uint64_t fingerprint, const FunctionProfile& more) {
  FunctionProfile& sum = profile[fingerprint];
  sum.work = saturated_sum(sum.work, more.work);
  if (sum.ways.empty()) sum.ways.resize(more.ways.size());
  if (sum.ways.size() == more.ways.size())
    std::ranges::transform(sum.ways, more.ways, sum.ways.begin(), saturated_sum);
}

// Code runs as often as the counter before it says. After a branch, that is its first way's.
Profile profile_of(const Module& module, std::span<const std::uint64_t> counters) {
  Profile profile;
  for (const Function& function : module.functions) {
    if (!function.body.contains(Op::Count)) continue;
    FunctionProfile found;
    std::uint64_t runs = 0;
    for (const Inst& inst : function.body.code) {
      found.work = saturated_sum(found.work, runs);
      if (inst.op != Op::Count) continue;
      const auto ways = counters.subspan(inst.counter, inst.last_way + 1);
      runs = ways[0];
      if (ways.size() > 1) found.ways.insert(found.ways.end(), ways.begin(), ways.end());
    }
    if (found.work == 0) found.ways.clear();
    add_to(profile, function.fingerprint, found);
  }
  return profile;
}

// The short cuts come first. Counters would hide the loops that they are for, and a switch should
// count only the branches that really reach it.
void passes::add_counters(Module& module, Counts& counts) {
  shorten_dispatch(module, counts);
  for_each_body(module, [&](Index f, Body& body) {
    module.functions[f].fingerprint = fingerprint_of(module.functions[f]);
    body = with_counters(body, module.counter_count);
  });
  counts.add("counters", module.counter_count);
}

// A function that the profile does not know may be new and busy, so it is optimised.
void passes::apply_profile(Module& module, const Profile& profile, Counts& counts) {
  const std::uint64_t least_work = least_work_that_counts(profile);
  for_optimized_bodies(module, [&](Index f, Body& body) {
    Function& function = module.functions[f];
    const auto found = profile.find(fingerprint_of(function));
    if (found == profile.end()) {
      counts.add(kUnknownToProfile);
    } else if (found->second.work < least_work) {
      function.tier = analysis::cheapest_tier(module, function);
      counts.add("functions that hardly ran");
    } else {
      add_hints(body, found->second.ways);
      counts.add("functions that ran");
    }
  });
}

}  // namespace smelt
