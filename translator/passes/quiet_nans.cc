// Keeps signalling NaNs from surviving arithmetic.
//
// C compilers fold `x * 1.0` to `x`, and likewise much else, once they have learnt an operand's
// value by any route. WebAssembly requires the result to be a quiet NaN. Instead of guessing what
// the compiler can learn, this treats every arithmetic result as "loud", and multiplies it by a 1.0
// that the compiler cannot see wherever its bits could be looked at. That changes nothing but a
// signalling NaN. More arithmetic, a comparison or a conversion treats all NaNs alike, so a chain
// of arithmetic pays once, at its end.
//
// So that an accumulator does not pay at each turn of a loop, loud values may rest in variables and
// be quieted when read. That is wrong for a read that can also see a value whose bits must be kept,
// such as a loaded one; assignments that reach such a read are quieted first.
#include <algorithm>

#include "translator/analysis/dataflow.h"
#include "translator/analysis/flow.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

// A shape of floats is named by the operation that quiets it.
constexpr Op kNoShape = Op::Const;
constexpr Op kManyShapes = Op::Select;

Op shape_of_result(Op op) {
  if (has(op, kF32Lanes)) return Op::F32x4Quiet;
  if (has(op, kF64Lanes)) return Op::F64x2Quiet;
  return info(op).result() == Type::F32 ? Op::F32Quiet : Op::F64Quiet;
}

// Whether an instruction treats all NaNs of this shape alike.
bool ignores(Op user, Op shape) {
  if (!has(user, kIgnoresNan)) return false;
  return shape == Op::F32Quiet || shape == Op::F64Quiet || shape == shape_of_result(user);
}

bool is_nan_constant(const Inst& inst) {
  return inst.type == Type::F32 ? (inst.bits & 0x7fffffff) > 0x7f800000
                                : inst.bits << 1 > std::uint64_t{0x7ff} << 53;
}

// Zero and one, of either sign, are the operands with which arithmetic can vanish.
bool is_ordinary_constant(const Inst& inst) {
  if (inst.op != Op::Const || inst.type == Type::V128 || is_nan_constant(inst)) return false;
  const std::uint64_t magnitude =
      inst.type == Type::F32 ? inst.bits & 0x7fffffff : inst.bits << 1 >> 1;
  return magnitude != 0 &&
         magnitude != (inst.type == Type::F32 ? 0x3f800000 : std::uint64_t{0x3ff} << 52);
}

class Quieter {
 public:
  explicit Quieter(const Body& body)
      : body_(body),
        shape_(body.size(), kNoShape),
        variable_shape_(body.variables.size(), kNoShape) {}

  Body run(Index parameters, Counts& counts) {
    for (Index i = 0; i < body_.size(); ++i) {
      if (is_loud_result(i)) shape_[i] = shape_of_result(body_[i].op);
      if (body_[i].op == Op::Set && is_loud_result(body_.arg(i, 0))) {
        Op& shape = variable_shape_[body_[i].variable];
        const Op stored = shape_[body_.arg(i, 0)];
        shape = shape == kNoShape || shape == stored ? stored : kManyShapes;
      }
    }
    const std::vector<bool> may_stay_loud = plan_variables(parameters);

    Rewriter rewriter(body_);
    std::vector<Value> operands;
    for (Index i = 0; i < body_.size(); ++i) {
      rewriter.stand_in_for(i);
      operands.clear();
      for (const Value operand : body_.args(i)) {
        const Op shape = shape_[operand];
        const bool seen = shape != kNoShape && !ignores(body_[i].op, shape) && !may_stay_loud[i];
        const Inst quiet = {.op = shape, .type = body_[operand].type};
        operands.push_back(seen ? rewriter.out.add(quiet, {rewriter[operand]}) : rewriter[operand]);
        if (seen) counts.add("results quieted");
      }
      rewriter.replace(i, rewriter.out.add(body_[i], operands));
    }
    return rewriter.finish();
  }

 private:
  [[nodiscard]] bool is_loud_result(Value value) const {
    const Op op = body_[value].op;
    if (!has(op, kQuiets)) return false;
    const bool is_operator = info(op).arity() == 2 && !info(op).c_form.empty();  // + - * /
    return !is_operator || std::ranges::none_of(body_.args(value), [&](Value v) {
      return is_ordinary_constant(body_[v]);
    });
  }

  // Whether quieting a value would leave it as the specification has it.
  [[nodiscard]] bool survives_quieting(Value value, Op shape) const {
    const Inst& inst = body_[value];
    if (has(inst.op, kQuiets)) return shape_of_result(inst.op) == shape;
    if (inst.op != Op::Const) return has(inst.op, kNeverNan);
    return inst.type == Type::V128 ? body_.vectors[inst.vector] == Vector{}
                                   : !is_nan_constant(inst);
  }

  // Marks the Gets that may be loud, and returns the Sets that need not quiet their value.
  std::vector<bool> plan_variables(Index parameters) {
    std::vector<bool> may_stay_loud(body_.size());
    const auto shape_at = [&](Index i) {
      const Op shape = variable_shape_[body_[i].variable];
      return shape == kManyShapes ? kNoShape : shape;
    };
    std::vector<bool> is_seen(body_.size());
    for (Index i = 0; i < body_.size(); ++i) {
      for (const Value operand : body_.args(i)) {
        if (body_[operand].op == Op::Get && !ignores(body_[i].op, shape_at(operand)))
          is_seen[operand] = true;
      }
    }
    const Blocks flow(body_);
    const auto sees_raw = gets_reached(body_, flow, parameters, [&](Index set) {
      return shape_at(set) != kNoShape && !survives_quieting(body_.arg(set, 0), shape_at(set));
    });
    if (!sees_raw) return may_stay_loud;
    const auto must_quiet =
        sets_reaching(body_, flow, [&](Index get) { return is_seen[get] && (*sees_raw)[get]; });
    if (!must_quiet) return may_stay_loud;

    for (Index i = 0; i < body_.size(); ++i) {
      if (body_[i].op == Op::Get && !(*sees_raw)[i]) shape_[i] = shape_at(i);
      if (body_[i].op == Op::Set) {
        may_stay_loud[i] =
            shape_at(i) != kNoShape && !(*must_quiet)[i] && is_loud_result(body_.arg(i, 0));
      }
    }
    return may_stay_loud;
  }

  const Body& body_;
  std::vector<Op> shape_;           // of each value that may be loud
  std::vector<Op> variable_shape_;  // of the loud values that each variable is given
};

}  // namespace

void quiet_nans(Module& module, Counts& counts) {
  for_bodies_down_to(Tier::Machine, module, [&](Index function, Body& body) {
    if (std::ranges::none_of(body.code, [](const Inst& inst) { return has(inst.op, kQuiets); }))
      return;
    body =
        Quieter(body).run(static_cast<Index>(module.signature_of(function).params.size()), counts);
  });
}

}  // namespace smelt::passes
