// The rules for instructions on memories and tables.
#include <fmt/format.h>

#include <bit>

#include "translator/read/code.h"

namespace smelt::read {
namespace {

ir::ValueType address_of(const ir::Limits& limits) { return {limits.address_type()}; }

// A copy's length has to suit both sides.
ir::ValueType narrower(ir::ValueType a, ir::ValueType b) { return a.type == ir::Type::I32 ? a : b; }

}  // namespace

using ir::Code;
using ir::Form;
using ir::Op;
using ir::Type;

void CodeValidator::access(const Instruction& it) {
  const ir::Encoding& row = *it.encoding;
  const ir::Limits& limits = context_.memory(it.x).limits;
  const auto natural = static_cast<unsigned>(std::countr_zero(row.size));
  if (row.form == Form::Atomic ? it.alignment_log2 != natural : it.alignment_log2 > natural) {
    context_.invalid(fmt::format("expected the alignment of {} to be {}{}", row.text,
                                 row.form == Form::Atomic ? "" : "at most ", row.size));
  }
  context_.require(limits.is64 || it.bits <= UINT32_MAX,
                   "expected an offset below 2^32, for a 32-bit memory");
  if (row.form == Form::Lane) check_lane(it.lane, 16U / row.size);

  types_ = {address_of(limits)};
  const ValueType result = spell(row.signature);
  const Values operands = stack_.take(types_);
  const Inst inst = {
      .op = row.op, .type = result.type, .size = row.size, .memory = it.x, .offset = it.bits};
  Value value = ir::kNone;
  if (row.form == Form::Plain || row.form == Form::Atomic) {
    value = code_.emit(inst, operands);
  } else if (row.op == Op::Store) {
    code_.emit(inst, {operands[0], code_.apply(row.helper, {operands[1]}, it.lane)});
  } else {
    value = load(it, inst, operands);
  }
  if (result.type != Type::None) stack_.push(result, value);
}

ir::Value CodeValidator::load(const Instruction& it, Inst inst, Values operands) {
  const ir::Encoding& row = *it.encoding;
  if (row.form == Form::Converted) {
    inst.type = info(row.helper).operand(0);
    return code_.apply(row.helper, {code_.emit(inst, {operands[0]})});
  }
  const Op insert = row.form == Form::Widened ? Op::I64x2ReplaceLane : row.helper;
  const Value into = row.form == Form::Lane ? operands[1] : code_.vector({});
  inst.type = info(insert).operand(1);
  const Value filled = code_.apply(insert, {into, code_.emit(inst, {operands[0]})},
                                   row.form == Form::Lane ? it.lane : 0);
  return row.form == Form::Widened ? code_.apply(row.helper, {filled}) : filled;
}

void CodeValidator::memory(const Instruction& it) {
  const Code code = it.encoding->code;
  if (code == Code::DataDrop || code == Code::MemoryInit) context_.check_data(it.x);
  if (code == Code::DataDrop) return apply({.op = Op::DataDrop, .segment = it.x}, {});

  const ir::Index index = code == Code::MemoryInit ? it.y : it.x;
  const ir::Memory& memory = context_.memory(index);
  const ValueType address = address_of(memory.limits);
  switch (code) {
    case Code::MemoryGrow:
      return apply({.op = Op::MemoryGrow, .memory = index}, {address}, address);
    case Code::MemoryFill:
      return apply({.op = Op::MemoryFill, .memory = index}, {address, kI32, address});
    case Code::MemoryInit:
      return apply({.op = Op::MemoryInit, .memory = index, .segment = it.x}, {address, kI32, kI32});
    case Code::MemoryCopy: {
      const ValueType source = address_of(context_.memory(it.y).limits);
      return apply({.op = Op::MemoryCopy, .memory = index, .source = it.y},
                   {address, source, narrower(address, source)});
    }
    default: {
      const Value bytes = code_.emit({.op = Op::MemoryBytes, .type = Type::I64, .memory = index});
      const Value pages =
          code_.apply(Op::I64ShrU, {bytes, code_.constant(Type::I64, memory.page_size_log2)});
      stack_.push(address, memory.limits.is64 ? pages : code_.apply(Op::I32WrapI64, {pages}));
    }
  }
}

void CodeValidator::table(const Instruction& it) {
  const Code code = it.encoding->code;
  if (code == Code::ElemDrop) {
    (void)context_.elements(it.x);
    return apply({.op = Op::ElemDrop, .segment = it.x}, {});
  }
  const ir::Index index = code == Code::TableInit ? it.y : it.x;
  const ValueType element = context_.table(index).element;
  const ValueType address = address_of(context_.table(index).limits);
  switch (code) {
    case Code::TableSet: return apply({.op = Op::TableSet, .table = index}, {address, element});
    case Code::TableSize: return apply({.op = Op::TableSize, .table = index}, {}, address);
    case Code::TableGrow:
      return apply({.op = Op::TableGrow, .table = index}, {element, address}, address);
    case Code::TableFill:
      return apply({.op = Op::TableFill, .table = index}, {address, element, address});
    case Code::TableInit:
      context_.require_match(context_.elements(it.x), element, "table.init");
      return apply({.op = Op::TableInit, .table = index, .segment = it.x}, {address, kI32, kI32});
    case Code::TableCopy: {
      context_.require_match(context_.table(it.y).element, element, "table.copy");
      const ValueType source = address_of(context_.table(it.y).limits);
      return apply({.op = Op::TableCopy, .table = index, .source = it.y},
                   {address, source, narrower(address, source)});
    }
    default:
      apply({.op = Op::TableGet, .table = index}, {address}, element);
      stack_.push(element, code_.hold(stack_.pop().value));
  }
}

}  // namespace smelt::read
