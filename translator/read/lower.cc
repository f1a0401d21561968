#include "translator/read/lower.h"

#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace smelt::read {

using ir::Index;
using ir::kNone;
using ir::Op;
using ir::Type;
using ir::Value;

BlockType BlockType::of(const ir::Signature& signature) {
  BlockType type;
  for (const ir::ValueType& param : signature.params) type.params.push_back(param.type);
  for (const ir::ValueType& result : signature.results) type.results.push_back(result.type);
  return type;
}

Lowering::Lowering(const ir::Module& module, const ir::Signature& signature) : module_(module) {
  BlockType type = BlockType::of(signature);
  body_.variables = std::exchange(type.params, {});
  frames_.emplace_back().type = std::move(type);
}

// ---- The operand stack ----

Value Lowering::pop() {
  const Value value = top();
  stack_.pop_back();
  return value;
}

void Lowering::truncate(std::size_t height) {
  if (height < stack_.size()) stack_.resize(height);
}

void Lowering::apply(const ir::Inst& inst, std::size_t operand_count) {
  if (operand_count > stack_.size()) throw std::logic_error("the validator passed a short stack");
  const Value value = body_.add(inst, std::span(stack_).last(operand_count));
  stack_.resize(stack_.size() - operand_count);
  if (inst.type != Type::None) push(value);
  if (has(inst.op, ir::kEnds)) reachable_ = false;
}

void Lowering::apply(Op op, std::uint64_t imm) {
  apply({.op = op, .type = info(op).result(), .imm = imm}, info(op).arity());
}

// ---- Structure ----

Lowering::Frame& Lowering::open(BlockType type) {
  Frame frame;
  frame.height = stack_.size() - (reachable_ ? type.params.size() : 0);
  frame.type = std::move(type);
  frame.catcher = frames_.back().catcher;
  return frames_.emplace_back(std::move(frame));
}

void Lowering::begin_block(BlockType type) { open(std::move(type)); }

void Lowering::begin_loop(BlockType type) {
  Frame& frame = open(std::move(type));
  frame.is_loop = true;
  if (!reachable_) return;
  body_.add({.op = Op::Loop, .index = pass_values(frame)});
  truncate(frame.height);
  for (const Index variable : frame.variables) push(body_.get(variable));
}

void Lowering::begin_if(BlockType type, ir::Hint hint) {
  const Value condition = reachable_ ? pop() : kNone;
  Frame& frame = open(std::move(type));
  if (!reachable_) return;
  frame.else_label = body_.new_label();
  frame.else_params.assign(stack_.begin() + static_cast<std::ptrdiff_t>(frame.height),
                           stack_.end());
  if (hint != ir::Hint::None) {
    hint = hint == ir::Hint::Likely ? ir::Hint::Unlikely : ir::Hint::Likely;
  }
  body_.br_if(body_.op(Op::I32Eqz, {condition}), frame.else_label, hint);
}

// Jumps to the end of the innermost frame, to make room for code that is entered another way.
void Lowering::leave_arm() {
  if (reachable_) br(0);
  truncate(frames_.back().height);
}

void Lowering::resume_at(Index label) {
  if (label == kNone) return;
  body_.place(label);
  reachable_ = true;
}

void Lowering::begin_else() {
  leave_arm();
  Frame& frame = frames_.back();
  resume_at(std::exchange(frame.else_label, kNone));
  for (const Value value : frame.else_params) push(value);
}

void Lowering::end() {
  Frame& frame = frames_.back();
  if (frame.is_loop) {
    end_loop();
    return;
  }
  if (frame.else_label != kNone && frame.type.results.empty()) {
    truncate(frame.height);  // an arm that does not fall through may have left values
    body_.place(frame.else_label);
    reachable_ = true;
  } else if (frame.else_label != kNone) {
    begin_else();
  } else if (frame.handler != kNone) {
    leave_arm();
    if (!frame.in_legacy_catch) enter_handler(frame);
    for (const CatchClause& clause : frame.clauses) {
      begin_clause(frame, clause.tag);
      if (!reachable_) break;
      if (clause.wants_reference) push(frame.exception);
      br(clause.depth + 1);
      truncate(frame.height);
    }
    end_clauses(frame, frame.catcher);
  }
  close();
}

// Pops the innermost frame, and leaves its results on the stack.
void Lowering::close() {
  Frame& frame = frames_.back();
  if (frame.label != kNone) {
    if (reachable_) pass_values(frame);
    truncate(frame.height);
    resume_at(frame.label);
    for (const Index variable : frame.variables) push(body_.get(variable));
  } else if (!reachable_) {
    truncate(frame.height);
  }
  if (frames_.size() == 1 && reachable_) do_return();
  frames_.pop_back();
}

// Values leave a loop through variables.
void Lowering::end_loop() {
  const Frame& frame = frames_.back();
  Frame exit;
  exit.type.results = frame.type.results;
  if (reachable_) pass_values(exit);
  truncate(frame.height);
  if (frame.label != kNone) body_.add({.op = Op::EndLoop, .index = frame.label});
  for (const Index variable : exit.variables) push(body_.get(variable));
  frames_.pop_back();
}

// ---- Branches ----

// Copies the values that a branch to `target` carries into its variables, and returns its label.
// They are read only at the label, so it does no harm if the branch is then not taken.
Index Lowering::pass_values(Frame& target) {
  if (target.label == kNone) {
    target.label = body_.new_label();
    for (const Type type : target.is_loop ? target.type.params : target.type.results) {
      target.variables.push_back(body_.new_variable(type));
    }
  }
  std::size_t position = stack_.size() - target.variables.size();
  for (const Index variable : target.variables) body_.set(variable, stack_.at(position++));
  return target.label;
}

