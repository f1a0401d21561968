// A validated module. Each index space lists its imports first, as in the specification.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "translator/ir/body.h"
#include "translator/ir/feature.h"
#include "translator/ir/source_map.h"
#include "translator/ir/types.h"

namespace smelt::ir {

enum class Kind : std::uint8_t { Func, Table, Memory, Global, Tag };

struct Import {
  std::string module;
  std::string name;
  Kind kind = Kind::Func;
  Index index = 0;
};

struct Export {
  std::string name;
  Kind kind = Kind::Func;
  Index index = 0;
};

struct Limits {
  std::uint64_t minimum = 0;
  std::optional<std::uint64_t> maximum;
  bool is64 = false;

  [[nodiscard]] Type address_type() const { return is64 ? Type::I64 : Type::I32; }
};

// A constant expression, in postfix order.
struct ConstStep {
  Op op = Op::Const;
  Type type = Type::None;
  std::uint64_t bits = 0;  // a constant, or an index: of a global, a function, or in `constants`
  Vector vector = {};      // a v128 constant
};
using ConstExpr = std::vector<ConstStep>;

// The expression's value, if it is a single number.
std::optional<std::uint64_t> as_number(const ConstExpr& expr);

// How much work goes into a function's code, from the most to the least.
enum class Tier : std::uint8_t {
  Optimized,
  Unoptimized,  // C that the compiler does not optimise
  Machine,      // machine code that smelt writes itself
};

struct Function {
  Index type = 0;
  bool imported = false;
  std::string name;                          // from the name section, else an export; may be empty
  std::string demangled_name;                // empty unless it differs
  std::map<Index, std::string> local_names;  // from the name section, else parameters' from DWARF
  std::uint32_t code_start = 0;              // in the binary
  std::uint32_t code_size = 0;               // in bytes
  Body body;

  // Set by passes.
  bool live = true;         // something can call it or refer to it
  bool referenced = false;  // it needs a smelt_func, as an export or the target of a reference
  bool may_throw = false;   // it can return with an exception in flight
  Tier tier = Tier::Optimized;
  bool is_giant = false;          // too costly for the C compiler in one piece
  Index fallback_for = kNone;     // this is the copy of that function for when its checks fail
  std::uint64_t large_frame = 0;  // if not zero, the bytes of stack to check for before a call
  std::uint64_t fingerprint = 0;  // in a module with counters, what a profile knows it by
};

// FNV-1a, which can go on from an earlier `hash`.
std::uint64_t hash_of(std::string_view text, std::uint64_t hash = 0xcbf2'9ce4'8422'2325);

// A hash of its name and operations, without constants or indices.
std::uint64_t fingerprint_of(const Function& function);

struct Table {
  ValueType element;
  Limits limits;
  bool imported = false;
  ConstExpr init;  // empty for null

  // Set by passes, for a table that only ever serves indirect calls and never changes: the function
  // in each entry, or kNone.
  std::optional<std::vector<Index>> constant;
};

struct Memory {
  Limits limits;
  bool imported = false;
  bool shared = false;
  std::uint8_t page_size_log2 = 16;
  bool guarded = false;  // set by passes: accesses rely on guard pages

  // Saturates.
  [[nodiscard]] std::uint64_t minimum_bytes() const;
};

struct Global {
  ValueType type;
  bool is_mutable = false;
  bool imported = false;
  ConstExpr init;
  std::string name;  // from the name section; may be empty
};

struct Tag {
  Index type = 0;
  bool imported = false;
};

enum class SegmentMode : std::uint8_t { Active, Passive, Declared };

struct ElementSegment {
  SegmentMode mode = SegmentMode::Passive;
  Index table = 0;
  ConstExpr offset;
  std::vector<ConstStep> items;  // a null, a RefFunc or a GlobalGet each
};

struct DataSegment {
  SegmentMode mode = SegmentMode::Passive;
  Index memory = 0;
  ConstExpr offset;
  std::string bytes;
};

// <smelt/code.h> assumes this unless the C says otherwise.
inline constexpr std::uint32_t kUsualUncheckedStack = 32U << 10;

struct Module {
  std::string name;  // from the name section; may be empty
  Types types;
  std::vector<Import> imports;
  std::vector<Export> exports;
  std::vector<Function> functions;
  std::vector<Table> tables;
  std::vector<Memory> memories;
  std::vector<Global> globals;
  std::vector<Tag> tags;
  std::vector<ElementSegment> elements;
  std::vector<DataSegment> data;
  std::vector<Body> constants;  // the constant expressions with GC, each as code without branches
  Index start = kNone;
  // From the name section, by DefinedType::declared_as and the field's position.
  std::map<Index, std::string> type_names;
  std::map<std::pair<Index, Index>, std::string> field_names;
  SourceMap source;
  Features features;  // of its instructions; and GC, wherever that is used

  // Set by passes. These functions are added after the module's own.
  Index initializer = kNone;               // initialises an instance
  std::map<Index, Index> pointer_callers;  // by type: takes a function pointer and its arguments

  // Set by passes.
  Index callback_table = kNone;  // calls through it may reach the host's callbacks
  bool traps_unknown_imports = false;
  bool uses_exceptions = false;
  bool interruptible = false;
  bool collects_always = false;
  bool portable = false;                                 // the C must suit every machine
  std::uint32_t unchecked_stack = kUsualUncheckedStack;  // what a call may use before a check
  bool quick = false;                                    // nothing is optimised
  bool allows_machine_code = false;
  Index part_size = 0;  // if not zero, any longer function is a giant
  Index counter_count = 0;
  unsigned threads = 1;  // that may work on it at once

  [[nodiscard]] const DefinedType& signature_of(Index function) const {
    return types[functions[function].type];
  }

  [[nodiscard]] bool uses_gc() const { return features.has(Feature::Gc); }

  // What an instruction on a struct's field or an array's elements accesses.
  [[nodiscard]] const Field& field_of(const Inst& inst) const {
    const DefinedType& type = types.at(inst.object);
    return type.fields.at(type.form == Heap::Struct ? inst.field : 0);
  }
};

// The type of an import or export as in the text format: "(func (param i32))", "(memory 1 2)".
std::string describe(const Module& module, Kind kind, Index index);

}  // namespace smelt::ir
