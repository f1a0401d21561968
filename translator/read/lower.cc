#include "translator/read/lower.h"

#include <unordered_map>
#include <utility>

namespace smelt::read {

using ir::Index;
using ir::kNone;
using ir::Op;
using ir::Type;
using ir::Value;
using Values = Lowering::Values;

Lowering::Lowering(const ir::Module& module, const ir::Signature& signature) : module_(module) {
  for (const ir::ValueType& param : signature.params) body_.variables.push_back(param.type);
  frames_.emplace_back().type = &signature;
}

Value Lowering::emit(const ir::Inst& inst, Values operands) {
  if (!reachable_) return kNone;
  reachable_ = !has(inst.op, ir::kEnds);
  return body_.add(inst, operands);
}

Value Lowering::shuffle(Values operands, const ir::Vector& lanes) {
  if (!reachable_) return kNone;
  body_.vectors.push_back(lanes);
  return emit({.op = Op::I8x16Shuffle, .type = Type::V128, .vector = body_.vectors.size() - 1},
              operands);
}

Value Lowering::hold(Value value) {
  return reachable_ && body_[value].type == Type::Exn ? apply(Op::Hold, {value}) : value;
}

// ---- Blocks ----

Lowering::Frame& Lowering::open(const ir::Signature& type) {
  return frames_.emplace_back(Frame{.type = &type, .catcher = frames_.back().catcher});
}

Values Lowering::begin_loop(const ir::Signature& type, Values params) {
  Frame& frame = open(type);
  frame.is_loop = true;
  if (!reachable_) return {};
  emit({.op = Op::Loop, .label = pass_values(frame, params)});
  return read_variables(frame);
}

void Lowering::begin_if(const ir::Signature& type, Values params, Value condition, ir::Hint hint) {
  Frame& frame = open(type);
  if (!reachable_) return;
  frame.else_label = body_.new_label();
  frame.else_params.assign(params.begin(), params.end());
  if (hint != ir::Hint::None) {
    hint = hint == ir::Hint::Likely ? ir::Hint::Unlikely : ir::Hint::Likely;
  }
  body_.br_if(apply(Op::I32Eqz, {condition}), frame.else_label, hint);
}

void Lowering::resume_at(Index label) {
  if (label == kNone) return;
  body_.place(label);
  reachable_ = true;
}

Values Lowering::begin_else(Values results) {
  br(0, results);
  Frame& frame = frames_.back();
  resume_at(std::exchange(frame.else_label, kNone));
  return returned_ = std::move(frame.else_params);
}

Values Lowering::end(Values results) {
  Frame& frame = frames_.back();
  if (frame.is_loop) return end_loop(results);
  if (frame.else_label != kNone && frame.type->results.empty()) {
    resume_at(frame.else_label);
  } else if (frame.else_label != kNone) {
    results = begin_else(results);
  } else if (frame.handler != kNone) {
    br(0, results);
    end_try(frame);
  }
  return close(results);
}

Values Lowering::close(Values results) {
  Frame& frame = frames_.back();
  if (frame.label != kNone) {
    if (reachable_) pass_values(frame, results);
    resume_at(frame.label);
    results = read_variables(frame);
  }
  if (frames_.size() == 1) emit({.op = Op::Return}, results);
  frames_.pop_back();
  return reachable_ ? results : Values();
}

// Values leave a loop through variables.
Values Lowering::end_loop(Values results) {
  const Frame& frame = frames_.back();
  Frame exit = {.type = frame.type};
  if (reachable_) pass_values(exit, results);
  if (frame.label != kNone) body_.add({.op = Op::EndLoop, .label = frame.label});
  frames_.pop_back();
  return read_variables(exit);
}

// ---- Branches and calls ----

// Copies the values that a branch to `target` carries into its variables, and returns its label.
// They are read only at the label, so it does no harm if the branch is then not taken.
Index Lowering::pass_values(Frame& target, Values values) {
  if (target.label == kNone) {
    target.label = body_.new_label();
    for (const ir::ValueType& type : target.is_loop ? target.type->params : target.type->results) {
      target.variables.push_back(body_.new_variable(type.type));
    }
  }
  for (std::size_t i = 0; i < values.size(); ++i) body_.set(target.variables.at(i), values[i]);
  return target.label;
}

Values Lowering::read_variables(const Frame& frame) {
  returned_.clear();
  for (const Index variable : frame.variables) returned_.push_back(body_.get(variable));
  return returned_;
}

void Lowering::br(Index depth, Values values) {
  if (!reachable_) return;
  if (depth + 1 == frames_.size()) {
    emit({.op = Op::Return}, values);
  } else {
    emit({.op = Op::Br, .label = pass_values(frame_at(depth), values)});
  }
}

void Lowering::br_if(Index depth, Values values, Value condition, ir::Hint hint) {
  if (reachable_) body_.br_if(condition, pass_values(frame_at(depth), values), hint);
}

void Lowering::br_table(std::span<const Index> depths, Values values, Value selector) {
  if (!reachable_) return;
  std::unordered_map<Index, Index> label_of_depth;
  std::vector<Index> labels;
  for (const Index depth : depths) {
    const auto [entry, is_new] = label_of_depth.try_emplace(depth);
    if (is_new) entry->second = pass_values(frame_at(depth), values);
    labels.push_back(entry->second);
  }
  body_.branch_tables.push_back(std::move(labels));
  emit({.op = Op::BrTable, .branch_table = body_.branch_tables.size() - 1}, {selector});
}

Values Lowering::call(ir::Inst inst, const ir::Signature& signature, Values operands) {
  if (!has(inst.op, ir::kEnds)) inst.type = signature.result_type();
  const Value result = emit(inst, operands);
  if (!reachable_) return {};
  // Calls outside any `try` get their check from passes/exceptions.cc, if they need one.
  if (const std::size_t catcher = frames_.back().catcher; catcher != 0) {
    body_.br_if(apply(Op::Thrown, {}), handler_of(catcher), ir::Hint::Unlikely);
  }
  returned_.assign(signature.results.size(), result);
  for (Index i = 0; inst.type == Type::Tuple && i < returned_.size(); ++i) {
    returned_[i] =
        emit({.op = Op::Result, .type = signature.results[i].type, .member = i}, {result});
  }
  return returned_;
}

// ---- Exceptions ----

Index Lowering::handler_of(std::size_t catcher) {
  Index& handler = frames_[catcher].handler;
  if (handler == kNone) handler = body_.new_label();
  return handler;
}

// Passes the exception in flight to a handler, or to the caller.
void Lowering::propagate(std::size_t catcher) {
  if (!reachable_) return;
  emit(catcher == 0 ? ir::Inst{.op = Op::Unwind}
                    : ir::Inst{.op = Op::Br, .label = handler_of(catcher)});
}

void Lowering::do_throw(Index tag, Values payload) {
  emit({.op = Op::Throw, .tag = tag}, payload);
  propagate(frames_.back().catcher);
}

void Lowering::throw_ref(Value exception) {
  apply(Op::ThrowRef, {exception});
  propagate(frames_.back().catcher);
}

void Lowering::begin_try(const ir::Signature& type, std::vector<CatchClause> clauses) {
  Frame& frame = open(type);
  frame.catcher = frames_.size() - 1;
  frame.clauses = std::move(clauses);
}

// A handler is a chain of clauses, each of which tests the tag and falls to the next. If nothing in
// the body can throw, it is unreachable.
void Lowering::enter_handler(Frame& frame) {
  frame.catcher = frame_at(1).catcher;
  resume_at(frame.handler);
  frame.exception = apply(Op::Catch, {});
}

Values Lowering::begin_clause(Frame& frame, std::optional<Index> tag) {
  resume_at(std::exchange(frame.next_clause, kNone));
  returned_.clear();
  if (!reachable_ || !tag) return {};
  frame.next_clause = body_.new_label();
  const Value matches = emit({.op = Op::HasTag, .type = Type::I32, .tag = *tag}, {frame.exception});
  body_.br_if(apply(Op::I32Eqz, {matches}), frame.next_clause);
  for (const ir::ValueType& type : module_.types[module_.tags[*tag].type].params) {
    const auto member = static_cast<Index>(returned_.size());
    returned_.push_back(
        hold(emit({.op = Op::Payload, .type = type.type, .member = member}, {frame.exception})));
  }
  return returned_;
}

// What no clause has caught goes on.
void Lowering::end_try(Frame& frame) {
  if (!frame.in_legacy_catch) enter_handler(frame);
  for (const CatchClause& clause : frame.clauses) {
    begin_clause(frame, clause.tag);
    if (clause.wants_reference) returned_.push_back(frame.exception);
    br(clause.depth + 1, returned_);
  }
  resume_at(frame.next_clause);
  throw_ref(frame.exception);
}

Values Lowering::begin_legacy_catch(Values results, std::optional<Index> tag) {
  br(0, results);
  Frame& frame = frames_.back();
  if (!std::exchange(frame.in_legacy_catch, true)) enter_handler(frame);
  return begin_clause(frame, tag);
}

Values Lowering::delegate(Values results, Index depth) {
  if (const Index handler = frames_.back().handler; handler != kNone) {
    br(0, results);
    resume_at(handler);
    propagate(frame_at(depth + 1).catcher);
  }
  return close(results);
}

}  // namespace smelt::read
