// The encoding of x86-64 instructions (Intel's manual, volume 2, chapter 2), with labels.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smelt::emit::x64 {

// clang-format off
enum class Reg : std::uint8_t {
  Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15,
};

// Flipping the lowest bit gives the opposite condition.
enum class Condition : std::uint8_t {
  Below = 2, AboveOrEqual, Equal, NotEqual, BelowOrEqual, Above,
  Less = 12, GreaterOrEqual, LessOrEqual, Greater,
};
// clang-format on

constexpr Condition opposite(Condition condition) {
  return static_cast<Condition>(static_cast<unsigned>(condition) ^ 1U);
}

// An instruction has the same field for a vector register, and for the digit of "F7 /4".
constexpr Reg xmm(unsigned number) { return static_cast<Reg>(number); }
constexpr Reg digit(unsigned number) { return static_cast<Reg>(number); }

// A register, or the memory at base + (index << shift) + offset.
struct Operand {
  Operand(Reg reg) : base(reg) {}  // NOLINT(google-explicit-constructor)
  Operand(Reg base, std::int32_t offset) : base(base), is_memory(true), offset(offset) {}
  Operand(Reg base, Reg index, std::uint8_t shift, std::int32_t offset)
      : base(base), is_memory(true), index(index), shift(shift), offset(offset) {}

  bool operator==(const Operand&) const = default;

  Reg base;
  bool is_memory = false;
  std::optional<Reg> index;
  std::uint8_t shift = 0;
  std::int32_t offset = 0;
};

// 0xPP'EE'OO: a mandatory prefix or zero, the escape 0F or zero, and the opcode.
using Opcode = std::uint32_t;

inline constexpr Opcode kLoad = 0x8b;
inline constexpr Opcode kStore = 0x89;
inline constexpr Opcode kAddressOf = 0x8d;
inline constexpr Opcode kLoadVector = 0x0f'10;
inline constexpr Opcode kStoreVector = 0x0f'11;
inline constexpr Opcode kToVector = 0x66'0f'6e;
inline constexpr Opcode kFromVector = 0x66'0f'7e;

// The operations that share one pattern of opcodes, by their digits.
enum class Alu : std::uint8_t { Add, Or, AddWithCarry, SubWithBorrow, And, Sub, Xor, Compare };

class Assembler {
 public:
  using Label = std::uint32_t;

  // Labels below `label_count` exist from the start.
  explicit Assembler(Label label_count) : labels_(label_count) {}

  [[nodiscard]] std::uint32_t position() const { return static_cast<std::uint32_t>(code_.size()); }

  // `size` is that of the integer operands, in bytes. It is 4 for an instruction that has none.
  void op(Opcode opcode, unsigned size, Reg reg, const Operand& other);

  // The same for an operand at a distance from the next instruction. The distance is left zero, in
  // the last four bytes.
  void op_relative(Opcode opcode, Reg reg);

  void alu(Alu action, unsigned size, Reg to, const Operand& from);
  void alu(Alu action, unsigned size, const Operand& to, std::int32_t number);

  // These move 64 bits, and leave the flags alone. One operand must be a register.
  void move(const Operand& to, const Operand& from);
  void move(Reg to, std::uint64_t number);

  void push(Reg reg);
  void move_if(Condition condition, unsigned size, Reg to, const Operand& from);
  void set_if(Condition condition, Reg to);  // to 0 or 1

  // Little-endian.
  void bytes(std::uint64_t value, unsigned count);

  Label new_label();
  void place(Label label) { labels_[label] = position(); }
  void jump(Label label);
  void jump_if(Condition condition, Label label);
  void address_of(Reg to, Label label);
  // Four bytes: how far the label is from the position `from`.
  void distance(Label label, std::uint32_t from);

  // Every label that is used must have been placed.
  std::string finish();

 private:
  struct Use {
    std::uint32_t position;
    Label label;
    std::uint32_t from;
  };

  void head(Opcode opcode, unsigned size, Reg reg, const Operand& other);

  std::string code_;
  std::vector<std::uint32_t> labels_;
  std::vector<Use> uses_;
};

}  // namespace smelt::emit::x64
