// The rules for blocks, branches, calls and exceptions.
#include <fmt/format.h>

#include <unordered_set>

#include "translator/read/code.h"

namespace smelt::read {
namespace {

std::string list_text(const ir::Types& defined, ValueTypes types) {
  std::string text;
  for (const ir::ValueType type : types) text += (text.empty() ? "" : " ") + defined.text(type);
  return "[" + text + "]";
}

void require_matches(Context& context, ValueTypes given, ValueTypes wanted,
                     std::string_view where) {
  const ir::Types& defined = context.module.types;
  context.count_checks(given.size());
  if (!defined.matches(given, wanted))
    context.mismatch(where, list_text(defined, wanted), list_text(defined, given));
}

}  // namespace

using ir::Code;
using ir::Index;
using ir::Op;
using ir::Type;

// ---- Blocks ----

const ir::Signature& CodeValidator::block_type(const Instruction& it) {
  static const ir::Signature empty;
  if (it.block_type) return defined_[context_.type(*it.block_type, ir::Heap::Func)];
  if (it.types.empty()) return empty;
  const ValueType result = context_.resolve(it.types[0]);
  ir::Signature& type = short_block_types_[std::uint64_t{result.index} << 32 |
                                           static_cast<unsigned>(result.heap) << 16 |
                                           static_cast<unsigned>(result.type) << 1 |
                                           static_cast<unsigned>(result.nullable)];
  if (type.results.empty()) type.results = {result};
  return type;
}

ir::Hint CodeValidator::hint_for(const Instruction& it) const {
  const auto found = context_.hints.find({function_.value_or(0), it.offset - start_});
  return found == context_.hints.end() ? ir::Hint::None : found->second;
}

void CodeValidator::open(Code opener, const ir::Signature& type) {
  stack_.open(opener, type);
  newly_set_before_.push_back(newly_set_.size());
}

Values CodeValidator::close() {
  for (; newly_set_.size() > newly_set_before_.back(); newly_set_.pop_back())
    is_unset_[newly_set_.back()] = true;
  newly_set_before_.pop_back();
  return stack_.close();
}

void CodeValidator::check_clause(const CatchClause& clause) {
  types_.clear();
  if (clause.tag) types_ = context_.tag(*clause.tag).params;
  if (clause.wants_reference) types_.push_back(ir::kExnRef.with_null(false));
  require_matches(context_, types_, stack_.frame(clause.depth).label_types(), "a catch clause");
  context_.add_size(types_.size());
}

void CodeValidator::begin_block(const Instruction& it) {
  const Code code = it.encoding->code;
  const ir::Signature& type = block_type(it);
  context_.add_size(type.params.size() + type.results.size());
  const Value condition = code == Code::If ? stack_.pop(kI32).value : ir::kNone;
  Values params = stack_.take(type.params);
  switch (code) {
    case Code::Loop: params = code_.begin_loop(type, params); break;
    case Code::If: code_.begin_if(type, params, condition, hint_for(it)); break;
    case Code::Try: code_.begin_try(type, {}); break;
    case Code::TryTable:
      for (const CatchClause& clause : it.clauses) check_clause(clause);
      code_.begin_try(type, it.clauses);
      break;
    default: code_.begin_block(type);
  }
  open(code, type);
  stack_.push(type.params, params);
}

// The decoder has seen to it that each arm follows one that it may.
void CodeValidator::begin_arm(const Instruction& it) {
  const Code code = it.encoding->code;
  const ir::Signature& type = *stack_.frame(0).type;
  const Values results = close();
  open(code, type);
  if (code == Code::Else) return stack_.push(type.params, code_.begin_else(results));
  if (code == Code::CatchAll) return stack_.push({}, code_.begin_legacy_catch(results, {}));
  const ir::Signature& tag = context_.tag(it.x);
  stack_.push(tag.params, code_.begin_legacy_catch(results, it.x));
}

void CodeValidator::end_block(const Instruction& it) {
  const Stack::Frame frame = stack_.frame(0);
  if (stack_.depth() == 1)
    stack_.instruction = function_ ? "the function's results" : "a constant expression";
  Values results = close();
  if (frame.opener == Code::If)
    require_matches(context_, frame.type->params, frame.type->results, "an if without an else");
  if (it.encoding->code == Code::Delegate) {
    (void)stack_.frame(it.x);
    results = code_.delegate(results, it.x);
  } else {
    results = code_.end(results);
  }
  stack_.push(frame.type->results, results);
}

// ---- Branches ----

// What stays on the stack has the label's types from then on.
void CodeValidator::branch_if(Index depth, Value condition, ir::Hint hint) {
  const ValueTypes types = stack_.frame(depth).label_types();
  const Values values = stack_.take(types);
  code_.br_if(depth, values, condition, hint);
  stack_.push(types, values);
}

// The reference is the label's last value, and is not left on the stack.
void CodeValidator::branch_with(Index depth, Operand reference, Value condition) {
  if (stack_.frame(depth).label_types().empty())
    context_.mismatch(stack_.instruction, "a label that takes a reference",
                      "one that takes nothing");
  stack_.push(reference.type, reference.value);
  branch_if(depth, condition);
  stack_.pop();
}

void CodeValidator::branch_on_null(const Instruction& it) {
  const auto [type, value] = stack_.pop_reference();
  const Value is_null = code_.emit({.op = Op::RefIsNull, .type = Type::I32}, {value});
  if (it.encoding->code == Code::BrOnNonNull)
    return branch_with(it.x, {type.with_null(false), value}, code_.apply(Op::I32Eqz, {is_null}));
  branch_if(it.x, is_null);
  stack_.push(type.with_null(false), value);
}

void CodeValidator::branch_table(const Instruction& it) {
  const Value selector = stack_.pop(kI32).value;
  const ValueTypes usual = stack_.frame(it.labels.back()).label_types();
  std::unordered_set<Index> checked;
  for (const Index depth : it.labels) {
    const ValueTypes types = stack_.frame(depth).label_types();
    if (types.size() != usual.size())
      context_.mismatch("br_table", list_text(defined_, usual), list_text(defined_, types));
    if (!types.empty() && checked.insert(depth).second) stack_.check(types);
  }
  context_.check_size(checked.size() * usual.size());
  code_.br_table(it.labels, stack_.take(usual), selector);
}

// The instructions that never fall through, but for tail calls.
void CodeValidator::leave(const Instruction& it) {
  switch (it.encoding->code) {
    case Code::Br: code_.br(it.x, stack_.take(stack_.frame(it.x).label_types())); break;
    case Code::BrTable: branch_table(it); break;
    case Code::Return: code_.emit({.op = Op::Return}, stack_.take(signature_.results)); break;
    case Code::Throw: code_.do_throw(it.x, stack_.take(context_.tag(it.x).params)); break;
    case Code::ThrowRef: code_.throw_ref(stack_.pop(ir::kExnRef).value); break;
    case Code::Rethrow: {
      const Code arm = stack_.frame(it.x).opener;
      context_.require(arm == Code::Catch || arm == Code::CatchAll,
                       "expected rethrow to name a catch block");
      code_.rethrow(it.x);
      break;
    }
    default: code_.apply(Op::Unreachable, {});
  }
  stack_.end_flow();
}

// ---- Calls ----

void CodeValidator::call(const Instruction& it) {
  const Code code = it.encoding->code;
  const bool is_tail =
      code == Code::ReturnCall || code == Code::ReturnCallIndirect || code == Code::ReturnCallRef;
  const bool is_direct = code == Code::Call || code == Code::ReturnCall;
  const Index type = is_direct ? context_.function(it.x).type : context_.type(it.x, ir::Heap::Func);
  const ir::Signature& callee = defined_[type];
  if (is_tail)
    require_matches(context_, callee.results, signature_.results, "a tail call's results");

  Inst inst = {.op = is_tail ? Op::TailCall : Op::Call, .function = it.x};
  types_ = callee.params;
  if (!is_direct) {
    ValueType operand = ValueType::reference(ir::Heap::Defined, true, type);
    Index table = ir::kNone;
    if (code == Code::CallIndirect || code == Code::ReturnCallIndirect) {
      table = it.y;
      context_.require_match(context_.table(table).element, ir::kFuncRef,
                             "an indirect call's table");
      operand = {context_.table(table).limits.address_type()};
    }
    apply({.op = Op::Callee, .table = table, .signature = type}, {operand}, ir::kFuncRef);
    inst = {
        .op = is_tail ? Op::TailCallIndirect : Op::CallIndirect, .table = table, .signature = type};
    types_.push_back(ir::kFuncRef);
  }
  const Values results = code_.call(inst, callee, stack_.take(types_));
  if (is_tail) {
    stack_.end_flow();
  } else {
    stack_.push(callee.results, results);
  }
}

}  // namespace smelt::read
