#include "translator/emit/x64/operations.h"

#include <array>

namespace smelt::emit::x64 {
namespace {

using ir::Op;

constexpr std::size_t kOpCount = std::size({
#define OP(name, ...) Op::name,
#include "translator/ir/ops.def"
});

constexpr Opcode kSingle = 0xf3'00'00;
constexpr Opcode kDouble = 0xf2'00'00;

class Table {
 public:
  constexpr Table() {
    add_integers();
    add_floats();
    add_conversions();
    add_pairs();
  }

  [[nodiscard]] const Recipe& operator[](Op op) const {
    return recipes_[static_cast<std::size_t>(op)];
  }

 private:
  constexpr void add(std::initializer_list<Op> ops, Recipe recipe) {
    for (const Op op : ops) recipes_[static_cast<std::size_t>(op)] = recipe;
  }
  constexpr void add(std::initializer_list<Op> ops, Form form, Alu action) {
    add(ops, {form, static_cast<std::uint32_t>(action)});
  }
  constexpr void add_floats(Op single, Op twice, Form form, Opcode opcode) {
    add({single}, {form, kSingle | opcode});
    add({twice}, {form, kDouble | opcode});
  }

  constexpr void add_integers() {
    add({Op::I32Add, Op::I64Add}, Form::Alu, Alu::Add);
    add({Op::I32Sub, Op::I64Sub}, Form::Alu, Alu::Sub);
    add({Op::I32And, Op::I64And}, Form::Alu, Alu::And);
    add({Op::I32Or, Op::I64Or}, Form::Alu, Alu::Or);
    add({Op::I32Xor, Op::I64Xor}, Form::Alu, Alu::Xor);
    add({Op::I32Mul, Op::I64Mul}, {Form::Multiply});
    add({Op::I32Rotl, Op::I64Rotl}, {Form::Shift, 0});
    add({Op::I32Rotr, Op::I64Rotr}, {Form::Shift, 1});
    add({Op::I32Shl, Op::I64Shl}, {Form::Shift, 4});
    add({Op::I32ShrU, Op::I64ShrU}, {Form::Shift, 5});
    add({Op::I32ShrS, Op::I64ShrS}, {Form::Shift, 7});
    add({Op::I32Eqz, Op::I64Eqz, Op::RefIsNull}, {Form::IsZero});
    add({Op::I32Eq, Op::I32Ne, Op::I32LtU, Op::I32GtU, Op::I32LeU, Op::I32GeU, Op::I32LtS,
         Op::I32GtS, Op::I32LeS, Op::I32GeS},
        {Form::Compare});
    add({Op::I64Eq, Op::I64Ne, Op::I64LtU, Op::I64GtU, Op::I64LeU, Op::I64GeU, Op::I64LtS,
         Op::I64GtS, Op::I64LeS, Op::I64GeS},
        {Form::Compare});
  }

  constexpr void add_floats() {
    add_floats(Op::F32Add, Op::F64Add, Form::Float, 0x0f'58);
    add_floats(Op::F32Sub, Op::F64Sub, Form::Float, 0x0f'5c);
    add_floats(Op::F32Mul, Op::F64Mul, Form::Float, 0x0f'59);
    add_floats(Op::F32Div, Op::F64Div, Form::Float, 0x0f'5e);
    add_floats(Op::F32Sqrt, Op::F64Sqrt, Form::Float, 0x0f'51);
    add_floats(Op::F32Quiet, Op::F64Quiet, Form::Quiet, 0x0f'59);
    add({Op::F32Abs, Op::F64Abs}, {Form::Sign, 6});
    add({Op::F32Neg, Op::F64Neg}, {Form::Sign, 7});
    add({Op::F32Eq, Op::F64Eq}, {Form::FloatCompare, 0});
    add({Op::F32Lt, Op::F64Lt}, {Form::FloatCompare, 1});
    add({Op::F32Le, Op::F64Le}, {Form::FloatCompare, 2});
    add({Op::F32Ne, Op::F64Ne}, {Form::FloatCompare, 4});
    add({Op::F32Gt, Op::F64Gt}, {Form::FloatCompare, 1 | kSwapped});
    add({Op::F32Ge, Op::F64Ge}, {Form::FloatCompare, 2 | kSwapped});
  }

  constexpr void add_conversions() {
    add({Op::I32WrapI64, Op::I64ExtendI32U, Op::F32ReinterpretI32, Op::I32ReinterpretF32},
        {Form::Convert, kLoad, 4});
    add({Op::F64ReinterpretI64, Op::I64ReinterpretF64}, {Form::Convert, kLoad, 8});
    add({Op::I32Extend8S}, {Form::Convert, 0x0f'be, 1});
    add({Op::I64Extend8S}, {Form::Convert, 0x0f'be, 8});
    add({Op::I32Extend16S}, {Form::Convert, 0x0f'bf, 4});
    add({Op::I64Extend16S}, {Form::Convert, 0x0f'bf, 8});
    add({Op::I64Extend32S, Op::I64ExtendI32S}, {Form::Convert, 0x63, 8});
    add_floats(Op::F64PromoteF32, Op::F32DemoteF64, Form::Float, 0x0f'5a);
    add_floats(Op::F32ConvertI32S, Op::F64ConvertI32S, Form::FromInteger, 0x0f'2a);
    add_floats(Op::F32ConvertI64S, Op::F64ConvertI64S, Form::FromInteger, 0x0f'2a);
  }

  constexpr void add_pairs() {
    add({Op::I128Make}, {Form::PairMake});
    add({Op::I128Low}, {Form::PairHalf, 0});
    add({Op::I128High}, {Form::PairHalf, 8});
    add({Op::I128Add}, Form::PairAlu, Alu::Add);
    add({Op::I128Sub}, Form::PairAlu, Alu::Sub);
    add({Op::I128MulU}, {Form::PairMultiply, 4});
    add({Op::I128MulS}, {Form::PairMultiply, 5});
  }

  std::array<Recipe, kOpCount> recipes_ = {};
};

constexpr Table kTable;

}  // namespace

const Recipe& recipe_of(Op op) { return kTable[op]; }

}  // namespace smelt::emit::x64
