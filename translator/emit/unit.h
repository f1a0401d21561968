// One C file in the making: the names of things, and the declarations that using them calls for.
// A unit declares only what it uses, so its text changes only when its own code does.
//
// No name from the module reaches the C except through sanitising or ir::quote. File-scope names
// are `fn_STEM` for functions, and start with the module's prefix otherwise.
#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "translator/emit/names.h"
#include "translator/emit/plan.h"
#include "translator/ir/module.h"

namespace smelt::emit {

using ir::Index;

// "u32", and the member of smelt_value that holds one.
const char* c_type(ir::Type type);
const char* value_member(ir::Type type);

// How a field or an element is stored: "u8", "ref".
const char* c_type(const ir::Field& field);

// Whether the instance holds a pointer to the global's value.
inline bool is_behind_pointer(const ir::Global& global) {
  return global.imported && global.is_mutable;
}

// ", u32 l0, f64 l1" and ", l0, l1".
std::string parameter_list(const ir::Signature& signature, const Locals& names = {});
std::string argument_list(const ir::Signature& signature);

// ", values[0].i32, values[1].f64", for a call's arguments or its results.
std::string value_list(const std::vector<ir::ValueType>& types, std::string_view array);

class Unit {
 public:
  Unit(const Plan& plan, Index number) : plan(plan), module(plan.module), number_(number) {}

  const Plan& plan;
  const ir::Module& module;

  [[nodiscard]] std::string name(std::string_view what) const;
  [[nodiscard]] std::string name_for_function(std::string_view what, Index function) const;
  [[nodiscard]] std::string name_for_type(std::string_view what, Index type) const;

  // ---- The instance, through `self` ----

  [[nodiscard]] std::string memory(Index index) const;  // pointers
  [[nodiscard]] std::string table(Index index) const;
  [[nodiscard]] std::string tag(Index index) const;
  [[nodiscard]] std::string func(Index function) const;
  [[nodiscard]] std::string global(Index index) const;  // an lvalue
  [[nodiscard]] std::string offset_of(ir::Kind kind, Index index) const;

  // What a function takes before its own parameters, and how to supply that given only `self`.
  [[nodiscard]] std::string context_parameters() const;
  [[nodiscard]] std::string context_arguments() const;
  [[nodiscard]] std::string context_from_instance() const;

  // ---- Types ----

  std::string result_type(Index type);
  std::string results_from(Index type, std::string_view array);  // an expression of that type
  std::string zero_results(Index type);
  // Statements that keep a call's result, if it has one, in `result`; return that; put it in
  // `values`.
  std::string keep_result(Index type, std::string_view call);
  [[nodiscard]] std::string return_result(Index type) const;
  [[nodiscard]] std::string store_result(Index type) const;
  std::string signature(Index type);
  std::string internal_pointer(Index type);  // C types of pointers to functions
  std::string external_pointer(Index type);
  std::string invoker(Index type);
  std::string foreign_caller(Index type);  // calls a smelt_func, given first
  std::string type_number(Index type);     // in a smelt_slot
  std::string callback_slot(Index type);   // a smelt_slot that calls the callback `self->callee`

  // ---- Objects, and calls in a module with GC; see objects.cc ----

  std::string object(Index type);       // a struct's C type
  std::string object_type(Index type);  // the variable with its smelt_type
  [[nodiscard]] std::string field_member(Index type, Index field) const;
  std::string directs();                   // the instance's smelt_directs
  std::string direct_list();               // the array in those
  std::string foreign_direct(Index type);  // a smelt_direct that calls `self->foreign`

  // ---- Functions ----

  // The C function with the code.
  std::string body(Index function);
  [[nodiscard]] std::string body_name(Index function) const;
  [[nodiscard]] std::string body_head(Index function, const Locals& names = {});
  // For the body of a function of this type that makes tail calls: a C type of pointer, and a list
  // such as ", l0, l1".
  std::string jump_pointer(Index type);
  [[nodiscard]] std::string jump_arguments(Index type, std::vector<std::string> values) const;
  // What an ordinary call calls: the body, or a wrapper that checks for a large frame, makes the
  // tail calls that the body leaves, or calls an import.
  std::string callable(Index function);
  // The way in from outside the instance. These statements follow a check of which stack it is on,
  // and leave `result`. The function, for a smelt_func, has both.
  std::string guest_call(Index function);
  std::string entry(Index function);
  // The way in from a trampoline.
  std::string tail_entry(Index function);

  // ---- Constant data ----

  std::string slots(Index table);  // and their count, as NAME_stored
  std::string constant_table(Index table);
  std::string debug_data();
  std::string tail_slots(Index table);
  std::string data();
  std::string data_segments();
  std::string counters();
  std::string element_items(Index segment);

  // The signatures used so far, which the first unit has to define.
  [[nodiscard]] const std::set<Index>& signatures() const { return signatures_; }

  void require_header(std::string_view header) { headers_.emplace(header); }

  // The file: declarations, then `code`.
  [[nodiscard]] std::string text(std::string code) const;

 private:
  enum Section : std::uint8_t { kTypes, kPrototypes, kHelpers, kSectionCount };

  // Whether this is the first use of the name.
  bool is_new(const std::string& identifier) { return declared_.insert(identifier).second; }
  void define_helper(const std::string& head, const std::string& statements);
  std::string shared_object(std::string_view type, const std::string& identifier);
  [[nodiscard]] bool marks_result(Index type) const;
  std::string own_result_type(Index type);  // of a function that only this module calls
  std::string call_func(Index type, std::string_view arguments);
  std::string pointer_type(Index type, std::string_view kind, const std::string& result,
                           const std::string& parameters);
  std::string slot_adapter(Index type, std::string_view kind, std::string_view func);
  [[nodiscard]] std::string body_arguments(Index function, std::string_view array = {}) const;
  [[nodiscard]] std::string word_list() const;
  [[nodiscard]] std::string instance_definition() const;
  [[nodiscard]] std::string func_numbers() const;
  [[nodiscard]] std::string func_member(Index function) const;
  [[nodiscard]] std::string frame_check(Index function) const;

  Index number_;
  std::unordered_set<std::string> declared_;
  std::set<std::string> headers_;
  std::set<Index> signatures_;
  std::array<std::string, kSectionCount> sections_;
};

}  // namespace smelt::emit
