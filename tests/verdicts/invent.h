// Makes up pieces of a module. They are nearly always well formed, and their indices are small, so
// that it takes the validator to tell whether they fit.
#pragma once

#include "tests/differential/generator/random.h"
#include "tests/verdicts/tokens.h"
#include "translator/ir/instructions.h"

namespace smelt::verdicts {

using differential::Random;

class Inventor {
 public:
  // Without `uses_gc` nothing of GC is made up, since wabt could not judge the module then.
  Inventor(Random& random, bool uses_gc) : random_(random), uses_gc_(uses_gc) {}

  Tokens tokens;  // each of the functions below appends to these

  void leaf(Role role);
  // An Item or a Part. Returns false if none of this sort can be made up.
  bool group(Role role, Sort sort);

  void instruction(ir::Code code);
  void instruction(const ir::Encoding& encoding);
  // A block that leaves the stack as it is, and is valid if one or two instructions in it are.
  void trial_block();

 private:
  void byte(unsigned value) { tokens.push_back({Role::Byte, value}); }
  void list(Sort sort, int most);
  void opcode(const ir::Encoding& encoding);
  void immediate(const ir::Encoding& encoding, char letter);
  void operand(char letter);
  bool contents(Sort sort);
  const ir::Encoding& any_encoding();
  std::uint64_t index();
  std::uint64_t heap_type();

  Random& random_;
  bool uses_gc_;
};

}  // namespace smelt::verdicts
