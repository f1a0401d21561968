#include "translator/read/stack.h"

#include <fmt/format.h>

#include <algorithm>

namespace smelt::read {

void Stack::push(ValueTypes types, Values values) {
  context_.count_checks(types.size());
  for (std::size_t i = 0; i < types.size(); ++i)
    push(types[i], values.empty() ? ir::kNone : values[i]);
}

Operand Stack::pop(std::string_view expected) {
  if (available() == 0) {
    if (!frames_.back().is_bottomless) context_.mismatch(instruction, expected, "nothing");
    return {};
  }
  const Operand top = operands_.back();
  operands_.pop_back();
  return top;
}

Operand Stack::pop(ir::ValueType wanted) {
  // Spelling a type can take thousands of steps, so only an error may do it.
  if (available() == 0 && !frames_.back().is_bottomless)
    context_.mismatch(instruction, context_.module.types.text(wanted), "nothing");
  const Operand top = pop();
  context_.require_match(top.type, wanted, instruction);
  return top;
}

Operand Stack::pop_reference() {
  const Operand top = pop("a reference");
  if (top.type.type == ir::Type::None) return {ir::ValueType::reference(ir::Heap::Bottom, false)};
  if (!top.type.is_reference())
    context_.mismatch(instruction, "a reference", context_.module.types.text(top.type));
  return top;
}

Values Stack::check(ValueTypes wanted) {
  context_.count_checks(wanted.size());
  values_.resize(wanted.size());
  const std::size_t present = std::min(wanted.size(), available());
  const std::size_t missing = wanted.size() - present;
  for (std::size_t i = present; i-- > 0;) {
    const Operand& operand = operands_[operands_.size() - present + i];
    context_.require_match(operand.type, wanted[missing + i], instruction);
    values_[missing + i] = operand.value;
  }
  if (missing > 0 && !frames_.back().is_bottomless)
    context_.mismatch(instruction, context_.module.types.text(wanted[missing - 1]), "nothing");
  std::fill_n(values_.begin(), missing, ir::kNone);
  return values_;
}

Values Stack::take(ValueTypes wanted) {
  const Values values = check(wanted);
  operands_.resize(operands_.size() - std::min(wanted.size(), available()));
  return values;
}

const Stack::Frame& Stack::frame(ir::Index depth) const {
  if (depth >= frames_.size()) context_.unknown("label", depth, frames_.size());
  return frames_[frames_.size() - 1 - depth];
}

Values Stack::close() {
  const std::vector<ir::ValueType>& results = frames_.back().type->results;
  const Values values = take(results);
  if (available() > 0) {
    context_.mismatch(instruction,
                      fmt::format("{} value{}", results.size(), results.size() == 1 ? "" : "s"),
                      std::to_string(results.size() + available()));
  }
  frames_.pop_back();
  return values;
}

void Stack::end_flow() {
  operands_.resize(frames_.back().height);
  frames_.back().is_bottomless = true;
}

}  // namespace smelt::read
