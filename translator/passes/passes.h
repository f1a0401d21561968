// The passes. Each is in the file of its name, which begins with why it is exact. pipeline.cc runs
// them in order.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "support/jobs.h"
#include "translator/ir/module.h"

namespace smelt::passes {

// What a pass did, for --pass-report. Any thread may add to it.
class Counts {
 public:
  void add(std::string_view what, std::uint64_t count = 1) {
    const std::scoped_lock lock(mutex_);
    auto found = counts_.find(what);
    if (found == counts_.end()) found = counts_.emplace(what, 0).first;
    found->second += count;
  }
  [[nodiscard]] const auto& all() const { return counts_; }

 private:
  std::mutex mutex_;
  std::map<std::string, std::uint64_t, std::less<>> counts_;
};

// Calls `visit(index, body)` for each function that has code and can run.
template <typename Visit>
void for_each_body(ir::Module& module, const Visit& visit) {
  for (ir::Index i = 0; i < module.functions.size(); ++i) {
    ir::Function& function = module.functions[i];
    if (function.live && !function.imported) visit(i, function.body);
  }
}

// The same for the tiers down to `lowest`, on several threads. So `visit` may neither change
// another function nor read its body.
template <typename Visit>
void for_bodies_down_to(ir::Tier lowest, ir::Module& module, const Visit& visit) {
  run_jobs(module.functions.size(), module.threads, [&](std::size_t i) {
    ir::Function& function = module.functions[i];
    if (function.live && !function.imported && function.tier <= lowest)
      visit(static_cast<ir::Index>(i), function.body);
  });
}

template <typename Visit>
void for_optimized_bodies(ir::Module& module, const Visit& visit) {
  for_bodies_down_to(ir::Tier::Optimized, module, visit);
}

// ---- Needed for correct C ----

void add_initializer(ir::Module& module, Counts& counts);
void find_live_functions(ir::Module& module, Counts& counts);
void propagate_exceptions(ir::Module& module, Counts& counts);
void quiet_nans(ir::Module& module, Counts& counts);
void order_accesses(ir::Module& module, Counts& counts);
void check_stack(ir::Module& module, Counts& counts);
void check_interrupts(ir::Module& module, Counts& counts);

// For OptimizeOptions::callbacks, before any other pass.
void allow_callbacks(ir::Module& module);

// ---- Optimisations ----

void find_constant_tables(ir::Module& module, Counts& counts);
void find_cold_functions(ir::Module& module, Counts& counts);
void simplify(ir::Module& module, Counts& counts);
void make_calls_direct(ir::Module& module, Counts& counts);
void prove_casts(ir::Module& module, Counts& counts);
void dissolve_objects(ir::Module& module, Counts& counts);
void recover_multiplication(ir::Module& module, Counts& counts);
void expand_bulk_operations(ir::Module& module, Counts& counts);
void check_frames(ir::Module& module, Counts& counts);
void prove_bounds(ir::Module& module, Counts& counts);
void prove_bounds_along_paths(ir::Module& module, Counts& counts);
void sink_products(ir::Module& module, Counts& counts);
void forward_stores(ir::Module& module, Counts& counts);
void recover_carries(ir::Module& module, Counts& counts);
void version_loops(ir::Module& module, Counts& counts);
void find_giants(ir::Module& module, Counts& counts);
void shorten_dispatch(ir::Module& module, Counts& counts);
void guess_branches(ir::Module& module, Counts& counts);

// ---- Shared by passes ----

// Removes unused values, and assignments that nothing reads.
void remove_dead_code(ir::Body& body);

// What `simplify` does to one function.
void simplify_body(const ir::Module& module, ir::Index function, ir::Body& body);

}  // namespace smelt::passes
