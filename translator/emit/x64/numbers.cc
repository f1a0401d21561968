#include "translator/emit/x64/numbers.h"

#include <bit>
#include <stdexcept>
#include <utility>

#include "translator/emit/x64/operations.h"

namespace smelt::emit::x64 {
namespace {

using namespace ir;
using enum Reg;
using Kind = Place::Kind;

Condition condition_of(Op op) {
  const bool is_signed = has(op, kSigned);
  switch (info(op).flags & kRelation) {
    case kIfEqual: return Condition::Equal;
    case kIfLess: return is_signed ? Condition::Less : Condition::Below;
    case kIfAtMost: return is_signed ? Condition::LessOrEqual : Condition::BelowOrEqual;
    case kIfGreater: return is_signed ? Condition::Greater : Condition::Above;
    case kIfAtLeast: return is_signed ? Condition::GreaterOrEqual : Condition::AboveOrEqual;
    default: return Condition::NotEqual;
  }
}

}  // namespace

unsigned Numbers::size(Value value) const { return size_of(body_[value].type) == 4 ? 4 : 8; }

// ---- Moving ----

Operand Numbers::source(Value value, Reg scratch) {
  const Place& place = places_.values[value];
  if (place.is_stored()) return place.operand();
  if (place.kind != Kind::Constant) throw std::logic_error("machine code: a value has no place");
  out_.move(scratch, body_[value].bits);
  return scratch;
}

std::optional<std::int32_t> Numbers::immediate(Value value) const {
  if (places_.values[value].kind != Kind::Constant) return std::nullopt;
  const auto bits = static_cast<std::int64_t>(body_[value].bits);
  if (size(value) == 8 && !std::in_range<std::int32_t>(bits)) return std::nullopt;
  return static_cast<std::int32_t>(bits);
}

Reg Numbers::target(Value result) const {
  const Place& place = places_.values[result];
  return place.kind == Kind::Register ? place.reg : Rax;
}

void Numbers::keep(const Place& place, Reg from) {
  if (place.is_stored()) out_.move(place.operand(), from);
}

void Numbers::load_vector(Reg to, Value value) {
  if (size_of(body_[value].type) > 8) {
    out_.op(kLoadVector, 4, to, places_.values[value].operand());
  } else {
    out_.op(kToVector, size(value), to, source(value, Rax));
  }
}

void Numbers::keep_vector(const Place& place, Type type, Reg from) {
  if (!place.is_stored()) return;
  if (size_of(type) > 8) {
    out_.op(kStoreVector, 4, from, place.operand());
    return;
  }
  const Reg to = place.kind == Kind::Register ? place.reg : Rax;
  out_.op(kFromVector, size_of(type), from, to);
  keep(place, to);
}

// An i128 is written in halves, and the processor would stall on reading it whole.
void Numbers::copy(const Place& to, const Place& from, Type type) {
  if (to == from || !to.is_stored()) return;
  if (type == Type::V128) {
    out_.op(kLoadVector, 4, xmm(0), from.operand());
    out_.op(kStoreVector, 4, xmm(0), to.operand());
  } else if (to.kind == Kind::Register || from.kind == Kind::Register) {
    out_.move(to.operand(), from.operand());
  } else {
    for (std::int32_t skip = 0; std::cmp_less(skip, size_of(type)); skip += 8) {
      out_.move(Rax, from.operand(skip));
      out_.move(to.operand(skip), Rax);
    }
  }
}

void Numbers::copy(const Place& to, Value value) {
  if (places_.values[value].kind != Kind::Constant) {
    copy(to, places_.values[value], body_[value].type);
    return;
  }
  const Reg reg = to.kind == Kind::Register ? to.reg : Rax;
  load(reg, value);
  keep(to, reg);
}

void Numbers::vector_constant(Value value) {
  const auto halves =
      std::bit_cast<std::array<std::uint64_t, 2>>(body_.vectors.at(body_[value].vector));
  for (const unsigned half : {0U, 1U}) {
    out_.move(Rax, halves[half]);
    out_.op(kToVector, 8, xmm(half), Rax);
  }
  out_.op(0x66'0f'6c, 4, xmm(0), xmm(1));  // punpcklqdq
  keep_vector(places_.values[value], Type::V128, xmm(0));
}

// ---- Conditions ----

Condition Numbers::test(Value value) {
  if (places_.values[value].kind == Kind::Flags) return in_flags_;
  out_.alu(Alu::Compare, size(value), source(value, Rax), 0);
  return Condition::NotEqual;
}

void Numbers::conclude(Value value, Condition condition) {
  in_flags_ = condition;
  if (!places_.values[value].is_stored()) return;
  out_.set_if(condition, Rax);
  keep(value, Rax);
}

Condition Numbers::compare(Value value) {
  const Value left = body_.arg(value, 0);
  const Place& place = places_.values[left];
  const Reg reg = place.kind == Kind::Register ? place.reg : Rax;
  load(reg, left);
  alu(Alu::Compare, reg, body_.arg(value, 1));
  return condition_of(body_[value].op);
}

Condition Numbers::compare_floats(Value value, std::uint32_t code) {
  const Index first = (code & kSwapped) != 0 ? 1 : 0;
  load_vector(xmm(0), body_.arg(value, first));
  load_vector(xmm(1), body_.arg(value, 1 - first));
  out_.op(size(body_.arg(value, 0)) == 4 ? 0xf3'0f'c2 : 0xf2'0f'c2, 4, xmm(0), xmm(1));
  out_.bytes(code, 1);
  out_.op(kFromVector, 4, xmm(0), Rax);
  out_.alu(Alu::Compare, 4, Rax, 0);
  return Condition::NotEqual;
}

// It takes no branch, so its time does not depend on the condition.
void Numbers::select(Value value) {
  const Condition condition = test(body_.arg(value, 2));
  load(Rax, body_.arg(value, 1));
  out_.move_if(condition, 8, Rax, source(body_.arg(value, 0), Rcx));
  keep(value, Rax);
}

// ---- Arithmetic ----

// Puts the first operand in a register that does not hold the second.
Reg Numbers::begin_binary(Value value) {
  const bool overwrites = places_.values[value] == places_.values[body_.arg(value, 1)];
  const Reg reg = overwrites ? Rax : target(value);
  load(reg, body_.arg(value, 0));
  return reg;
}

void Numbers::alu(Alu action, Reg to, Value operand) {
  if (const auto number = immediate(operand)) {
    out_.alu(action, size(operand), to, *number);
  } else {
    out_.alu(action, size(operand), to, source(operand, Rcx));
  }
}

// The processor masks the count as WebAssembly does.
void Numbers::shift(Value value, Reg kind) {
  const Reg reg = begin_binary(value);
  if (const auto count = body_.number(body_.arg(value, 1))) {
    out_.op(0xc1, size(value), kind, reg);
    out_.bytes(*count, 1);
  } else {
    load(Rcx, body_.arg(value, 1));
    out_.op(0xd3, size(value), kind, reg);
  }
  keep(value, reg);
}

void Numbers::compute_float(Value value, Opcode opcode) {
  const Inst& inst = body_[value];
  const Value operand = body_.arg(value, 0);
  const Form form = recipe_of(inst.op).form;
  if (form == Form::FromInteger) {
    out_.op(0x0f'57, 4, xmm(0), xmm(0));  // so that it does not wait for the register's old value
    out_.op(opcode, size(operand), xmm(0), source(operand, Rax));
  } else if (form == Form::Quiet) {
    load_vector(xmm(0), operand);
    out_.move(Rax, inst.type == Type::F32 ? std::bit_cast<std::uint32_t>(1.0F)
                                          : std::bit_cast<std::uint64_t>(1.0));
    out_.op(kToVector, 8, xmm(1), Rax);
    out_.op(opcode, 4, xmm(0), xmm(1));
  } else {
    for (Index k = 0; k < inst.operand_count; ++k) load_vector(xmm(k), body_.arg(value, k));
    out_.op(opcode, 4, xmm(0), xmm(inst.operand_count - 1U));
  }
  keep_vector(places_.values[value], inst.type, xmm(0));
}

// The halves are computed in rax and rdx.
void Numbers::compute_pair(Value value) {
  const Recipe& recipe = recipe_of(body_[value].op);
  const Value left = body_.arg(value, 0);
  const Value right = body_.arg(value, 1);
  load(Rax, left);
  if (recipe.form == Form::PairMake) {
    load(Rdx, right);
  } else if (recipe.form == Form::PairMultiply) {
    out_.op(0xf7, 8, digit(recipe.code), source(right, Rcx));
  } else {
    const auto action = static_cast<Alu>(recipe.code);
    out_.move(Rdx, places_.values[left].operand(8));
    out_.alu(action, 8, Rax, places_.values[right].operand());
    out_.alu(action == Alu::Add ? Alu::AddWithCarry : Alu::SubWithBorrow, 8, Rdx,
             places_.values[right].operand(8));
  }
  out_.move(places_.values[value].operand(), Rax);
  out_.move(places_.values[value].operand(8), Rdx);
}

void Numbers::compute(Value value) {
  const Recipe& recipe = recipe_of(body_[value].op);
  const Value first = body_.arg(value, 0);
  Reg reg = target(value);
  switch (recipe.form) {
    case Form::Alu:
      reg = begin_binary(value);
      alu(static_cast<Alu>(recipe.code), reg, body_.arg(value, 1));
      break;
    case Form::Multiply:
      reg = begin_binary(value);
      out_.op(0x0f'af, size(value), reg, source(body_.arg(value, 1), Rcx));
      break;
    case Form::Convert: out_.op(recipe.code, recipe.size, reg, source(first, Rax)); break;
    case Form::Sign:
      load(reg, first);
      out_.op(0x0f'ba, size(value), digit(recipe.code), reg);
      out_.bytes(8 * size(value) - 1, 1);
      break;
    case Form::PairHalf:
      out_.move(reg, places_.values[first].operand(static_cast<std::int32_t>(recipe.code)));
      break;
    case Form::Shift: shift(value, digit(recipe.code)); return;
    case Form::Compare: conclude(value, compare(value)); return;
    case Form::IsZero: conclude(value, opposite(test(first))); return;
    case Form::FloatCompare: conclude(value, compare_floats(value, recipe.code)); return;
    case Form::Float:
    case Form::FromInteger:
    case Form::Quiet: compute_float(value, recipe.code); return;
    case Form::PairMake:
    case Form::PairAlu:
    case Form::PairMultiply: compute_pair(value); return;
    case Form::None: throw std::logic_error("machine code: an operation has no recipe");
  }
  keep(value, reg);
}

}  // namespace smelt::emit::x64
