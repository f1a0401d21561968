// Validates the instructions of a function or a constant expression (specification, section 3.4),
// and lowers each as soon as it has passed. The rules are in four files, by subject.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "translator/read/context.h"
#include "translator/read/instruction.h"
#include "translator/read/lower.h"
#include "translator/read/stack.h"

namespace smelt::read {

struct Locals {
  ir::Index count = 0;
  ir::ValueType type;
};

class CodeValidator {
 public:
  // `start` is the offset of the function's locals.
  static ir::Body function(Context& context, ir::Index function, std::size_t start,
                           std::span<const Locals> locals, InstructionReader& reader);
  static ir::ConstExpr constant(Context& context, ir::ValueType type, InstructionReader& reader);

 private:
  using Inst = ir::Inst;
  using Value = ir::Value;
  using ValueType = ir::ValueType;

  static constexpr ValueType kI32 = {ir::Type::I32};
  static constexpr ValueType kI64 = {ir::Type::I64};
  static constexpr ValueType kV128 = {ir::Type::V128};

  CodeValidator(Context& context, const ir::Signature& signature);

  // ---- code.cc: variables, numbers and references ----

  ir::Body run(InstructionReader& reader);
  void step(const Instruction& it);
  void check_constant(const Instruction& it) const;
  void numeric(const Instruction& it);
  void check_lane(unsigned lane, unsigned count) const;
  void wide(ir::Op op);
  void select(const Instruction& it);
  void variable(const Instruction& it);
  void ref_func(ir::Index function);

  // Appends `inst` with these operands, and pushes its result unless that has the type None.
  void apply(Inst inst, std::initializer_list<ValueType> operands, ValueType result = {});
  // Appends the types of a signature's operands to `types_`, and returns the type of its result.
  ValueType spell(std::string_view signature);

  // ---- code_control.cc ----

  const ir::Signature& block_type(const Instruction& it);
  void begin_block(const Instruction& it);
  void check_clause(const CatchClause& clause);
  void open(ir::Code opener, const ir::Signature& type);
  Values close();
  void begin_arm(const Instruction& it);
  void end_block(const Instruction& it);
  void branch_if(ir::Index depth, Value condition, ir::Hint hint = ir::Hint::None);
  void branch_with(ir::Index depth, Operand reference, Value condition);
  void branch_on_null(const Instruction& it);
  void branch_table(const Instruction& it);
  void call(const Instruction& it);
  void leave(const Instruction& it);
  [[nodiscard]] ir::Hint hint_for(const Instruction& it) const;

  // ---- code_storage.cc: memories and tables ----

  void access(const Instruction& it);
  Value load(const Instruction& it, Inst inst, Values operands);
  void memory(const Instruction& it);
  void table(const Instruction& it);

  // ---- code_gc.cc ----

  void gc(const Instruction& it);
  void structure(const Instruction& it);
  void array(const Instruction& it);
  void new_array(const Instruction& it, ValueType made);
  void change_array(const Instruction& it, ValueType self);
  void cast(const Instruction& it);
  Value test(Operand reference, ValueType target);
  void require(Value condition, ir::Trap trap);
  Value non_null(Operand reference, ir::Trap trap);
  Value checked_array(Operand array, Value index);
  Value to_field(const ir::Field& field, Value value);
  void push_field(const Instruction& it, const ir::Field& field, Value stored);

  Context& context_;
  const ir::Types& defined_;
  const ir::Signature& signature_;
  Stack stack_;
  Lowering code_;
  std::optional<ir::Index> function_;  // none for a constant expression
  std::size_t start_ = 0;
  bool has_gc_ = false;

  std::vector<ValueType> locals_;
  // A local without a default has to be set before it is read, which counts to the end of a block.
  std::vector<bool> is_unset_;
  std::vector<ir::Index> newly_set_;
  std::vector<std::size_t> newly_set_before_;  // each enclosing block

  std::map<std::uint64_t, ir::Signature> short_block_types_;
  std::vector<ValueType> types_;  // scratch
};

}  // namespace smelt::read
