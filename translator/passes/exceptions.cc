// Makes exceptions pass through the frames that do not catch them.
//
// A throw puts the exception in flight and returns. Calls inside a `try` already test for that;
// this adds the test, and a return, after the other calls that can throw. A module that neither
// throws nor catches is left as it is: a foreign exception jumps over its frames, as a trap does.
#include "translator/analysis/call_graph.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

bool is_unchecked_call(const Body& body, Index position) {
  const Op op = body[position].op;
  return has(op, kCalls) && (has(op, kEnds) || body[position + 1].op != Op::Thrown);
}

void find_throwers(Module& module) {
  const CallGraph graph(module);
  const auto is_unchecked = [&](Index caller, const CallGraph::Call& call) {
    return is_unchecked_call(module.functions[caller].body, call.position);
  };
  std::vector<bool> throws(module.functions.size());
  for (Index f = 0; f < module.functions.size(); ++f) {
    throws[f] = module.functions[f].imported || module.functions[f].body.contains(Op::Unwind);
    for (const CallGraph::Call& call : graph.calls(f)) {
      if (call.callee == kNone && is_unchecked(f, call)) throws[f] = true;
    }
  }
  graph.mark_callers(throws, is_unchecked);
  for (Index f = 0; f < module.functions.size(); ++f) module.functions[f].may_throw = throws[f];
}

Body add_checks(const Module& module, const Body& body, Counts& counts) {
  Rewriter rewriter(body);
  Body& out = rewriter.out;
  Index unwind = kNone;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    rewriter.copy(i);
    if (has(inst.op, kEnds) || !is_unchecked_call(body, i)) continue;
    if (is_direct_call(inst.op) && !module.functions[inst.function].may_throw) continue;
    if (unwind == kNone) unwind = out.new_label();
    out.br_if(out.op(Op::Thrown), unwind, Hint::Unlikely);
    counts.add("calls checked for an exception");
  }
  if (unwind != kNone) {
    out.place(unwind);
    out.op(Op::Unwind);
  }
  return rewriter.finish();
}

}  // namespace

void propagate_exceptions(Module& module, Counts& counts) {
  for_each_body(module, [&](Index, const Body& body) {
    module.uses_exceptions |= body.contains(Op::Thrown) || body.contains(Op::Unwind);
  });
  if (!module.uses_exceptions) return;
  find_throwers(module);
  for_each_body(module, [&](Index function, Body& body) {
    if (module.functions[function].may_throw) body = add_checks(module, body, counts);
  });
}

}  // namespace smelt::passes
