// Places the checks that make stack exhaustion a trap.
//
// The stack can only grow without bound through a cycle of calls. Each cycle has an indirect call,
// a call into the instance from outside, or a back edge of a depth-first search of the call graph.
// Entries check for themselves; a function with one of the other two gets a check at its start.
//
// The runtime keeps a reserve below the limit, so a check need not know what lies ahead as long as
// that is little. Each function's frame is estimated as if all its values were spilled at once, and
// added to its deepest callee's, which the compiler may inline. Where that passes a limit, the
// function is never inlined, and every call to it first checks for the whole amount.
//
// No C compiler promises a frame's size. If one passes the estimate and the reserve, the frame is
// probed page by page as it grows, and the fault handler turns the stack's end into the same trap.
#include <algorithm>

#include "translator/analysis/call_graph.h"
#include "translator/analysis/lifetimes.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::uint64_t kFrameOverhead = 128;

// A vector may need as much padding again.
std::uint64_t slot(Type type) {
  if (type == Type::None || type == Type::Tuple) return 0;
  if (type == Type::V256) return 128;  // aligned, and copied to pass it where it fits no register
  return size_of(type) > 8 ? 24 : 8;
}

std::uint64_t slots(const std::vector<ValueType>& types) {
  std::uint64_t bytes = 0;
  for (const ValueType& type : types) bytes += slot(type.type);
  return bytes;
}

// What the helpers around a call or an entry take, which copy all its values a few times.
std::uint64_t wrappers(const Signature& signature) {
  return 3 * (slots(signature.params) + slots(signature.results));
}

// Several results are a struct, and a vector constant is a literal. Each is an object of its own
// wherever it is written. Without optimisation so is a variable's value, and what a store is given.
std::uint64_t estimate_frame(const Module& module, const Function& function) {
  const Body& body = function.body;
  const Signature& own = module.types[function.type];
  const std::uint64_t own_results = slots(own.results);
  std::uint64_t bytes = kFrameOverhead;
  std::uint64_t helpers = wrappers(own);
  for (const Type type : body.variables) bytes += slot(type);
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    if (inst.op != Op::Const && inst.op != Op::Get) bytes += slot(inst.type);
    for (const Value operand : body.args(i)) {
      const Inst& source = body[operand];
      if (source.op == Op::Const && source.type == Type::V128) bytes += slot(Type::V128);
      if (function.tier == Tier::Unoptimized && (source.op == Op::Get || inst.op == Op::Store))
        bytes += slot(source.type);
    }
    if (inst.op == Op::Return || inst.op == Op::Unwind) bytes += own_results;
    if (!has(inst.op, kCalls)) continue;
    const Signature& callee =
        is_direct_call(inst.op) ? module.signature_of(inst.function) : module.types[inst.signature];
    bytes += slots(callee.params) + slots(callee.results);
    if (has(inst.op, kEnds)) bytes += 2 * own_results;
    helpers = std::max(helpers, wrappers(callee));
  }
  return bytes + helpers;
}

// smelt's own machine code reuses the places of values; see emit/x64/places.h. A step passes its
// operands on, which takes two more copies of them.
std::uint64_t bound_machine_frame(const Module& module, const Function& function) {
  const Body& body = function.body;
  std::uint64_t bytes = 2 * kFrameOverhead + wrappers(module.types[function.type]);
  for (const Type type : body.variables) bytes += slot(type);
  std::uint64_t most_operands = 0;
  for (const Inst& inst : body.code)
    most_operands = std::max<std::uint64_t>(most_operands, inst.operand_count);
  return bytes +
         slot(Type::V128) * (most_values_at_once(body, LoopForest(body)) + 3 * most_operands);
}

void add_check(Body& body) {
  Rewriter rewriter(body);
  rewriter.out.op(Op::CheckStack);
  for (Index i = 0; i < body.size(); ++i) rewriter.copy(i);
  body = rewriter.finish();
}

}  // namespace

void check_stack(Module& module, Counts& counts) {
  std::vector<std::uint64_t> frames(module.functions.size());
  run_jobs(frames.size(), module.threads, [&](std::size_t f) {
    const Function& function = module.functions[f];
    frames[f] = function.tier == Tier::Machine ? bound_machine_frame(module, function)
                                               : estimate_frame(module, function);
  });

  const CallGraph graph(module);
  std::vector<bool> needs_check(module.functions.size());
  std::vector<bool> is_done(module.functions.size());
  std::vector<std::uint64_t> below(module.functions.size());  // what a call uses before a check
  for (const Index f : graph.callees_first()) {
    Function& function = module.functions[f];
    std::uint64_t deepest = 0;
    for (const auto [position, callee] : graph.calls(f)) {
      if (callee != kNone && is_done[callee]) {
        deepest = std::max(deepest, below[callee]);
        continue;
      }
      if (callee != kNone) function.body[position].closes_cycle = 1;
      needs_check[f] = true;
    }
    is_done[f] = true;

    const std::uint64_t bytes = frames[f] + deepest;
    if (bytes > module.unchecked_stack) {
      function.large_frame = bytes;
      counts.add("large frames");
    } else {
      below[f] = bytes;
    }
  }
  for_bodies_down_to(Tier::Machine, module, [&](Index f, Body& body) {
    if (!needs_check[f]) return;
    add_check(body);
    counts.add("functions that check the stack");
  });
}

}  // namespace smelt::passes
