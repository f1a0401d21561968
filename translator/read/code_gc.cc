// The rules for garbage collection's instructions. Each is lowered to its checks and then a plain
// access, and a check that the operand's type already answers is left out.
#include <fmt/format.h>

#include <stdexcept>

#include "translator/read/code.h"
#include "translator/read/limits.h"

namespace smelt::read {
namespace {

using ir::Code;
using ir::Heap;
using ir::Index;
using ir::Op;
using ir::Trap;
using ir::Type;

constexpr ir::ValueType maybe(Heap heap, Index index = 0) {
  return ir::ValueType::reference(heap, true, index);
}

bool is_signed(Code code) { return code == Code::StructGetS || code == Code::ArrayGetS; }

}  // namespace

// ---- Checks ----

void CodeValidator::require(Value condition, Trap trap) {
  code_.emit({.op = Op::Require, .trap = trap}, {condition});
}

ir::Value CodeValidator::non_null(Operand reference, Trap trap) {
  if (reference.type.nullable) require(test(reference, reference.type.with_null(false)), trap);
  return reference.value;
}

ir::Value CodeValidator::checked_array(Operand array, Value index) {
  const Value length = code_.apply(Op::ArrayLen, {non_null(array, Trap::NullArray)});
  require(code_.apply(Op::I32LtU, {index, length}), Trap::ArrayBounds);
  return array.value;
}

// Whether the reference has the type.
ir::Value CodeValidator::test(Operand reference, ValueType target) {
  const auto [source, value] = reference;
  const auto is_null = [&] {
    return code_.emit({.op = Op::RefIsNull, .type = Type::I32}, {value});
  };
  if (defined_.matches(source, target)) return code_.constant(Type::I32, 1);
  if (defined_.matches(source, target.with_null(true))) return code_.apply(Op::I32Eqz, {is_null()});
  if (is_bottom(target.heap)) return target.nullable ? is_null() : code_.constant(Type::I32, 0);
  const ir::Cast cast = {target.heap, target.nullable, source.nullable,
                         defined_.matches(maybe(Heap::I31), source.with_null(true))};
  return code_.emit({.op = Op::RefTest, .type = Type::I32, .object = target.index, .cast = cast},
                    {value});
}

// ---- References ----

void CodeValidator::gc(const Instruction& it) {
  has_gc_ = true;
  const Code code = it.encoding->code;
  switch (code) {
    case Code::RefEq: return apply({.op = Op::RefEq}, {maybe(Heap::Eq), maybe(Heap::Eq)}, kI32);
    case Code::RefI31: return apply({.op = Op::RefI31}, {kI32}, maybe(Heap::I31).with_null(false));
    case Code::I31GetS:
    case Code::I31GetU: {
      const Value value = non_null(stack_.pop(maybe(Heap::I31)), Trap::NullI31);
      return stack_.push(kI32,
                         code_.apply(code == Code::I31GetS ? Op::I31GetS : Op::I31GetU, {value}));
    }
    case Code::ArrayLen: {
      const Value value = non_null(stack_.pop(maybe(Heap::Array)), Trap::NullArray);
      return stack_.push(kI32, code_.apply(Op::ArrayLen, {value}));
    }
    case Code::AnyConvertExtern: {
      const auto [type, value] = stack_.pop(maybe(Heap::Extern));
      return stack_.push(maybe(Heap::Any).with_null(type.nullable),
                         code_.apply(Op::Internalize, {value}));
    }
    case Code::ExternConvertAny: {
      const auto [type, value] = stack_.pop(maybe(Heap::Any));
      const bool is_same =
          type.heap != Heap::Any && type.heap != Heap::Eq && type.heap != Heap::I31;
      return stack_.push(maybe(Heap::Extern).with_null(type.nullable),
                         is_same ? value : code_.apply(Op::Externalize, {value}));
    }
    case Code::RefTest:
    case Code::RefTestNull:
    case Code::RefCast:
    case Code::RefCastNull:
    case Code::BrOnCast:
    case Code::BrOnCastFail: return cast(it);
    case Code::StructNew:
    case Code::StructNewDefault:
    case Code::StructGet:
    case Code::StructGetS:
    case Code::StructGetU:
    case Code::StructSet: return structure(it);
    default: return array(it);
  }
}

void CodeValidator::cast(const Instruction& it) {
  const Code code = it.encoding->code;
  const ValueType target = context_.resolve(it.types.back());
  if (code != Code::BrOnCast && code != Code::BrOnCastFail) {
    const Operand reference = stack_.pop(maybe(defined_.top_of(target)));
    const Value passes = test(reference, target);
    if (code == Code::RefTest || code == Code::RefTestNull) return stack_.push(kI32, passes);
    require(passes, Trap::Cast);
    return stack_.push(target, reference.value);
  }
  const ValueType source = context_.resolve(it.types[0]);
  context_.require_match(target, source, "the target of a cast");
  const ValueType rest = source.with_null(source.nullable && !target.nullable);
  const Operand reference = stack_.pop(source);
  const Value passes = test(reference, target);
  if (code == Code::BrOnCast) {
    branch_with(it.x, {target, reference.value}, passes);
  } else {
    branch_with(it.x, {rest, reference.value}, code_.apply(Op::I32Eqz, {passes}));
  }
  stack_.push(code == Code::BrOnCast ? rest : target, reference.value);
}

// ---- Fields ----

ir::Value CodeValidator::to_field(const ir::Field& field, Value value) {
  return field.type.is_exception() ? code_.apply(Op::Box, {value}) : value;
}

void CodeValidator::push_field(const Instruction& it, const ir::Field& field, Value stored) {
  const Code code = it.encoding->code;
  const bool is_extended = code != Code::StructGet && code != Code::ArrayGet;
  if ((field.packed_size != 0) != is_extended) {
    context_.invalid(fmt::format("expected {} to name a field that is {}packed", stack_.instruction,
                                 is_extended ? "" : "not "));
  }
  if (is_signed(code))
    stored = code_.apply(field.packed_size == 1 ? Op::I32Extend8S : Op::I32Extend16S, {stored});
  if (field.type.is_exception()) stored = code_.hold(code_.apply(Op::Unbox, {stored}));
  stack_.push(field.type, stored);
}

void CodeValidator::structure(const Instruction& it) {
  const Code code = it.encoding->code;
  const Index type = context_.type(it.x, Heap::Struct);
  const ValueType self = maybe(Heap::Defined, type);
  const std::vector<ir::Field>& fields = defined_[type].fields;
  if (code == Code::StructNewDefault) {
    context_.count_checks(fields.size());
    for (const ir::Field& field : fields) {
      context_.require(field.type.has_default(),
                       "struct.new_default needs a default for each field");
    }
    return apply({.op = Op::StructNewDefault, .object = type}, {}, self.with_null(false));
  }
  if (code == Code::StructNew) {
    types_.clear();
    for (const ir::Field& field : fields) types_.push_back(field.type);
    const Values taken = stack_.take(types_);
    std::vector<Value> values(taken.begin(), taken.end());
    for (Index k = 0; k < values.size(); ++k) values[k] = to_field(fields[k], values[k]);
    const Value made = code_.emit({.op = Op::StructNew, .type = Type::Ref, .object = type});
    for (Index k = 0; k < values.size(); ++k)
      code_.emit({.op = Op::StructSet, .object = type, .field = k}, {made, values[k]});
    return stack_.push(self.with_null(false), made);
  }

  const ir::Field& field = context_.item(fields, it.y, "field");
  if (code == Code::StructSet) {
    context_.require(field.is_mutable, "struct.set names an immutable field");
    const Value value = stack_.pop(field.type).value;
    const Value object = non_null(stack_.pop(self), Trap::NullStruct);
    code_.emit({.op = Op::StructSet, .object = type, .field = it.y},
               {object, to_field(field, value)});
    return;
  }
  const Value object = non_null(stack_.pop(self), Trap::NullStruct);
  const Inst get = {
      .op = Op::StructGet, .type = field.stored_type(), .object = type, .field = it.y};
  push_field(it, field, code_.emit(get, {object}));
}

// ---- Arrays ----

void CodeValidator::array(const Instruction& it) {
  const Code code = it.encoding->code;
  const ValueType self = maybe(Heap::Defined, context_.type(it.x, Heap::Array));
  const ir::Field& field = defined_[self.index].fields[0];
  if (code == Code::ArrayNewData || code == Code::ArrayInitData) {
    context_.require(!field.type.is_reference(), "an array of references cannot be read from data");
    context_.check_data(it.y);
  }
  if (code == Code::ArrayNewElem || code == Code::ArrayInitElem)
    context_.require_match(context_.elements(it.y), field.type, stack_.instruction);
  switch (code) {
    case Code::ArrayGet:
    case Code::ArrayGetS:
    case Code::ArrayGetU: {
      const Value index = stack_.pop(kI32).value;
      const Value object = checked_array(stack_.pop(self), index);
      const Inst get = {.op = Op::ArrayGet, .type = field.stored_type(), .object = self.index};
      return push_field(it, field, code_.emit(get, {object, index}));
    }
    case Code::ArrayNew:
    case Code::ArrayNewDefault:
    case Code::ArrayNewFixed:
    case Code::ArrayNewData:
    case Code::ArrayNewElem: return new_array(it, self.with_null(false));
    default: return change_array(it, self);
  }
}

void CodeValidator::new_array(const Instruction& it, ValueType made) {
  const Code code = it.encoding->code;
  const Index type = made.index;
  const ir::Field& field = defined_[type].fields[0];
  if (code == Code::ArrayNewData || code == Code::ArrayNewElem) {
    const Op op = code == Code::ArrayNewData ? Op::ArrayNewData : Op::ArrayNewElem;
    return apply({.op = op, .object = type, .segment = it.y}, {kI32, kI32}, made);
  }
  if (code == Code::ArrayNewFixed) {
    limit(it.y, limits::kFields, "operands of array.new_fixed", it.offset);
    types_.assign(it.y, field.type);
    const Values taken = stack_.take(types_);
    std::vector<Value> values(taken.begin(), taken.end());
    for (Value& value : values) value = to_field(field, value);
    const Value array = code_.emit({.op = Op::ArrayAllocate, .type = Type::Ref, .object = type},
                                   {code_.constant(Type::I32, it.y)});
    for (Index k = 0; k < values.size(); ++k)
      code_.emit({.op = Op::ArraySet, .object = type},
                 {array, code_.constant(Type::I32, k), values[k]});
    return stack_.push(made, array);
  }
  const Value length = stack_.pop(kI32).value;
  Value value = ir::kNone;
  if (code == Code::ArrayNew) {
    value = to_field(field, stack_.pop(field.type).value);
  } else {
    context_.require(field.type.has_default(), "array.new_default needs elements with a default");
    value = field.type == kV128 ? code_.vector({}) : code_.constant(field.stored_type(), 0);
  }
  stack_.push(made,
              code_.emit({.op = Op::ArrayNew, .type = Type::Ref, .object = type}, {value, length}));
}

void CodeValidator::change_array(const Instruction& it, ValueType self) {
  const Code code = it.encoding->code;
  const ir::Field& field = defined_[self.index].fields[0];
  if (!field.is_mutable)
    context_.invalid(fmt::format("{} names an immutable array", stack_.instruction));
  Inst inst = {.object = self.index};
  const Value count = code == Code::ArraySet ? ir::kNone : stack_.pop(kI32).value;
  if (code == Code::ArraySet || code == Code::ArrayFill) {
    const Value value = stack_.pop(field.type).value;
    const Value index = stack_.pop(kI32).value;
    const Operand array = stack_.pop(self);
    inst.op = code == Code::ArraySet ? Op::ArraySet : Op::ArrayFill;
    if (code == Code::ArraySet) {
      code_.emit(inst, {checked_array(array, index), index, to_field(field, value)});
    } else {
      code_.emit(inst, {non_null(array, Trap::NullArray), index, to_field(field, value), count});
    }
    return;
  }

  const Value from = stack_.pop(kI32).value;
  if (code == Code::ArrayCopy) {
    const ValueType other = maybe(Heap::Defined, context_.type(it.y, Heap::Array));
    const ir::Field& given = defined_[other.index].fields[0];
    context_.require(given.packed_size == field.packed_size,
                     "type mismatch in array.copy: expected elements of the same size");
    context_.require_match(given.type, field.type, "array.copy");
    const Value source = non_null(stack_.pop(other), Trap::NullArray);
    const Value index = stack_.pop(kI32).value;
    inst.op = Op::ArrayCopy;
    code_.emit(inst, {non_null(stack_.pop(self), Trap::NullArray), index, source, from, count});
    return;
  }
  if (code != Code::ArrayInitData && code != Code::ArrayInitElem)
    throw std::logic_error(fmt::format("no rule validates {}", it.encoding->text));
  const Value index = stack_.pop(kI32).value;
  inst.op = code == Code::ArrayInitData ? Op::ArrayInitData : Op::ArrayInitElem;
  inst.segment = it.y;
  code_.emit(inst, {non_null(stack_.pop(self), Trap::NullArray), index, from, count});
}

}  // namespace smelt::read
