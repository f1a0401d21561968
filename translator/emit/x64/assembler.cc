#include "translator/emit/x64/assembler.h"

#include <utility>

namespace smelt::emit::x64 {
namespace {

constexpr unsigned low(Reg reg) { return static_cast<unsigned>(reg) & 7U; }
constexpr unsigned high(Reg reg) { return static_cast<unsigned>(reg) >> 3; }

}  // namespace

void Assembler::bytes(std::uint64_t value, unsigned count) {
  for (unsigned i = 0; i < count; ++i) code_ += static_cast<char>(value >> (8 * i));
}

// Without a REX prefix, the byte registers from 4 to 7 would be ah, ch, dh and bh.
void Assembler::head(Opcode opcode, unsigned size, Reg reg, const Operand& other) {
  if (size == 2) bytes(0x66, 1);
  if (opcode >> 16 != 0) bytes(opcode >> 16, 1);
  const unsigned rex = (size == 8 ? 8U : 0U) | high(reg) << 2 |
                       high(other.index.value_or(Reg::Rax)) << 1 | high(other.base);
  if (rex != 0 || size == 1) bytes(0x40 | rex, 1);
  if ((opcode & 0xff00) != 0) bytes(0x0f, 1);
  bytes(opcode, 1);
}

// Memory always has an offset, since rbp and r13 cannot do without.
void Assembler::op(Opcode opcode, unsigned size, Reg reg, const Operand& other) {
  head(opcode, size, reg, other);
  if (!other.is_memory) {
    bytes(0xc0 | low(reg) << 3 | low(other.base), 1);
    return;
  }
  const bool is_short = std::in_range<std::int8_t>(other.offset);
  const bool has_index_byte = other.index || low(other.base) == low(Reg::Rsp);
  bytes((is_short ? 0x40U : 0x80U) | low(reg) << 3 | low(has_index_byte ? Reg::Rsp : other.base),
        1);
  if (has_index_byte) {
    bytes(unsigned{other.shift} << 6 | low(other.index.value_or(Reg::Rsp)) << 3 | low(other.base),
          1);
  }
  bytes(static_cast<std::uint32_t>(other.offset), is_short ? 1 : 4);
}

void Assembler::op_relative(Opcode opcode, Reg reg) {
  head(opcode, 8, reg, Reg::Rax);
  bytes(low(reg) << 3 | 5, 1);
  bytes(0, 4);
}

void Assembler::alu(Alu action, unsigned size, Reg to, const Operand& from) {
  op(static_cast<Opcode>(action) << 3 | 3, size, to, from);
}

void Assembler::alu(Alu action, unsigned size, const Operand& to, std::int32_t number) {
  const bool is_short = std::in_range<std::int8_t>(number);
  const Opcode opcode = size == 1 ? 0x80 : is_short ? 0x83 : 0x81;
  op(opcode, size, digit(static_cast<unsigned>(action)), to);
  bytes(static_cast<std::uint32_t>(number), opcode == 0x81 ? 4 : 1);
}

void Assembler::move(const Operand& to, const Operand& from) {
  if (to == from) return;
  if (to.is_memory) {
    op(kStore, 8, from.base, to);
  } else {
    op(kLoad, 8, to.base, from);
  }
}

void Assembler::move(Reg to, std::uint64_t number) {
  const unsigned size = number > UINT32_MAX ? 8 : 4;
  head(0xb8 | low(to), size, Reg::Rax, to);
  bytes(number, size);
}

void Assembler::push(Reg reg) { head(0x50 | low(reg), 4, Reg::Rax, reg); }

void Assembler::move_if(Condition condition, unsigned size, Reg to, const Operand& from) {
  op(0x0f'40 | static_cast<Opcode>(condition), size, to, from);
}

void Assembler::set_if(Condition condition, Reg to) {
  op(0x0f'90 | static_cast<Opcode>(condition), 1, digit(0), to);
  op(0x0f'b6, 1, to, to);
}

Assembler::Label Assembler::new_label() {
  labels_.push_back(0);
  return static_cast<Label>(labels_.size() - 1);
}

void Assembler::distance(Label label, std::uint32_t from) {
  uses_.push_back({position(), label, from});
  bytes(0, 4);
}

void Assembler::jump(Label label) {
  bytes(0xe9, 1);
  distance(label, position() + 4);
}

void Assembler::jump_if(Condition condition, Label label) {
  head(0x0f'80 | static_cast<Opcode>(condition), 4, Reg::Rax, Reg::Rax);
  distance(label, position() + 4);
}

void Assembler::address_of(Reg to, Label label) {
  op_relative(kAddressOf, to);
  uses_.push_back({position() - 4, label, position()});
}

std::string Assembler::finish() {
  for (const Use& use : uses_) {
    const std::uint32_t distance = labels_[use.label] - use.from;
    for (unsigned i = 0; i < 4; ++i) code_[use.position + i] = static_cast<char>(distance >> 8 * i);
  }
  return std::move(code_);
}

}  // namespace smelt::emit::x64