void Lowering::br(Index depth) {
  if (depth + 1 == frames_.size()) {
    apply({.op = Op::Return}, frames_[0].type.results.size());
  } else {
    apply({.op = Op::Br, .index = pass_values(frame_at(depth))}, 0);
  }
}

void Lowering::br_if(Index depth, ir::Hint hint) {
  const Value condition = pop();
  body_.br_if(condition, pass_values(frame_at(depth)), hint);
}

void Lowering::br_table(std::span<const Index> depths) {
  const Value selector = pop();
  std::unordered_map<Index, Index> label_of_depth;
  std::vector<Index> labels;
  for (const Index depth : depths) {
    const auto [entry, is_new] = label_of_depth.try_emplace(depth);
    if (is_new) entry->second = pass_values(frame_at(depth));
    labels.push_back(entry->second);
  }
  body_.branch_tables.push_back(std::move(labels));
  push(selector);
  apply(Op::BrTable, body_.branch_tables.size() - 1);
}

void Lowering::br_on_null(Index depth) {
  const Value reference = top();
  is_null();
  br_if(depth, ir::Hint::None);
  push(reference);
}

void Lowering::br_on_non_null(Index depth) {
  push(top());
  is_null();
  apply(Op::I32Eqz);
  br_if(depth, ir::Hint::None);
  pop();
}

void Lowering::unreachable() { apply(Op::Unreachable); }

// ---- Calls ----

void Lowering::call(Index function, bool tail) {
  const ir::Signature& signature = module_.signature_of(function);
  finish_call({.op = tail ? Op::TailCall : Op::Call, .index = function}, signature,
              signature.params.size());
}

void Lowering::call_indirect(Index type, Index table, bool tail) {
  const ir::Signature& signature = module_.types[type];
  apply({.op = Op::Callee, .type = Type::Ref, .index = table, .imm = type}, 1);
  finish_call({.op = tail ? Op::TailCallIndirect : Op::CallIndirect, .index = table, .imm = type},
              signature, signature.params.size() + 1);
}

void Lowering::finish_call(ir::Inst inst, const ir::Signature& signature,
                           std::size_t operand_count) {
  if (!has(inst.op, ir::kEnds)) inst.type = signature.result_type();
  apply(inst, operand_count);
  if (!reachable_) return;
  // Calls outside any `try` get their check from passes/exceptions.cc, if they need one.
  if (const std::size_t catcher = frames_.back().catcher; catcher != 0) {
    body_.br_if(body_.op(Op::Thrown), handler_of(catcher), ir::Hint::Unlikely);
  }
  if (inst.type != Type::Tuple) return;
  const Value tuple = pop();
  for (Index i = 0; i < signature.results.size(); ++i) {
    push(body_.add({.op = Op::Result, .type = signature.results[i].type, .index = i}, {tuple}));
  }
}

// ---- Exceptions ----

Index Lowering::handler_of(std::size_t catcher) {
  Index& handler = frames_[catcher].handler;
  if (handler == kNone) handler = body_.new_label();
  return handler;
}

// Passes the exception in flight to a handler, or to the caller.
void Lowering::propagate(std::size_t catcher) {
  if (catcher == 0) {
    apply(Op::Unwind);
  } else {
    apply({.op = Op::Br, .index = handler_of(catcher)}, 0);
  }
}

void Lowering::do_throw(Index tag) {
  apply({.op = Op::Throw, .index = tag}, module_.types[module_.tags[tag].type].params.size());
  propagate(frames_.back().catcher);
}

void Lowering::throw_ref() {
  apply(Op::ThrowRef);
  propagate(frames_.back().catcher);
}

void Lowering::rethrow(Index depth) {
  push(frame_at(depth).exception);
  throw_ref();
}

void Lowering::begin_try_table(BlockType type, std::vector<CatchClause> clauses) {
  Frame& frame = open(std::move(type));
  frame.catcher = frames_.size() - 1;
  frame.clauses = std::move(clauses);
}

// A handler is a chain of clauses, each of which tests the tag and falls to the next. If nothing in
// the body can throw, it is unreachable.
void Lowering::enter_handler(Frame& frame) {
  frame.catcher = frame_at(1).catcher;
  resume_at(frame.handler);
  if (reachable_) frame.exception = body_.op(Op::Catch);
}

void Lowering::begin_clause(Frame& frame, Index tag) {
  resume_at(std::exchange(frame.next_clause, kNone));
  if (!reachable_ || tag == kNone) return;
  frame.next_clause = body_.new_label();
  const Value matches =
      body_.add({.op = Op::HasTag, .type = Type::I32, .index = tag}, {frame.exception});
  body_.br_if(body_.op(Op::I32Eqz, {matches}), frame.next_clause);
  Index position = 0;
  for (const ir::ValueType& type : module_.types[module_.tags[tag].type].params) {
    push(body_.add({.op = Op::Payload, .type = type.type, .index = position++}, {frame.exception}));
    if (type.is_exception()) apply(Op::Hold);
  }
}

void Lowering::end_clauses(const Frame& frame, std::size_t outer_catcher) {
  resume_at(frame.next_clause);
  if (!reachable_) return;
  body_.op(Op::ThrowRef, {frame.exception});
  propagate(outer_catcher);
}

void Lowering::begin_legacy_catch(Index tag) {
  leave_arm();
  Frame& frame = frames_.back();
  if (!std::exchange(frame.in_legacy_catch, true)) enter_handler(frame);
  begin_clause(frame, tag);
}

void Lowering::delegate(Index depth) {
  if (const Index handler = frames_.back().handler; handler != kNone) {
    leave_arm();
    resume_at(handler);
    propagate(frame_at(depth + 1).catcher);
  }
  close();
}

}  // namespace smelt::read
