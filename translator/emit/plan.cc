#include "translator/emit/plan.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "translator/analysis/loop_forest.h"

namespace smelt::emit {
namespace {

using ir::Index;
using ir::kNone;
using ir::Op;

// A function this small is copied into each unit that calls it, so that it can still be inlined.
// The C compiler inlines only the smallest outside a loop, and any other copy would be wasted.
constexpr Index kCopiedSize = 20;
constexpr Index kCopiedSizeInLoop = 48;
constexpr std::size_t kMostNestedCopies = 1024;  // past this, only for the unit's own calls

// Without optimisation, starting the compiler counts for more.
constexpr std::size_t kUnoptimizedUnitFactor = 4;

// x86-64 has six registers for arguments, and the instance takes one.
constexpr std::size_t kMostWords = 5;

bool fits_words(const ir::Signature& signature, std::size_t count) {
  const auto fits = [](ir::ValueType it) { return it.is_reference() || it.type == ir::Type::I32; };
  return signature.params.size() <= count && std::ranges::all_of(signature.params, fits);
}

bool has_code(const ir::Function& function) { return function.live && !function.imported; }
bool has_c(const ir::Function& function) {
  return has_code(function) && function.tier != ir::Tier::Machine;
}

bool is_copied(const ir::Function& function, bool in_loop) {
  return function.body.size() <= (in_loop ? kCopiedSizeInLoop : kCopiedSize) &&
         function.tier == ir::Tier::Optimized && !function.body.contains(Op::TailCall);
}

}  // namespace

Plan::Plan(const ir::Module& module, const EmitOptions& options)
    : module(module),
      options(options),
      symbols(module, !options.origin.empty()),
      makes_tail_calls(module.functions.size()),
      func_slot(module.functions.size(), kNone),
      has_guarded_memory(std::ranges::any_of(module.memories, &ir::Memory::guarded)) {
  std::uint32_t start = 0;
  for (const ir::DataSegment& segment : module.data) {
    data_start.push_back(start);
    start += static_cast<std::uint32_t>(segment.bytes.size());
  }
  const analysis::CallGraph graph(module);
  survey_functions(graph);
  number_types();
  if (options.unit_count > 0) {
    split_evenly();
  } else {
    split();
  }
  is_unoptimized.resize(units.size());
  link_units(graph);
}

void Plan::survey_functions(const analysis::CallGraph& graph) {
  for (Index i = 0; i < module.functions.size(); ++i) {
    const ir::Function& function = module.functions[i];
    if (has_code(function) && !has_c(function)) machine_functions.push_back(i);
    if (function.imported || function.referenced) func_slot[i] = func_slot_count++;
    if (!function.imported && function.referenced) ++own_func_count;
    for (const analysis::CallGraph::Call& call : graph.calls(i)) {
      const ir::Inst& inst = function.body[call.position];
      if (!has(inst.op, ir::kEnds)) continue;
      makes_tail_calls[i] = true;
      if (fits_words(module.signature_of(i), kMostWords))
        word_count = std::max(word_count, module.signature_of(i).params.size());
      tail_value_count = std::max({tail_value_count, std::size_t{inst.operand_count} + 1,
                                   module.signature_of(i).results.size()});
    }
  }
}

// A supertype comes before the types below it.
void Plan::number_types() {
  const Index count = module.types.size();
  subtype_count.resize(count);
  for (Index type = count; type-- > 0;) {
    const Index above = module.types[type].supertype;
    if (above != kNone) subtype_count[above] += subtype_count[type] + 1;
  }
  std::vector<Index> next_below(count);
  Index next_on_top = 0;
  for (Index type = 0; type < count; ++type) {
    const Index above = module.types[type].supertype;
    Index& next = above == kNone ? next_on_top : next_below[above];
    type_number.push_back(next);
    next_below[type] = next + 1;
    next += subtype_count[type] + 1;
  }
}

bool Plan::takes_words(Index type) const {
  return module.uses_gc() && fits_words(module.types[type], word_count);
}

// The results agree, or the tail call would not be valid.
bool Plan::can_jump(Index caller_type, Index callee_type) const {
  if (!module.uses_gc()) return caller_type == callee_type;
  return (takes_words(caller_type) && takes_words(callee_type)) ||
         std::ranges::equal(module.types[caller_type].params, module.types[callee_type].params, {},
                            &ir::ValueType::type, &ir::ValueType::type);
}

void Plan::split() {
  std::vector<Index>& first = units.emplace_back();
  is_unoptimized.push_back(module.quick && !options.shares_file);
  std::uint64_t total = 0;
  for (Index i = 0; i < module.functions.size(); ++i) {
    if (!has_c(module.functions[i])) continue;
    first.push_back(i);
    total += module.functions[i].body.size();
  }
  if (options.unit_size == 0 || total <= options.unit_size) return;
  first.clear();
  split_tier(ir::Tier::Optimized, options.unit_size);
  split_tier(ir::Tier::Unoptimized, kUnoptimizedUnitFactor * options.unit_size);
}

// Halves ranges of function indices, at multiples of powers of two, until each is small enough. A
// function that changes can then move no boundary but those of its own unit.
void Plan::split_tier(ir::Tier tier, std::size_t unit_size) {
  const auto count = static_cast<Index>(module.functions.size());
  const auto belongs = [&](const ir::Function& it) { return has_code(it) && it.tier == tier; };
  std::vector<std::uint64_t> size_before = {0};
  for (const ir::Function& function : module.functions) {
    size_before.push_back(size_before.back() + (belongs(function) ? function.body.size() : 0));
  }

  std::vector<std::pair<Index, Index>> ranges = {{0, std::bit_ceil(count)}};
  while (!ranges.empty()) {
    const auto [begin, width] = ranges.back();
    ranges.pop_back();
    if (begin >= count) continue;
    const Index end = std::min(begin + width, count);
    if (width > 1 && size_before[end] - size_before[begin] > unit_size) {
      ranges.emplace_back(begin + width / 2, width / 2);
      ranges.emplace_back(begin, width / 2);
    } else if (size_before[end] > size_before[begin]) {
      std::vector<Index>& unit = units.emplace_back();
      is_unoptimized.push_back(tier != ir::Tier::Optimized);
      for (Index i = begin; i < end; ++i) {
        if (belongs(module.functions[i])) unit.push_back(i);
      }
    }
  }
}

// Keeps neighbours together, since they often call each other.
void Plan::split_evenly() {
  std::uint64_t total = 1;
  for (const ir::Function& function : module.functions) {
    if (has_c(function)) total += function.body.size();
  }
  units.resize(options.unit_count);
  std::uint64_t before = 0;
  for (Index i = 0; i < module.functions.size(); ++i) {
    if (!has_c(module.functions[i])) continue;
    const Index size = module.functions[i].body.size();
    units[(before + size / 2) * units.size() / total].push_back(i);
    before += size;
  }
}

void Plan::link_units(const analysis::CallGraph& graph) {
  shared_.resize(module.functions.size());
  home_.assign(module.functions.size(), kNone);
  for (Index u = 0; u < units.size(); ++u) {
    for (const Index function : units[u]) home_[function] = u;
  }
  for (const Index function : machine_functions) {
    for (const auto [position, callee] : graph.calls(function)) {
      if (callee != kNone) shared_[callee] = true;
    }
  }
  if (units.size() == 1) return;

  for (Index u = 0; u < units.size(); ++u) {
    // Copies join the list and are scanned in turn: one without its own small callees would be
    // slower than the original.
    std::set<Index> copies;
    std::vector<Index>& functions = units[u];
    const std::size_t own_count = functions.size();
    for (std::size_t k = 0; k < functions.size(); ++k) {
      const bool has_room =
          !is_unoptimized[u] && (k < own_count || copies.size() < kMostNestedCopies);
      const ir::Body& body = module.functions[functions[k]].body;
      const analysis::LoopForest loops(body);
      for (const auto [position, callee] : graph.calls(functions[k])) {
        if (callee == kNone || home_[callee] == u || home_[callee] == kNone) continue;
        // A small function may itself be inlined into a loop.
        const bool in_loop = body.size() <= kCopiedSizeInLoop || loops.depth(position) > 0;
        // A copy is static in its unit, and the original has to stay for the others.
        shared_[callee] = true;
        if (has_room && is_copied(module.functions[callee], in_loop) &&
            copies.insert(callee).second) {
          functions.push_back(callee);
        }
      }
    }
    std::ranges::sort(units[u]);
  }

  // What the first unit's description refers to.
  shared_[module.initializer] = true;
  for (Index i = 0; i < module.functions.size(); ++i) {
    if (module.functions[i].referenced) shared_[i] = true;
  }
  for (const ir::Table& table : module.tables) {
    if (!table.constant) continue;
    for (const Index function : *table.constant) {
      if (function != kNone) shared_[function] = true;
    }
  }
}

bool Plan::is_static(Index function, Index unit) const {
  if (home_[function] == unit) return !shared_[function];
  return unit < units.size() && std::ranges::binary_search(units[unit], function);
}

}  // namespace smelt::emit
