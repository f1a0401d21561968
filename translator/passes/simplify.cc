// Turns reads of variables into the values they hold, and folds a few constants. The other passes
// follow data flow through values, so this is what makes them blind to how a producer used locals.
//
// Let `d` be the last place before a Get, in the order of the code, where the variable was set or
// read. If `d` dominates the Get, any other assignment on a path between them lies later in the
// code, and the path must come back by a loop around the Get. If that loop is around `d` too, the
// path passes `d` again. So it is enough that the loops around the Get but not around `d` do not
// assign the variable.
#include "translator/analysis/dataflow.h"
#include "translator/analysis/flow.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

class Simplifier {
 public:
  Simplifier(const Module& module, Index function, const Body& body)
      : module_(module),
        body_(body),
        flow_(body),
        assignments_(body),
        rewriter_(body),
        out_(rewriter_.out),
        known_(body.variables.size()) {
    // Reading each parameter first makes its first value available everywhere.
    for (Index i = 0; i < module.signature_of(function).params.size(); ++i)
      known_[i].value = out_.get(i);
  }

  Body run() {
    for (Index i = 0; i < body_.size(); ++i) {
      const Inst& inst = body_[i];
      rewriter_.stand_in_for(i);
      if (inst.op == Op::Get) {
        read(i);
      } else if (const Value simpler = fold(i); simpler != kNone) {
        rewriter_.replace(i, simpler);
      } else {
        rewriter_.copy(i);
        if (inst.op == Op::Set) known_[inst.variable] = {i, rewriter_.arg(i, 0)};
      }
    }
    return rewriter_.finish();
  }

 private:
  struct Known {
    Index position = kNone;  // in the old code; kNone for the function's entry
    Value value = kNone;     // in the new code; kNone for the initial zero
  };

  [[nodiscard]] bool still_holds(const Known& known, Index variable, Index get) const {
    if (known.position != kNone && !flow_.available(known.position, get)) return false;
    const Loop* loop = flow_.loops().outermost_after(known.position, get);
    return loop == nullptr || !assignments_.any(variable, loop->begin, loop->end);
  }

  void read(Index get) {
    const Inst& inst = body_[get];
    Known& known = known_[inst.variable];
    if (still_holds(known, inst.variable, get) &&
        (known.value != kNone || inst.type != Type::I128)) {
      rewriter_.replace(get, known.value != kNone ? known.value : out_.zero(inst.type));
    } else {
      known = {get, rewriter_.copy(get)};
    }
  }

  // A value that is the same as the instruction's, or kNone.
  Value fold(Index i) {
    const Inst& inst = body_[i];
    switch (inst.op) {
      case Op::GlobalGet: {
        const Global& global = module_.globals[inst.global];
        const std::optional<std::uint64_t> value = as_number(global.init);
        return value && !global.is_mutable ? out_.constant(inst.type, *value) : kNone;
      }
      case Op::I32Add:
      case Op::I64Add: return fold_sum(inst, rewriter_.arg(i, 0), rewriter_.arg(i, 1));
      case Op::I32Sub:
      case Op::I64Sub: return fold_difference(inst, rewriter_.arg(i, 0), rewriter_.arg(i, 1));
      case Op::BrIf: return skip_double_negation(i);
      case Op::I64Mul: {
        const bool by_zero =
            out_.number(rewriter_.arg(i, 0)) == 0 || out_.number(rewriter_.arg(i, 1)) == 0;
        return by_zero ? out_.i64(0) : kNone;
      }
      case Op::I128Low:
      case Op::I128High: {
        const Value pair = rewriter_.arg(i, 0);
        return out_[pair].op == Op::I128Make ? out_.arg(pair, inst.op == Op::I128Low ? 0 : 1)
                                             : kNone;
      }
      case Op::I128Make: {
        const Value low = rewriter_.arg(i, 0);
        const Value high = rewriter_.arg(i, 1);
        const bool halves = out_[low].op == Op::I128Low && out_[high].op == Op::I128High &&
                            out_.arg(low, 0) == out_.arg(high, 0);
        return halves ? out_.arg(low, 0) : kNone;
      }
      default: return kNone;
    }
  }

  Value skip_double_negation(Index branch) {
    const Value condition = rewriter_.arg(branch, 0);
    if (out_[condition].op != Op::I32Eqz || out_[out_.arg(condition, 0)].op != Op::I32Eqz)
      return kNone;
    return out_.add(body_[branch], {out_.arg(out_.arg(condition, 0), 0)});
  }

  Value fold_sum(const Inst& inst, Value a, Value b) {
    const auto left = out_.number(a);
    const auto right = out_.number(b);
    if (left && right) return out_.constant(inst.type, *left + *right);
    if (left == 0) return b;
    return right == 0 ? a : kNone;
  }

  Value fold_difference(const Inst& inst, Value a, Value b) {
    const auto left = out_.number(a);
    const auto right = out_.number(b);
    if (left && right) return out_.constant(inst.type, *left - *right);
    return right == 0 ? a : kNone;
  }

  const Module& module_;
  const Body& body_;
  Flow flow_;
  Assignments assignments_;
  Rewriter rewriter_;
  Body& out_;
  std::vector<Known> known_;
};

}  // namespace

void simplify_body(const Module& module, Index function, Body& body) {
  body = Simplifier(module, function, body).run();
  remove_dead_code(body);
}

void simplify(Module& module, Counts& counts) {
  // Code with counters already has the short cuts of `dispatch`, which the argument above ignores.
  if (module.counter_count != 0) return;
  for_bodies_down_to(Tier::Unoptimized, module, [&](Index function, Body& body) {
    const Index before = body.size();
    simplify_body(module, function, body);
    if (body.size() < before) counts.add("instructions removed", before - body.size());
  });
}

}  // namespace smelt::passes
