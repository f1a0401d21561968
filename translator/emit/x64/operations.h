// The operations on numbers that become machine code directly. They need only the first x86-64.
#pragma once

#include <cstdint>

#include "translator/emit/x64/assembler.h"
#include "translator/ir/ops.h"

namespace smelt::emit::x64 {

// A pattern of instructions, and what `Recipe::code` means in it.
enum class Form : std::uint8_t {
  None,
  Alu,           // an Alu
  Multiply,      //
  Shift,         // the digit of opcode D3
  Convert,       // an opcode that reads the operand into a register
  Compare,       // the operation's flags say how
  IsZero,        //
  Float,         // an opcode on one float or two, with its prefix
  FloatCompare,  // the predicate of cmpss, plus kSwapped
  FromInteger,   // as Float
  Sign,          // the digit of opcode 0F BA, which changes one bit
  Quiet,         // an opcode that multiplies
  PairMake,      //
  PairHalf,      // the half's offset
  PairAlu,       // the Alu for the low half
  PairMultiply,  // the digit of opcode F7
};

inline constexpr std::uint32_t kSwapped = 0x100;

struct Recipe {
  Form form = Form::None;
  std::uint32_t code = 0;
  std::uint8_t size = 0;  // for Convert, in place of the result's
};

const Recipe& recipe_of(ir::Op op);

}  // namespace smelt::emit::x64
