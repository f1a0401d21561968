#include "translator/emit/x64/steps.h"

#include "translator/emit/x64/operations.h"

namespace smelt::emit::x64 {

using namespace ir;

bool needs_step(const Plan& plan, const Inst& inst) {
  const Module& module = plan.module;
  switch (inst.op) {
    case Op::Const:
    case Op::Get:
    case Op::Set:
    case Op::GlobalGet:
    case Op::Load:
    case Op::Store:
    case Op::MemoryBytes:
    case Op::CheckStack:
    case Op::CheckInterrupt:
    case Op::Count:
    case Op::Thrown: return false;
    case Op::GlobalSet: return module.globals[inst.global].type.is_exception();
    case Op::Select: return inst.type == Type::V128;
    case Op::Call:
      return module.functions[inst.function].imported || plan.makes_tail_calls[inst.function];
    case Op::CallIndirect: return !plan.calls_slot(inst);
    default: return !has(inst.op, kControl) && recipe_of(inst.op).form == Form::None;
  }
}

Body step_body(const Body& body, Index position) {
  Body step;
  std::vector<Value> operands;
  for (const Value operand : body.args(position))
    operands.push_back(step.get(step.new_variable(body[operand].type)));
  Inst inst = body[position];
  if (inst.has_vector()) {
    step.vectors = {body.vectors[inst.vector]};
    inst.vector = 0;
  }
  const Value result = step.add(inst, operands);
  if (inst.type == Type::None) {
    step.add({.op = Op::Return});
  } else {
    step.add({.op = Op::Return}, {result});
  }
  return step;
}

std::vector<std::uint64_t> step_key(const Body& body, Index position) {
  const Inst& inst = body[position];
  std::vector<std::uint64_t> key = {static_cast<std::uint64_t>(inst.op),
                                    static_cast<std::uint64_t>(inst.type), inst.size, inst.index};
  if (inst.has_vector()) {
    key.insert(key.end(), body.vectors[inst.vector].begin(), body.vectors[inst.vector].end());
  } else {
    key.push_back(inst.imm);
  }
  for (const Value operand : body.args(position))
    key.push_back(static_cast<std::uint64_t>(body[operand].type));
  return key;
}

}  // namespace smelt::emit::x64
