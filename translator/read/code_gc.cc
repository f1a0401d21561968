// The rules for garbage collection's instructions. They are validated in full, but smelt cannot run
// them, so each is lowered to a placeholder.
#include <fmt/format.h>

#include <stdexcept>

#include "translator/read/code.h"
#include "translator/read/limits.h"

namespace smelt::read {
namespace {

using ir::Code;
using ir::Heap;

constexpr ir::ValueType maybe(Heap heap, ir::Index index = 0) {
  return ir::ValueType::reference(heap, true, index);
}

}  // namespace

void CodeValidator::placeholder(ValueTypes operands, ValueType result) {
  stack_.take(operands);
  const Value value = code_.emit({.op = ir::Op::Gc, .type = result.type});
  if (result.type != ir::Type::None) stack_.push(result, value);
}

void CodeValidator::gc(const Instruction& it) {
  const Code code = it.encoding->code;
  switch (code) {
    case Code::RefEq: return placeholder({maybe(Heap::Eq), maybe(Heap::Eq)}, kI32);
    case Code::RefI31: return placeholder({kI32}, maybe(Heap::I31).with_null(false));
    case Code::I31GetS:
    case Code::I31GetU: return placeholder({maybe(Heap::I31)}, kI32);
    case Code::ArrayLen: return placeholder({maybe(Heap::Array)}, kI32);
    case Code::AnyConvertExtern:
    case Code::ExternConvertAny: {
      const bool inward = code == Code::AnyConvertExtern;
      const bool nullable = stack_.pop(maybe(inward ? Heap::Extern : Heap::Any)).type.nullable;
      return placeholder({}, maybe(inward ? Heap::Any : Heap::Extern).with_null(nullable));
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
    const bool is_test = code == Code::RefTest || code == Code::RefTestNull;
    return placeholder({maybe(defined_.top_of(target))}, is_test ? kI32 : target);
  }
  const ValueType source = context_.resolve(it.types[0]);
  context_.require_match(target, source, "the target of a cast");
  const ValueType rest = source.with_null(source.nullable && !target.nullable);
  const Value reference = stack_.pop(source).value;
  branch_with(it.x, {code == Code::BrOnCast ? target : rest, reference},
              code_.emit({.op = ir::Op::Gc, .type = ir::Type::I32}));
  stack_.push(code == Code::BrOnCast ? rest : target, reference);
}

void CodeValidator::check_access(const ir::Field& field, bool is_extended) const {
  if ((field.packed_size != 0) == is_extended) return;
  context_.invalid(fmt::format("expected {} to name a field that is {}packed", stack_.instruction,
                               is_extended ? "" : "not "));
}

void CodeValidator::structure(const Instruction& it) {
  const Code code = it.encoding->code;
  const ValueType self = maybe(Heap::Defined, context_.type(it.x, Heap::Struct));
  const std::vector<ir::Field>& fields = defined_[self.index].fields;
  if (code == Code::StructNew || code == Code::StructNewDefault) {
    context_.count_checks(fields.size());
    types_.clear();
    for (const ir::Field& field : fields) {
      if (code == Code::StructNew) types_.push_back(field.type);
      context_.require(code == Code::StructNew || field.type.has_default(),
                       "struct.new_default needs a default for each field");
    }
    return placeholder(types_, self.with_null(false));
  }
  const ir::Field& field = context_.item(fields, it.y, "field");
  if (code == Code::StructSet) {
    context_.require(field.is_mutable, "struct.set names an immutable field");
    return placeholder({self, field.type});
  }
  check_access(field, code != Code::StructGet);
  placeholder({self}, field.type);
}

void CodeValidator::array(const Instruction& it) {
  const Code code = it.encoding->code;
  const ValueType self = maybe(Heap::Defined, context_.type(it.x, Heap::Array));
  const ValueType made = self.with_null(false);
  const ir::Field& field = defined_[self.index].fields[0];
  if (code == Code::ArrayNewData || code == Code::ArrayInitData) {
    context_.require(!field.type.is_reference(), "an array of references cannot be read from data");
    context_.check_data(it.y);
  }
  if (code == Code::ArrayNewElem || code == Code::ArrayInitElem)
    context_.require_match(context_.elements(it.y), field.type, stack_.instruction);
  const auto change = [&](std::initializer_list<ValueType> operands) {
    if (!field.is_mutable)
      context_.invalid(fmt::format("{} names an immutable array", stack_.instruction));
    placeholder(operands);
  };
  switch (code) {
    case Code::ArrayNew: return placeholder({field.type, kI32}, made);
    case Code::ArrayNewDefault:
      context_.require(field.type.has_default(), "array.new_default needs elements with a default");
      return placeholder({kI32}, made);
    case Code::ArrayNewFixed:
      limit(it.y, limits::kFields, "operands of array.new_fixed", it.offset);
      types_.assign(it.y, field.type);
      return placeholder(types_, made);
    case Code::ArrayNewData:
    case Code::ArrayNewElem: return placeholder({kI32, kI32}, made);
    case Code::ArrayGet:
    case Code::ArrayGetS:
    case Code::ArrayGetU:
      check_access(field, code != Code::ArrayGet);
      return placeholder({self, kI32}, field.type);
    case Code::ArraySet: return change({self, kI32, field.type});
    case Code::ArrayFill: return change({self, kI32, field.type, kI32});
    case Code::ArrayInitData:
    case Code::ArrayInitElem: return change({self, kI32, kI32, kI32});
    case Code::ArrayCopy: {
      const ValueType source = maybe(Heap::Defined, context_.type(it.y, Heap::Array));
      const ir::Field& given = defined_[source.index].fields[0];
      context_.require(given.packed_size == field.packed_size,
                       "type mismatch in array.copy: expected elements of the same size");
      context_.require_match(given.type, field.type, "array.copy");
      return change({self, kI32, source, kI32, kI32});
    }
    default: throw std::logic_error(fmt::format("no rule validates {}", it.encoding->text));
  }
}

}  // namespace smelt::read
