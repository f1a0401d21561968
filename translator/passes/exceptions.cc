// Makes exceptions pass through the frames that do not catch them.
//
// A throw puts the exception in flight and returns. Calls inside a `try` already test for that;
// this adds the test, and a return, after the other calls that can throw. A module that neither
// throws nor catches is left as it is: a foreign exception jumps over its frames, as a trap does.
#include <utility>

#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

bool is_unchecked_call(const Body& body, Index position) {
  const Op op = body[position].op;
  return has(op, kCalls) && (has(op, kEnds) || body[position + 1].op != Op::Thrown);
}

void find_throwers(Module& module) {
  std::vector<std::vector<Index>> callers(module.functions.size());
  std::vector<Index> work;
  const auto mark = [&](Index function) {
    if (!std::exchange(module.functions[function].may_throw, true)) work.push_back(function);
  };
  for (Index f = 0; f < module.functions.size(); ++f) {
    const Body& body = module.functions[f].body;
    if (module.functions[f].imported || body.contains(Op::Unwind)) mark(f);
    for (Index i = 0; i < body.size(); ++i) {
      if (!is_unchecked_call(body, i)) continue;
      if (is_direct_call(body[i].op)) {
        callers[body[i].index].push_back(f);
      } else {
        mark(f);
      }
    }
  }
  while (!work.empty()) {
    const Index function = work.back();
    work.pop_back();
    for (const Index caller : callers[function]) mark(caller);
  }
}

Body add_checks(const Module& module, const Body& body, Counts& counts) {
  Rewriter rewriter(body);
  Body& out = rewriter.out;
  Index unwind = kNone;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    rewriter.copy(i);
    if (has(inst.op, kEnds) || !is_unchecked_call(body, i)) continue;
    if (is_direct_call(inst.op) && !module.functions[inst.index].may_throw) continue;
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
