// Machine code for moving values between their places, and for computing with them.
//
// A result may have the place of an operand that is not needed again. So each instruction reads all
// its operands before it writes its result.
#pragma once

#include <optional>

#include "translator/emit/x64/assembler.h"
#include "translator/emit/x64/places.h"

namespace smelt::emit::x64 {

class Numbers {
 public:
  Numbers(const ir::Body& body, const Places& places, Assembler& out)
      : body_(body), places_(places), out_(out) {}

  // Of an integer instruction on the value: 4 or 8.
  [[nodiscard]] unsigned size(ir::Value value) const;

  // ---- Scalars ----

  // The value's place, or `scratch` with the constant in it.
  Operand source(ir::Value value, Reg scratch);
  void load(Reg to, ir::Value value) { out_.move(to, source(value, to)); }
  // Where to compute a result: its own register, or rax.
  [[nodiscard]] Reg target(ir::Value result) const;
  void keep(const Place& place, Reg from);
  void keep(ir::Value result, Reg from) { keep(places_.values[result], from); }

  // ---- Any type ----

  void load_vector(Reg to, ir::Value value);
  void keep_vector(const Place& place, ir::Type type, Reg from);
  void copy(const Place& to, const Place& from, ir::Type type);
  void copy(const Place& to, ir::Value value);

  // ---- Instructions ----

  void compute(ir::Value value);  // one that has a recipe
  void select(ir::Value value);
  void vector_constant(ir::Value value);

  // Sets the flags, and returns the condition that holds if the value is not zero.
  Condition test(ir::Value value);
  // The value is whether the flags now meet the condition.
  void conclude(ir::Value value, Condition condition);

 private:
  [[nodiscard]] std::optional<std::int32_t> immediate(ir::Value value) const;
  Reg begin_binary(ir::Value value);
  void alu(Alu action, Reg to, ir::Value operand);
  void shift(ir::Value value, Reg kind);
  Condition compare(ir::Value value);
  Condition compare_floats(ir::Value value, std::uint32_t code);
  void compute_float(ir::Value value, Opcode opcode);
  void compute_pair(ir::Value value);

  const ir::Body& body_;
  const Places& places_;
  Assembler& out_;
  Condition in_flags_ = Condition::Equal;
};

}  // namespace smelt::emit::x64
