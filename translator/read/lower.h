// Turns the structure of one function into IR: blocks into labels, and the values that cross their
// edges into variables. It is given values that have been validated, and keeps no operand stack.
//
// In code that cannot run it appends nothing, and returns kNone or no values. Other lists that it
// returns last until its next call.
#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "translator/ir/module.h"
#include "translator/read/instruction.h"

namespace smelt::read {

class Lowering {
 public:
  using Values = std::span<const ir::Value>;

  Lowering(const ir::Module& module, const ir::Signature& signature);

  ir::Body& body() { return body_; }

  ir::Value emit(const ir::Inst& inst, Values operands);
  ir::Value emit(const ir::Inst& inst, std::initializer_list<ir::Value> operands = {}) {
    return emit(inst, Values(operands.begin(), operands.size()));
  }
  // For operations with a signature in ops.def.
  ir::Value apply(ir::Op op, std::initializer_list<ir::Value> operands, unsigned lane = 0) {
    return emit({.op = op, .type = info(op).result(), .lane = lane}, operands);
  }
  ir::Value constant(ir::Type type, std::uint64_t bits) {
    return reachable_ ? body_.constant(type, bits) : ir::kNone;
  }
  ir::Value vector(const ir::Vector& bytes) { return reachable_ ? body_.v128(bytes) : ir::kNone; }
  ir::Value shuffle(Values operands, const ir::Vector& lanes);
  // Keeps an exception that was read from the instance alive, and returns any other value as it is.
  ir::Value hold(ir::Value value);

  // ---- Blocks. These take what the last arm leaves, and return what the next code starts with
  // ----

  void begin_block(const ir::Signature& type) { open(type); }
  Values begin_loop(const ir::Signature& type, Values params);
  void begin_if(const ir::Signature& type, Values params, ir::Value condition, ir::Hint hint);
  Values begin_else(Values results);
  void begin_try(const ir::Signature& type, std::vector<CatchClause> clauses);
  Values begin_legacy_catch(Values results, std::optional<ir::Index> tag);
  Values delegate(Values results, ir::Index depth);
  Values end(Values results);

  // ---- Branches, calls and exceptions ----

  void br(ir::Index depth, Values values);
  void br_if(ir::Index depth, Values values, ir::Value condition, ir::Hint hint = ir::Hint::None);
  void br_table(std::span<const ir::Index> depths, Values values, ir::Value selector);
  Values call(ir::Inst inst, const ir::Signature& signature, Values operands);
  void do_throw(ir::Index tag, Values payload);
  void throw_ref(ir::Value exception);
  void rethrow(ir::Index depth) { throw_ref(frame_at(depth).exception); }

 private:
  struct Frame {
    const ir::Signature* type = nullptr;
    bool is_loop = false;
    ir::Index label = ir::kNone;       // made by the first branch to it
    std::vector<ir::Index> variables;  // which carry a branch's values

    ir::Index else_label = ir::kNone;  // of an `if` that has not reached its `else`
    std::vector<ir::Value> else_params;

    std::size_t catcher = 0;  // the frame that handles exceptions here; 0 if none does
    ir::Index handler = ir::kNone;
    std::vector<CatchClause> clauses;
    bool in_legacy_catch = false;
    ir::Value exception = ir::kNone;
    ir::Index next_clause = ir::kNone;
  };

  Frame& open(const ir::Signature& type);
  Frame& frame_at(ir::Index depth) { return frames_.at(frames_.size() - 1 - depth); }
  Values close(Values results);
  Values end_loop(Values results);
  void resume_at(ir::Index label);

  ir::Index pass_values(Frame& target, Values values);
  Values read_variables(const Frame& frame);

  ir::Index handler_of(std::size_t catcher);
  void propagate(std::size_t catcher);
  void enter_handler(Frame& frame);
  Values begin_clause(Frame& frame, std::optional<ir::Index> tag);
  void end_try(Frame& frame);

  const ir::Module& module_;
  ir::Body body_;
  std::vector<Frame> frames_;
  std::vector<ir::Value> returned_;
  bool reachable_ = true;
};

}  // namespace smelt::read
