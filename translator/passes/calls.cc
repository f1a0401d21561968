// Makes an indirect call through a constant table direct where only one function can answer it.
//
// If the index is a constant that names a function of the right type, the check cannot fail and
// goes. Otherwise, if the table has just one function of that type, a call that passes the check is
// a call to that function, so the check stays and the call is direct. That does not hold where the
// host may add callbacks.
#include "translator/analysis/call_graph.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

// The one function that an indirect call can reach, or kNone.
Index only_callee(const Module& module, IndirectCallees& callees, const Body& body, Index call) {
  const Index certain = callees.certain(body, body.args(call).back());
  if (certain != kNone || body[call].table == module.callback_table) return certain;
  const std::vector<Index>* functions = callees.of(body[call]);
  return functions != nullptr && functions->size() == 1 ? functions->front() : kNone;
}

}  // namespace

void make_calls_direct(Module& module, Counts& counts) {
  IndirectCallees callees(module);
  for_each_body(module, [&](Index function, Body& body) {
    if (module.functions[function].tier != Tier::Optimized || !body.contains(Op::Callee)) return;
    Rewriter rewriter(body);
    for (Index i = 0; i < body.size(); ++i) {
      const Inst& inst = body[i];
      if (inst.op == Op::Callee && callees.certain(body, i) != kNone) continue;
      const bool is_indirect = has(inst.op, kCalls) && !is_direct_call(inst.op);
      const Index target = is_indirect ? only_callee(module, callees, body, i) : kNone;
      if (target == kNone) {
        rewriter.copy(i);
        continue;
      }
      std::vector<Value> arguments;
      for (Index k = 0; k + 1 < inst.operand_count; ++k) arguments.push_back(rewriter.arg(i, k));
      const Op op = inst.op == Op::CallIndirect ? Op::Call : Op::TailCall;
      rewriter.stand_in_for(i);
      rewriter.replace(
          i, rewriter.out.add({.op = op, .type = inst.type, .function = target}, arguments));
      counts.add("calls made direct");
    }
    body = rewriter.finish();
  });
}

}  // namespace smelt::passes
