// The rule for each instruction, or where to find it.
#include "translator/read/code.h"

#include <fmt/format.h>

#include <utility>

namespace smelt::read {

using ir::Code;
using ir::Index;
using ir::Op;
using ir::Type;

CodeValidator::CodeValidator(Context& context, const ir::Signature& signature)
    : context_(context),
      defined_(context.module.types),
      signature_(signature),
      stack_(context),
      code_(context.module, signature),
      locals_(signature.params),
      is_unset_(locals_.size()) {
  open(Code::Block, signature);
}

ir::Body CodeValidator::function(Context& context, Index function, std::size_t start,
                                 std::span<const Locals> locals, InstructionReader& reader) {
  CodeValidator validator(context, context.module.signature_of(function));
  validator.function_ = function;
  validator.start_ = start;
  for (const Locals& run : locals) {
    const ValueType type = context.resolve(run.type);
    validator.locals_.insert(validator.locals_.end(), run.count, type);
    validator.is_unset_.insert(validator.is_unset_.end(), run.count, !type.has_default());
    std::vector<Type>& variables = validator.code_.body().variables;
    variables.insert(variables.end(), run.count, type.type);
  }
  context.add_size(validator.locals_.size());
  ir::Body body = validator.run(reader);
  body.code.shrink_to_fit();
  body.operands.shrink_to_fit();
  context.add_size(body.code.size() + body.operands.size());
  return body;
}

// Without control flow, variables or GC, the lowered code is still in postfix order.
ir::ConstExpr CodeValidator::constant(Context& context, ValueType type, InstructionReader& reader) {
  const ir::Signature signature = {{}, {type}};
  CodeValidator validator(context, signature);
  ir::Body body = validator.run(reader);
  if (validator.has_gc_) {
    context.add_size(body.code.size() + body.operands.size());
    context.module.constants.push_back(std::move(body));
    return {{Op::Computed, type.type, context.module.constants.size() - 1}};
  }
  ir::ConstExpr expr;
  for (const Inst& inst : std::span(body.code).first(body.size() - 1)) {
    ir::ConstStep& step = expr.emplace_back();
    step = {inst.op, inst.type, inst.op == Op::Const ? inst.bits : inst.index};
    if (inst.op == Op::Const && inst.type == Type::V128) step.vector = body.vectors[inst.vector];
  }
  return expr;
}

ir::Body CodeValidator::run(InstructionReader& reader) {
  ir::Body& body = code_.body();
  while (!reader.done()) {
    const Instruction& it = reader.next();
    context_.offset = it.offset;
    body.origin = static_cast<Index>(it.offset);
    ++context_.site.instruction;
    stack_.instruction = it.encoding->text;
    context_.use(it.encoding->feature);
    if (!function_) check_constant(it);
    step(it);
    context_.check_size(body.code.size() + body.operands.size());
  }
  body.origin = 0;
  return std::move(body);
}

void CodeValidator::check_constant(const Instruction& it) const {
  switch (it.encoding->code) {
    case Code::GlobalGet:
      context_.require(!context_.global(it.x).is_mutable,
                       "a constant expression cannot read a mutable global");
      return;
    case Code::Numeric:
      for (const Op op : {Op::I32Add, Op::I32Sub, Op::I32Mul, Op::I64Add, Op::I64Sub, Op::I64Mul}) {
        if (it.encoding->op == op) return;
      }
      break;
    case Code::I32Const:
    case Code::I64Const:
    case Code::F32Const:
    case Code::F64Const:
    case Code::V128Const:
    case Code::RefNull:
    case Code::RefFunc:
    case Code::RefI31:
    case Code::StructNew:
    case Code::StructNewDefault:
    case Code::ArrayNew:
    case Code::ArrayNewDefault:
    case Code::ArrayNewFixed:
    case Code::AnyConvertExtern:
    case Code::ExternConvertAny:
    case Code::End: return;
    default: break;
  }
  context_.invalid(fmt::format("expected a constant expression, not {}", it.encoding->text));
}

void CodeValidator::step(const Instruction& it) {
  const auto number = [&](Type type) { stack_.push({type}, code_.constant(type, it.bits)); };
  switch (it.encoding->code) {
    case Code::Numeric: return numeric(it);
    case Code::Access: return access(it);
    case Code::Nop: return;

    case Code::Block:
    case Code::Loop:
    case Code::If:
    case Code::Try:
    case Code::TryTable: return begin_block(it);
    case Code::Else:
    case Code::Catch:
    case Code::CatchAll: return begin_arm(it);
    case Code::End:
    case Code::Delegate: return end_block(it);
    case Code::BrIf: return branch_if(it.x, stack_.pop(kI32).value, hint_for(it));
    case Code::BrOnNull:
    case Code::BrOnNonNull: return branch_on_null(it);
    case Code::Br:
    case Code::BrTable:
    case Code::Return:
    case Code::Unreachable:
    case Code::Throw:
    case Code::ThrowRef:
    case Code::Rethrow: return leave(it);
    case Code::Call:
    case Code::CallIndirect:
    case Code::CallRef:
    case Code::ReturnCall:
    case Code::ReturnCallIndirect:
    case Code::ReturnCallRef: return call(it);

    case Code::Drop: stack_.pop(); return;
    case Code::Select:
    case Code::SelectTyped: return select(it);
    case Code::LocalGet:
    case Code::LocalSet:
    case Code::LocalTee:
    case Code::GlobalGet:
    case Code::GlobalSet: return variable(it);

    case Code::I32Const: return number(Type::I32);
    case Code::I64Const: return number(Type::I64);
    case Code::F32Const: return number(Type::F32);
    case Code::F64Const: return number(Type::F64);
    case Code::V128Const: return stack_.push(kV128, code_.vector(it.vector));
    case Code::I8x16Shuffle:
      for (const unsigned lane : it.vector) check_lane(lane, 32);
      return stack_.push(kV128, code_.shuffle(stack_.take({kV128, kV128}), it.vector));
    case Code::I64Add128: return wide(Op::I128Add);
    case Code::I64Sub128: return wide(Op::I128Sub);
    case Code::I64MulWideS: return wide(Op::I128MulS);
    case Code::I64MulWideU: return wide(Op::I128MulU);

    case Code::RefNull: {
      const ValueType type = context_.resolve(it.types[0]);
      return stack_.push(type, code_.constant(type.type, 0));
    }
    case Code::RefFunc: return ref_func(it.x);
    case Code::RefIsNull: {
      const Value reference = stack_.pop_reference().value;
      return stack_.push(kI32, code_.emit({.op = Op::RefIsNull, .type = Type::I32}, {reference}));
    }
    case Code::RefAsNonNull: {
      const auto [type, value] = stack_.pop_reference();
      return stack_.push(type.with_null(false),
                         code_.emit({.op = Op::RefAsNonNull, .type = type.type}, {value}));
    }

    case Code::AtomicFence: return apply({.op = Op::AtomicFence}, {});
    case Code::MemorySize:
    case Code::MemoryGrow:
    case Code::MemoryCopy:
    case Code::MemoryFill:
    case Code::MemoryInit:
    case Code::DataDrop: return memory(it);
    case Code::TableGet:
    case Code::TableSet:
    case Code::TableSize:
    case Code::TableGrow:
    case Code::TableFill:
    case Code::TableCopy:
    case Code::TableInit:
    case Code::ElemDrop: return table(it);

    default: return gc(it);
  }
}

void CodeValidator::apply(Inst inst, std::initializer_list<ValueType> operands, ValueType result) {
  inst.type = result.type;
  const Value value = code_.emit(inst, stack_.take(operands));
  if (result.type != Type::None) stack_.push(result, value);
}

// ---- Numbers ----

ir::ValueType CodeValidator::spell(std::string_view signature) {
  for (std::size_t i = 0; signature[i] != ':'; ++i)
    types_.push_back({ir::type_of_letter(signature[i])});
  return {ir::type_of_letter(signature.back())};
}

void CodeValidator::check_lane(unsigned lane, unsigned count) const {
  if (lane >= count) context_.unknown("lane", lane, count);
}

void CodeValidator::numeric(const Instruction& it) {
  Inst inst = {.op = it.encoding->op};
  if (has(inst.op, ir::kNamesLane)) {
    check_lane(it.lane, info(inst.op).lane_count());
    inst.lane = it.lane;
  }
  types_.clear();
  const ValueType result = spell(info(inst.op).signature);
  inst.type = result.type;
  stack_.push(result, code_.emit(inst, stack_.take(types_)));
}

void CodeValidator::wide(Op op) {
  Value result = ir::kNone;
  if (info(op).operand(0) == Type::I128) {
    const Values halves = stack_.take({kI64, kI64, kI64, kI64});
    const Value right = code_.apply(Op::I128Make, {halves[2], halves[3]});
    result = code_.apply(op, {code_.apply(Op::I128Make, {halves[0], halves[1]}), right});
  } else {
    result = code_.emit({.op = op, .type = Type::I128}, stack_.take({kI64, kI64}));
  }
  stack_.push(kI64, code_.apply(Op::I128Low, {result}));
  stack_.push(kI64, code_.apply(Op::I128High, {result}));
}

// ---- Variables and references ----

void CodeValidator::select(const Instruction& it) {
  if (it.encoding->code == Code::SelectTyped) {
    context_.require(it.types.size() == 1, "expected select to have exactly one result");
    const ValueType type = context_.resolve(it.types[0]);
    return apply({.op = Op::Select}, {type, type, kI32}, type);
  }
  const Value condition = stack_.pop(kI32).value;
  const Operand second = stack_.pop();
  const Operand first = second.type.type == Type::None ? stack_.pop() : stack_.pop(second.type);
  const ValueType type = second.type.type == Type::None ? first.type : second.type;
  if (type.is_reference())
    context_.mismatch("a select without a type", "numbers or vectors", defined_.text(type));
  stack_.push(type, code_.emit({.op = Op::Select, .type = type.type},
                               {first.value, second.value, condition}));
}

void CodeValidator::variable(const Instruction& it) {
  const Code code = it.encoding->code;
  if (code == Code::GlobalGet) {
    const ValueType type = context_.global(it.x).type;
    const Value value = code_.emit({.op = Op::GlobalGet, .type = type.type, .global = it.x});
    return stack_.push(type, function_ ? code_.hold(value) : value);
  }
  if (code == Code::GlobalSet) {
    const ir::Global& global = context_.global(it.x);
    if (!global.is_mutable) context_.invalid(fmt::format("global {} is immutable", it.x));
    return apply({.op = Op::GlobalSet, .access = ir::Access::Safe, .global = it.x}, {global.type});
  }
  const ValueType type = context_.item(locals_, it.x, "local");
  if (code == Code::LocalGet) {
    if (is_unset_[it.x])
      context_.invalid(fmt::format("local {} has no default, and is read before it is set", it.x));
    return stack_.push(type, code_.emit({.op = Op::Get, .type = type.type, .variable = it.x}));
  }
  const Value value = stack_.pop(type).value;
  code_.emit({.op = Op::Set, .variable = it.x}, {value});
  if (is_unset_[it.x]) newly_set_.push_back(it.x);
  is_unset_[it.x] = false;
  if (code == Code::LocalTee) stack_.push(type, value);
}

void CodeValidator::ref_func(Index function) {
  const bool was_declared = function < context_.declared.size() && context_.declared[function];
  const ValueType type = context_.declare(function);
  if (function_ && !was_declared) {
    context_.invalid(fmt::format(
        "undeclared function reference: no segment, export, table or global names function {}",
        function));
  }
  apply({.op = Op::RefFunc, .function = function}, {}, type);
}

}  // namespace smelt::read
