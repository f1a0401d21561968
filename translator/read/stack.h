// The operand stack and the enclosing blocks, after the specification's validation algorithm.
//
// Each operand has both its type and its value in the IR. There is no second stack for lowering, so
// code can be given no value but the one whose type was checked.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "translator/ir/instructions.h"
#include "translator/read/context.h"

namespace smelt::read {

using Values = std::span<const ir::Value>;
using ValueTypes = std::span<const ir::ValueType>;

struct Operand {
  ir::ValueType type;           // None if it was never pushed, since the code is unreachable
  ir::Value value = ir::kNone;  // kNone in any code that cannot run
};

class Stack {
 public:
  struct Frame {
    ir::Code opener = ir::Code::Block;  // or what began the current arm
    const ir::Signature* type = nullptr;
    std::size_t height = 0;
    bool is_bottomless = false;  // after a branch, anything may be popped

    // What a branch to it carries.
    [[nodiscard]] ValueTypes label_types() const {
      return opener == ir::Code::Loop ? type->params : type->results;
    }
  };

  explicit Stack(Context& context) : context_(context) {}

  std::string_view instruction;  // for messages

  void push(ir::ValueType type, ir::Value value) { operands_.push_back({type, value}); }
  // In code that cannot run, `values` may be empty.
  void push(ValueTypes types, Values values);

  Operand pop(std::string_view expected = "a value");
  Operand pop(ir::ValueType wanted);
  Operand pop_reference();

  // The values last until the next take or check.
  Values take(ValueTypes wanted);
  Values take(std::initializer_list<ir::ValueType> wanted) {
    return take(ValueTypes(wanted.begin(), wanted.size()));
  }
  // The same, but the operands stay.
  Values check(ValueTypes wanted);

  [[nodiscard]] std::size_t depth() const { return frames_.size(); }
  [[nodiscard]] const Frame& frame(ir::Index depth) const;

  void open(ir::Code opener, const ir::Signature& type) {
    frames_.push_back({opener, &type, operands_.size()});
  }
  // Takes the innermost block's results, which must be all that it has left.
  Values close();
  // Drops what the innermost block has left.
  void end_flow();

 private:
  [[nodiscard]] std::size_t available() const { return operands_.size() - frames_.back().height; }

  Context& context_;
  std::vector<Operand> operands_;
  std::vector<Frame> frames_;
  std::vector<ir::Value> values_;
};

}  // namespace smelt::read
