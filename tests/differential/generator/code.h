// One function under construction, and general random code for it. Types are the runtime's letters:
// i, I, f, F and v.
//
// The specification fixes only the quiet bit of a NaN that arithmetic returns. Such a result is
// "loose": it goes into more arithmetic and into loose locals, and is seen only through settle(),
// which keeps just that bit of a NaN. The loose shapes are f, F, s (f32x4) and d (f64x2).
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/differential/generator/generator.h"
#include "tests/differential/generator/random.h"
#include "tests/differential/generator/sexp.h"

namespace smelt::differential {

// What a module has, beyond the memory $m0, the table $t and the helpers in module.cc.
struct Features {
  int minimum_bytes = 65536;  // of $m0
  bool second_memory = false;
  bool memory64 = false;
  bool floats = false;
  bool simd = false;
  bool atomics = false;
  bool exceptions = false;
  bool tail_calls = false;
  bool references = false;
  bool table_changes = false;
  bool wide_arithmetic = false;
};

// A load and the store of the same size.
struct Width {
  char type;
  int size;
  const char* load;
  const char* store;
};

std::string type_name(char type);
Sexp settle(char shape, const Sexp& loose);

class Code {
 public:
  Code(Random& random, const Features& features) : random(random), features(features) {}

  Random& random;
  const Features& features;
  std::vector<Reach> reaches;

  // ---- Locals ----

  Sexp fresh(const std::string& type);  // for the caller alone
  Sexp observed(char type);             // the same, and part of the function's result
  Sexp variable(char type);             // one that any code may set
  Sexp loose_variable(char shape);
  Sexp label();
  // The local that points to a stack frame of kFrameSize bytes.
  Sexp frame();
  static constexpr int kFrameSize = 160;

  [[nodiscard]] Sexp locals() const { return locals_; }
  // An exported function, which returns a hash of its observed locals.
  Sexp finish(const std::string& name, const Sexp& body);

  // ---- Expressions (expressions.cc) ----

  char any_type();
  Width any_width();
  Width width_of(char type);
  Sexp memory32();
  Sexp pointer();
  Sexp constant(char type);
  Sexp value(char type, int depth);
  Sexp loose(char shape, int depth);
  Sexp vector_operation(const Sexp& x, const Sexp& y);  // with no call or branch
  Sexp condition();
  Sexp rarely();  // a condition that is seldom true

  // ---- Statements (statements.cc) ----

  Sexp observe(char type, const Sexp& value);
  Sexp statement(int depth);
  Sexp statements(int count, int depth);
  Sexp bulk_operation(const Sexp& to, const Sexp& from);
  Sexp indirect_call();
  Sexp table_operation();
  Sexp grow();

 private:
  struct Place {
    Sexp memory_and_offset;
    Sexp address;
  };

  Place place(int depth, int alignment = 1);
  Sexp leaf(char type);
  Sexp load(char type, int depth);
  Sexp operation(char type, int depth);
  Sexp store(int depth);
  Sexp control(int depth);
  Sexp call();
  Sexp atomic();
  Sexp exception(int depth);
  Sexp reference();
  Sexp leave();

  Sexp locals_, prologue_, initial_values_, epilogue_, frame_;
  std::map<char, std::vector<Sexp>> variables_, loose_variables_;
  std::vector<Sexp> exits_;  // the labels of the blocks around the current statement
  int names_ = 0;
};

// The themes. Each returns a function's body.
Sexp counted_loops(Code& code);
Sexp vector_loop(Code& code);
Sexp frame_accesses(Code& code);
Sexp bounded_accesses(Code& code);
Sexp bulk_operations(Code& code);
Sexp wide_products(Code& code);
Sexp dispatch_loop(Code& code);

// Functions for wide_products to call, and wide arithmetic written without it.
Sexp multiplication_routines(Random& random, const Features& features);
extern const char* const kWideArithmeticInHalves;

}  // namespace smelt::differential
