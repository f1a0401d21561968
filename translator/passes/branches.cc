// Guesses which way branches go, where the C compiler cannot. A guess changes no result, only the
// layout of the code and which values get registers. A branch that has a hint keeps it.
//
//   - A call has failed if its result is not zero and all that follows is to return. That is rare.
//     Go unwinds its stack this way, after every call.
//   - So is a path that can only end in a trap, in such a return, or in a call to a function that
//     has no other path. The C compiler sees neither the returns nor into other units.
//   - A switch on a parameter expects the constant that nearly all calls of that type pass. Go
//     enters each function through one, and passes zero unless it resumes.
#include <algorithm>
#include <map>

#include "translator/analysis/call_graph.h"
#include "translator/analysis/conditions.h"
#include "translator/analysis/flow.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

// The constants that calls pass, by the type of the callee and the position of the parameter.
class Arguments {
 public:
  Arguments(const Module& module, const CallGraph& graph) {
    for (Index f = 0; f < module.functions.size(); ++f) {
      const Body& body = module.functions[f].body;
      for (const auto [position, callee] : graph.calls(f)) {
        if (callee == kNone) continue;
        Calls& calls = by_type_[module.functions[callee].type];
        ++calls.count;
        for (Index k = 0; k < body[position].operand_count; ++k) {
          const auto value = body.number(body.arg(position, k));
          if (value && *value < kLargest) ++calls.passing[{k, static_cast<Index>(*value)}];
        }
      }
    }
  }

  // kNone if there is no such constant.
  [[nodiscard]] Index usual(Index type, Index parameter) const {
    const auto calls = by_type_.find(type);
    if (calls == by_type_.end()) return kNone;
    for (Index value = 0; value < kLargest; ++value) {
      const auto found = calls->second.passing.find({parameter, value});
      if (found != calls->second.passing.end() && 10 * found->second >= 9 * calls->second.count)
        return value;
    }
    return kNone;
  }

 private:
  static constexpr Index kLargest = 4;

  struct Calls {
    std::uint64_t count = 0;
    std::map<std::pair<Index, Index>, std::uint64_t> passing;  // by position and value
  };

  std::map<Index, Calls> by_type_;
};

class Guesser {
 public:
  Guesser(Body& body, const std::vector<bool>& never_succeeds, Counts& counts)
      : body_(body), flow_(body), never_succeeds_(never_succeeds), counts_(counts) {}

  void expect_usual_argument(const Module& module, Index type, const Arguments& arguments) {
    Index i = 0;
    while (!has(body_[i].op, kControl) || body_[i].op == Op::Loop) ++i;
    if (body_[i].op != Op::BrTable || body_[i].expected != 0) return;
    const Inst& selector = body_[body_.arg(i, 0)];
    if (selector.op != Op::Get || selector.variable >= module.types[type].params.size()) return;
    const Index value = arguments.usual(type, selector.variable);
    if (value == kNone) return;
    body_[i].expected = value + 1;
    counts_.add("switches with a usual case");
  }

  // Returns whether the function has a path to success.
  bool guess() {
    find_paths_to_success();
    for (Index b = 0; b < flow_.blocks().size(); ++b) {
      const Index last = last_of(b);
      if (last == kNone || body_[last].op != Op::BrIf || body_[last].hint != Hint::None) continue;
      const bool taken = succeeds_[block_at(body_[last].label)];
      if (is_failure(last)) {
        body_[last].hint = Hint::Unlikely;
        counts_.add("tests of a call's failure");
      } else if (taken != succeeds_[b + 1]) {
        body_[last].hint = taken ? Hint::Likely : Hint::Unlikely;
        counts_.add("paths that cannot succeed");
      }
    }
    return succeeds_[0];
  }

 private:
  [[nodiscard]] Index block_at(Index label) const {
    return flow_.block_of(flow_.position_of(label));
  }

  // kNone if the block is empty.
  [[nodiscard]] Index last_of(Index block) const {
    const Block& extent = flow_.blocks()[block];
    for (Index i = extent.end; i-- > extent.begin;) {
      if (body_[i].op != Op::EndLoop) return i;
    }
    return kNone;
  }

  [[nodiscard]] bool is_failure(Index branch) const {
    const Comparison test = condition_of(body_, branch, true);
    const bool is_nonzero =
        test.relation == kIfUnequal && (test.right == kNone || body_.number(test.right) == 0);
    if (!is_nonzero || !has(body_[test.left].op, kCalls)) return false;
    Index i = flow_.position_of(body_[branch].label);
    if (body_[i].op == Op::Label) ++i;
    return body_[i].op == Op::Const && body_[i].bits != 0 && body_[i + 1].op == Op::Return;
  }

  [[nodiscard]] bool calls_failing_function(const Block& block) const {
    return std::any_of(body_.code.begin() + block.begin, body_.code.begin() + block.end,
                       [&](const Inst& inst) {
                         return is_direct_call(inst.op) && never_succeeds_[inst.function];
                       });
  }

  // Where control goes from a block, but for failures and for cases that are not expected.
  [[nodiscard]] std::vector<Index> usual_successors(Index block, Index last) const {
    if (last != kNone) {
      const Inst& inst = body_[last];
      if (inst.op == Op::Br) return {block_at(inst.destination())};
      if (inst.op == Op::BrIf && is_failure(last)) return {block + 1};
      if (inst.op == Op::BrTable && inst.expected != 0) {
        const std::span<const Index> labels = body_.targets(last);
        return {block_at(labels[std::min<std::size_t>(inst.expected, labels.size()) - 1])};
      }
    }
    return {flow_.successors(block).begin(), flow_.successors(block).end()};
  }

  void find_paths_to_success() {
    const std::vector<Block>& blocks = flow_.blocks();
    std::vector<std::pair<Index, Index>> edges;  // to, from
    std::vector<Index> work;
    for (Index b = 0; b < blocks.size(); ++b) {
      if (calls_failing_function(blocks[b])) continue;
      const Index last = last_of(b);
      for (const Index next : usual_successors(b, last)) edges.emplace_back(next, b);
      if (last == kNone) continue;
      const Op op = body_[last].op;
      if (op == Op::Return || op == Op::TailCall || op == Op::TailCallIndirect) work.push_back(b);
    }
    std::ranges::sort(edges);
    succeeds_.resize(blocks.size());
    while (!work.empty()) {
      const Index block = work.back();
      work.pop_back();
      if (succeeds_[block]) continue;
      succeeds_[block] = true;
      for (const auto& edge :
           std::ranges::equal_range(edges, block, {}, &std::pair<Index, Index>::first))
        work.push_back(edge.second);
    }
  }

  Body& body_;
  Flow flow_;
  const std::vector<bool>& never_succeeds_;  // by function
  Counts& counts_;
  std::vector<bool> succeeds_;  // by block: whether some path from it does
};

}  // namespace

void guess_branches(Module& module, Counts& counts) {
  const CallGraph graph(module);
  const Arguments arguments(module, graph);
  std::vector<bool> never_succeeds(module.functions.size());
  for (const Index f : graph.callees_first()) {
    Function& function = module.functions[f];
    if (function.body.size() == 0 || function.tier != Tier::Optimized) continue;
    Guesser guesser(function.body, never_succeeds, counts);
    guesser.expect_usual_argument(module, function.type, arguments);
    never_succeeds[f] = !guesser.guess();
  }
}

}  // namespace smelt::passes
