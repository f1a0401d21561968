// A function's code: one flat array of instructions.
//
// A value is the position of the instruction that computes it, and never changes. Where control
// flow merges, data travels in variables, as in wasm's locals. So there are no phi nodes, and code
// can be copied by renaming its values and labels. The verifier checks the rules:
//
//   - a value's definition dominates its uses, and is not inside a loop that they are outside of;
//   - a branch goes forward to a Label, or back to a Loop that encloses it, and never into a loop;
//   - all code is reachable, and control does not run off the end.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "translator/ir/ops.h"
#include "translator/ir/types.h"

namespace smelt::ir {

using Value = Index;

using Vector = std::array<std::uint8_t, 16>;

// What is known of a Load, Store or GlobalSet. passes/order.cc says why it matters.
enum class Access : std::uint8_t {
  Checked,  // may be out of bounds
  Covered,  // in bounds because an earlier Checked access did not trap
  Safe,     // in bounds, whatever the C compiler does with other accesses
  Pinned,   // in bounds, but has to stay in order with the Checked ones
};

// Why a Load or Store that is not Checked is in bounds. The verifier proves it again.
enum class Reason : std::uint8_t {
  Minimum,    // its address is too small to pass the memory's minimum size
  Earlier,    // an access on every path to it has reached as far from the same address
  Tested,     // a branch on every path to it has compared its end with the memory's size
  LoopGuard,  // the tests in front of its loop hold for every iteration; its address is an i64
};

// How often a branch is taken. From Measured on, the excess is that in thousandths.
// NOLINTNEXTLINE(performance-enum-size)
enum class Hint : std::uint64_t { None, Unlikely, Likely, Measured };

constexpr Hint measured_hint(std::uint64_t thousandths) {
  return Hint{static_cast<std::uint64_t>(Hint::Measured) + thousandths};
}
constexpr std::uint64_t thousandths_of(Hint measured) {
  return static_cast<std::uint64_t>(measured) - static_cast<std::uint64_t>(Hint::Measured);
}

// Why a Require traps.
// NOLINTNEXTLINE(performance-enum-size)
enum class Trap : std::uint64_t { NullStruct, NullArray, NullI31, ArrayBounds, Cast };

// As in <smelt/rt.h>, without its prefix.
const char* name_of(Trap trap);

// What a RefTest asks. If the heap is Defined, the type is the instruction's `object`.
struct Cast {
  Heap heap;
  bool null_passes;
  bool may_be_null;  // these two are what is known of the operand
  bool may_be_i31;
  std::uint32_t unused;
};

// A large module has tens of millions of these, so one takes 24 bytes. It has two fields, each with
// a name for each of its meanings. ops.def says which an operation uses.
struct Inst {
  Op op : 10 = Op::Const;
  Type type : 4 = Type::None;
  Access access : 2 = Access::Checked;
  std::uint16_t size : 6 = 0;  // the bytes that it reads or writes
  std::uint16_t operand_count : 10 = 0;
  Index first_operand = 0;
  Index origin : 30 = 0;  // the offset in the module of the instruction that it comes from
  Reason reason : 2 = Reason::Minimum;

  union {
    Index index = 0;  // any of these, for code that only compares or prints it
    Index label;
    Index variable;
    Index function;
    Index global;
    Index memory;
    Index table;
    Index tag;
    Index member;    // a position among a call's results or an exception's values
    Index counter;   // the first of a Count's, among the module's
    Index object;    // in Module::types
    Index expected;  // if not 0, one more than the operand that a branch table mostly has
  };
  union {
    std::uint64_t imm = 0;       // any of these, likewise
    std::uint64_t bits;          // of a scalar constant
    std::uint64_t vector;        // in Body::vectors
    std::uint64_t offset;        // added to the address
    std::uint64_t lane;          // of a vector
    std::uint64_t branch_table;  // in Body::branch_tables, whose last label is the default
    std::uint64_t signature;     // in Module::types
    std::uint64_t segment;       // of data or of elements
    std::uint64_t source;        // the memory or table that is copied from
    std::uint64_t is_bounded;    // the loop's count of iterations was checked in front of it
    std::uint64_t closes_cycle;  // the call may be a recursive one
    std::uint64_t shortcut;      // if not 0, one more than the label that control goes on to
    std::uint64_t last_way;      // a Count's operand picks its counter, up to this one
    std::uint64_t field;         // of a struct
    Hint hint;
    Trap trap;
    Cast cast;
  };

