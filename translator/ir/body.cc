#include "translator/ir/body.h"

#include <algorithm>

namespace smelt::ir {

const char* name_of(Trap trap) {
  constexpr const char* kNames[] = {"NULL_STRUCT", "NULL_ARRAY", "NULL_I31", "ARRAY_BOUNDS",
                                    "CAST"};
  return kNames[static_cast<int>(trap)];
}

std::span<const Index> Body::targets(Index position) const {
  const Inst& inst = code[position];
  if (inst.op == Op::Br || inst.op == Op::BrIf) return {&inst.label, 1};
  if (inst.op == Op::BrTable) return branch_tables[inst.branch_table];
  return {};
}

std::optional<std::uint64_t> Body::number(Value value) const {
  const Inst& inst = code[value];
  if (inst.op != Op::Const || inst.type == Type::V128) return std::nullopt;
  return inst.bits;
}

bool Body::contains(Op op) const {
  return std::ranges::any_of(code, [op](const Inst& inst) { return inst.op == op; });
}

std::vector<Index> Body::use_counts() const {
  std::vector<Index> counts(code.size());
  for (Index i = 0; i < size(); ++i) {
    for (const Value operand : args(i)) ++counts[operand];
  }
  return counts;
}

Value Body::add(Inst inst, std::span<const Value> args) {
  if (inst.origin == 0) inst.origin = origin;
  inst.first_operand = static_cast<Index>(operands.size());
  inst.operand_count = static_cast<std::uint16_t>(args.size());
  for (const Value operand : args) operands.push_back(operand);
  code.push_back(inst);
  return size() - 1;
}

Value Body::op(Op op, std::initializer_list<Value> args, std::uint64_t imm) {
  return add({.op = op, .type = info(op).result(), .imm = imm}, args);
}

Value Body::constant(Type type, std::uint64_t bits) {
  const bool narrow = type == Type::I32 || type == Type::F32;
  return add({.op = Op::Const, .type = type, .bits = narrow ? bits & UINT32_MAX : bits});
}

Value Body::v128(const Vector& bytes) {
  vectors.push_back(bytes);
  return add({.op = Op::Const, .type = Type::V128, .vector = vectors.size() - 1});
}

Index Body::new_variable(Type type) {
  variables.push_back(type);
  return static_cast<Index>(variables.size() - 1);
}

Value Body::get(Index variable) {
  return add({.op = Op::Get, .type = variables[variable], .variable = variable});
}

void Body::set(Index variable, Value value) { add({.op = Op::Set, .variable = variable}, {value}); }

void Body::br_if(Value condition, Index label, Hint hint) {
  add({.op = Op::BrIf, .label = label, .hint = hint}, {condition});
}

}  // namespace smelt::ir
