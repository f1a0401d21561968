// Proves accesses in bounds without any check at run time. A memory never shrinks, so:
//
//   - An address that cannot exceed a known bound, such as a constant or a masked index into a
//     table, is Safe if the access then ends within the memory's declared minimum.
//   - Once an access at address A has reached A + n without trapping, A + n is at most 2^32. For
//     the code that it dominates, A + d does not wrap for any d below n, so d can move into the
//     offset; and an access that ends by A + n is Covered.
//
// The bound on an address may also come from a branch on the way to it, or from what is put in a
// variable. That half of the pass comes after `loops`, which replaces the very tests that such a
// bound rests on, and which does more for a loop than just prove its accesses.
#include <algorithm>
#include <unordered_map>

#include "translator/analysis/addresses.h"
#include "translator/analysis/flow.h"
#include "translator/analysis/ranges.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::size_t kFactsPerRoot = 8;

bool is_checked(const Inst& inst) {
  return has(inst.op, kAccesses) && inst.access == Access::Checked;
}

class Prover {
 public:
  Prover(const Module& module, const Body& body)
      : module_(module),
        body_(body),
        flow_(body),
        ranges_(Ranges::of_expressions(body)),
        rewriter_(body) {}

  Body run(Counts& counts) {
    for (Index i = 0; i < body_.size(); ++i) {
      const Inst& inst = body_[i];
      if (is_checked(inst) && !module_.memories[inst.memory].limits.is64) {
        prove(i, counts);
      } else {
        rewriter_.copy(i);
      }
    }
    return rewriter_.finish();
  }

 private:
  struct Fact {
    Index position;
    Index memory;
    Value address;
    std::uint32_t constant;  // by which the address differs from its root
    std::uint64_t extent;
  };

  void prove(Index i, Counts& counts) {
    Inst inst = body_[i];
    Value address = body_.arg(i, 0);
    if (ranges_.is_below_minimum(module_, i)) {
      inst.mark(Access::Safe, Reason::Minimum);
      counts.add("accesses below the minimum size");
      rewriter_.copy(i, inst);
      return;
    }

    auto [root, constant] = split_constant(body_, address);
    std::vector<Fact>& facts = facts_[root];
    for (const Fact& fact : facts) {
      const std::uint32_t distance = constant - fact.constant;
      const std::uint64_t offset = inst.offset + distance;
      if (fact.memory != inst.memory || distance >= fact.extent || offset > UINT32_MAX) continue;
      if (!flow_.available(fact.position, i)) continue;
      if (distance != 0) counts.add("address sums that cannot wrap");
      address = fact.address;
      constant = fact.constant;
      inst.offset = offset;
      if (offset + inst.size > fact.extent) continue;
      inst.mark(Access::Covered, Reason::Earlier);
      counts.add("accesses covered by an earlier one");
      break;
    }
    if (inst.access == Access::Checked) {
      if (facts.size() == kFactsPerRoot) facts.pop_back();
      facts.insert(facts.begin(), {i, inst.memory, address, constant, inst.offset + inst.size});
    }
    rewriter_.copy_access(i, inst, rewriter_[address]);
  }

  const Module& module_;
  const Body& body_;
  Flow flow_;
  Ranges ranges_;
  Rewriter rewriter_;
  std::unordered_map<Value, std::vector<Fact>> facts_;  // by root, the latest first
};

}  // namespace

void prove_bounds(Module& module, Counts& counts) {
  if (module.memories.empty()) return;
  for_optimized_bodies(module, [&](Index, Body& body) {
    if (std::ranges::any_of(body.code, is_checked)) body = Prover(module, body).run(counts);
    remove_dead_code(body);
  });
}

void prove_bounds_along_paths(Module& module, Counts& counts) {
  for_optimized_bodies(module, [&](Index function, Body& body) {
    if (body.label_count == 0) return;
    if (std::ranges::none_of(body.code, is_checked)) return;
    const auto parameters = static_cast<Index>(module.signature_of(function).params.size());
    const Ranges ranges = Ranges::along_paths(body, parameters);
    for (Index i = 0; i < body.size(); ++i) {
      if (!is_checked(body[i]) || !ranges.is_below_minimum(module, i)) continue;
      body[i].mark(Access::Safe, Reason::Minimum);
      counts.add("accesses below the minimum size on every path");
    }
  });
}

}  // namespace smelt::passes