  void mark(Access as, Reason because) {
    access = as;
    reason = because;
  }

  // The label that a Br really goes to.
  [[nodiscard]] Index destination() const {
    return shortcut == 0 ? label : static_cast<Index>(shortcut - 1);
  }

  // How far an access reaches from its address. It saturates.
  [[nodiscard]] std::uint64_t end_offset() const {
    return offset > UINT64_MAX - size ? UINT64_MAX : offset + size;
  }

  // Whether it uses the field `label`, or `vector`.
  [[nodiscard]] bool has_label() const {
    return op == Op::Label || op == Op::Loop || op == Op::EndLoop || op == Op::Br || op == Op::BrIf;
  }
  [[nodiscard]] bool has_vector() const {
    return op == Op::I8x16Shuffle || (op == Op::Const && type == Type::V128);
  }

  [[nodiscard]] bool may_trap() const {
    return has(op, kTraps) || (has(op, kAccesses) && access == Access::Checked);
  }
  // Whether it has to run even if nothing uses its value.
  [[nodiscard]] bool has_effect() const { return has_any(op, kWrites | kControl) || may_trap(); }
};
static_assert(sizeof(Inst) == 24);

struct Body {
  std::vector<Inst> code;
  std::vector<Value> operands;
  std::vector<Type> variables;  // the parameters, then variables that start as zero
  Index label_count = 0;
  std::vector<std::vector<Index>> branch_tables;
  std::vector<Vector> vectors;
  Index origin = 0;  // for the instructions that are appended without one

  // ---- Reading ----

  [[nodiscard]] Index size() const { return static_cast<Index>(code.size()); }
  const Inst& operator[](Value value) const { return code[value]; }
  Inst& operator[](Value value) { return code[value]; }

  [[nodiscard]] std::span<const Value> args(Value value) const {
    return std::span(operands).subspan(code[value].first_operand, code[value].operand_count);
  }
  [[nodiscard]] Value arg(Value value, Index position) const {
    return operands[code[value].first_operand + position];
  }

  // The labels that an instruction may branch to.
  [[nodiscard]] std::span<const Index> targets(Index position) const;

  // The bits of a scalar constant.
  [[nodiscard]] std::optional<std::uint64_t> number(Value value) const;

  [[nodiscard]] bool contains(Op op) const;
  [[nodiscard]] std::vector<Index> use_counts() const;

  // ---- Appending ----

  Value add(Inst inst, std::span<const Value> args);
  Value add(Inst inst, std::initializer_list<Value> args = {}) {
    return add(inst, std::span(args.begin(), args.size()));
  }
  // For operations with a signature in ops.def.
  Value op(Op op, std::initializer_list<Value> args = {}, std::uint64_t imm = 0);

  Value constant(Type type, std::uint64_t bits);
  Value i32(std::uint64_t bits) { return constant(Type::I32, bits); }
  Value i64(std::uint64_t bits) { return constant(Type::I64, bits); }
  Value v128(const Vector& bytes);
  Value zero(Type type) { return type == Type::V128 ? v128({}) : constant(type, 0); }

  Index new_variable(Type type);
  Value get(Index variable);
  void set(Index variable, Value value);

  Index new_label() { return label_count++; }
  void place(Index label) { add({.op = Op::Label, .label = label}); }
  void br(Index label) { add({.op = Op::Br, .label = label}); }
  void br_if(Value condition, Index label, Hint hint = Hint::None);
};

}  // namespace smelt::ir
