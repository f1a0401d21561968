// The decisions that all of a module's units share: which functions each holds, and what the
// instance has slots for.
#pragma once

#include <cstdint>
#include <vector>

#include "translator/analysis/call_graph.h"
#include "translator/emit/symbols.h"
#include "translator/ir/module.h"
#include "translator/translator.h"

namespace smelt::emit {

struct Plan {
  Plan(const ir::Module& module, const EmitOptions& options);

  const ir::Module& module;
  const EmitOptions& options;
  Symbols symbols;

  // The functions that each unit defines. The first unit also describes the module.
  std::vector<std::vector<ir::Index>> units;
  std::vector<bool> is_unoptimized;          // of each unit
  std::vector<ir::Index> machine_functions;  // which are in no unit

  // For each function.
  std::vector<bool> makes_tail_calls;
  std::vector<ir::Index> func_slot;  // in the instance's `funcs`, or kNone

  // For each type. Those below a type have the numbers that follow its own.
  std::vector<ir::Index> type_number;
  std::vector<ir::Index> subtype_count;

  ir::Index func_slot_count = 0;
  ir::Index own_func_count = 0;  // the last of those slots, after the imports
  std::size_t word_count = 0;    // see takes_words
  std::size_t tail_value_count = 0;
  std::vector<std::uint32_t> data_start;  // of each segment
  bool has_guarded_memory = false;

  // Whether functions take the base of memory 0 as a parameter, which keeps it in a register. Code
  // with objects has better uses for that.
  [[nodiscard]] bool passes_memory() const {
    return !module.memories.empty() && module.memories[0].guarded && !module.uses_gc();
  }

  // Whether an indirect call finds a smelt_slot, whose code takes the module's own convention.
  [[nodiscard]] bool calls_slot(const ir::Inst& call) const {
    return module.uses_gc() || (call.table != ir::kNone && module.tables[call.table].constant);
  }

  // C can promise a jump only between equal prototypes, and languages with GC make tail calls
  // between all kinds. So there a function that makes any takes `word_count` pointers, if its
  // parameters fit in those.
  [[nodiscard]] bool takes_words(ir::Index type) const;
  [[nodiscard]] bool can_jump(ir::Index caller_type, ir::Index callee_type) const;

  // Whether a unit has the function, or a copy of it, to itself.
  [[nodiscard]] bool is_static(ir::Index function, ir::Index unit) const;

 private:
  void survey_functions(const analysis::CallGraph& graph);
  void number_types();
  void split();
  void split_tier(ir::Tier tier, std::size_t unit_size);
  void split_evenly();
  void link_units(const analysis::CallGraph& graph);

  std::vector<ir::Index> home_;  // the unit of each function, if it has one
  std::vector<bool> shared_;     // whether code outside that unit uses it
};

}  // namespace smelt::emit
