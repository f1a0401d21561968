#include "translator/analysis/addresses.h"

namespace smelt::analysis {

using namespace ir;

std::optional<Sum> as_sum(const Body& body, Value value) {
  const Inst& inst = body[value];
  Sum sum;
  const auto add = [&](Index position, std::uint64_t factor) {
    const Value operand = body.arg(value, position);
    if (body[operand].op == Op::Const) {
      sum.constant += body[operand].bits * factor;
    } else {
      sum.storage[sum.count++] = {operand, factor};
    }
  };
  switch (inst.op) {
    case Op::Const:
      if (inst.type != Type::I32 && inst.type != Type::I64) return std::nullopt;
      sum.constant = inst.bits;
      return sum;
    case Op::I32WrapI64: add(0, 1); return sum;
    case Op::I32Add:
    case Op::I64Add:
      add(0, 1);
      add(1, 1);
      return sum;
    case Op::I32Sub:
    case Op::I64Sub:
      add(0, 1);
      add(1, UINT64_MAX);
      return sum;
    case Op::I32Mul:
    case Op::I64Mul:
      for (const Index k : {1U, 0U}) {
        if (const auto factor = body.number(body.arg(value, k))) {
          add(1 - k, *factor);
          return sum;
        }
      }
      return std::nullopt;
    case Op::I32Shl:
    case Op::I64Shl:
      if (const auto count = body.number(body.arg(value, 1))) {
        add(0, std::uint64_t{1} << (*count % (8ULL * size_of(inst.type))));
        return sum;
      }
      return std::nullopt;
    default: return std::nullopt;
  }
}

Displaced split_constant(const Body& body, Value value) {
  constexpr int kLongestChain = 8;
  std::uint64_t constant = 0;
  for (int step = 0; step < kLongestChain && value != kNone; ++step) {
    const std::optional<Sum> sum = as_sum(body, value);
    if (!sum || body[value].op == Op::I32WrapI64) break;
    if (sum->count != 0 && !sum->is_displacement()) break;
    constant += sum->constant;
    value = sum->count == 0 ? kNone : sum->terms()[0].value;
  }
  return {value, static_cast<std::uint32_t>(constant)};
}

Reach::Reach(const Body& body, Index access)
    : memory(body[access].memory),
      address(split_constant(body, body.arg(access, 0))),
      offset(body[access].offset),
      size(body[access].size) {}

// An access that is in bounds starts at root + constant + offset modulo 2^32, whatever wrapped.
bool Reach::may_overlap(const Reach& other, const Module& module) const {
  if (memory != other.memory) {
    return module.memories[memory].imported && module.memories[other.memory].imported;
  }
  if (address.root != other.address.root) return true;
  const auto distance =
      static_cast<std::uint32_t>(other.address.constant + other.offset - address.constant - offset);
  return distance < size || 0U - distance < other.size;
}

Linear& Linear::add(const Linear& other, std::uint64_t factor) {
  for (const auto& [term, coefficient] : other.terms) terms[term] += coefficient * factor;
  constant += other.constant * factor;
  stride += other.stride * factor;
  return *this;
}

}  // namespace smelt::analysis
