// Decodes the instructions of a function or a constant expression (specification, section 5.4).
// It finds all that is malformed in them, and validates nothing.
#pragma once

#include <optional>
#include <vector>

#include "translator/ir/body.h"
#include "translator/ir/instructions.h"
#include "translator/read/cursor.h"

namespace smelt::read {

struct CatchClause {
  std::optional<ir::Index> tag;  // without one it catches all
  bool wants_reference = false;
  ir::Index depth = 0;
};

// Only the members that its encoding's immediates call for are set.
struct Instruction {
  const ir::Encoding* encoding = nullptr;
  std::size_t offset = 0;
  ir::Index x = 0;  // also the memory of an access, and the label of a cast
  ir::Index y = 0;
  std::uint64_t bits = 0;  // a constant, or the offset of an access
  unsigned alignment_log2 = 0;
  unsigned lane = 0;
  ir::Vector vector = {};
  std::optional<ir::Index> block_type;  // else a block's result, if it has one, is in `types`
  std::vector<ir::ValueType> types;
  std::vector<ir::Index> labels;  // the default is last
  std::vector<CatchClause> clauses;
};

class InstructionReader {
 public:
  InstructionReader(Cursor& cursor, bool may_name_data)
      : cursor_(cursor), may_name_data_(may_name_data) {}

  // Whether the last `end` has been read.
  [[nodiscard]] bool done() const { return open_.empty(); }

  // The result lasts until the next call.
  const Instruction& next();

  void skip_all() {
    while (!done()) next();
  }

 private:
  void read_immediate(char letter);
  void read_block_type();
  void read_clauses();
  void read_access();
  void follow_nesting();

  Cursor& cursor_;
  bool may_name_data_;
  Instruction current_;
  std::vector<ir::Code> open_ = {ir::Code::Block};  // what began each enclosing block, or its arm
};

}  // namespace smelt::read
