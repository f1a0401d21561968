// The order of the passes.
#include "translator/passes/pipeline.h"

#include <algorithm>
#include <stdexcept>

#include "translator/analysis/cost.h"
#include "translator/analysis/verify.h"
#include "translator/ir/print.h"
#include "translator/passes/profile.h"

namespace smelt {
namespace {

using passes::Pass;

constexpr std::uint64_t kLeastSizeForThreads = 20'000;  // instructions

constexpr Pass kPasses[] = {
    {"tables", passes::find_constant_tables, "make tables that never change constant data"},
    {"initializer", passes::add_initializer},
    {"live", passes::find_live_functions},
    {"exceptions", passes::propagate_exceptions},
    {"cold", passes::find_cold_functions, "leave functions unoptimised that run only a few times"},
    {"simplify", passes::simplify, "turn locals into values and fold constants"},
    {"calls", passes::make_calls_direct, "call directly where a table leaves no choice"},
    {"casts", passes::prove_casts, "remove casts, null checks and reads whose answers are known"},
    {"escapes", passes::dissolve_objects, "keep objects that never escape in variables"},
    {"multiply", passes::recover_multiplication, "recover 128-bit products from 32-bit halves"},
    {"bulk", passes::expand_bulk_operations, "expand short memory.copy and memory.fill"},
    {"frames", passes::check_frames, "check the stack frame and pointer parameters on entry"},
    {"bounds", passes::prove_bounds, "prove accesses in bounds"},
    {"forward", passes::forward_stores, "forward stores to loads, in memory and globals"},
    {"carries", passes::recover_carries, "recover 128-bit additions from carries"},
    {"sink", passes::sink_products, "delay products until their results are wanted"},
    {"loops", passes::version_loops, "check counted loops once, and run a copy without checks"},
    {"bounds", passes::prove_bounds_along_paths},
    {"live", passes::find_live_functions},
    {"quiet-nans", passes::quiet_nans},
    {"order", passes::order_accesses},
    {"giants", passes::find_giants, "split functions that would stall the C compiler"},
    {"stack", passes::check_stack},
    {"dispatch", passes::shorten_dispatch, "jump straight to the target of a constant dispatch"},
    {"branches", passes::guess_branches, "guess which way branches go"},
    {"interrupts", passes::check_interrupts},
};

}  // namespace

std::span<const Pass> passes::pipeline() { return kPasses; }

void passes::configure(ir::Module& module, const OptimizeOptions& options) {
  // Guard pages need 32-bit addresses, and a size that is a whole number of the host's pages.
  for (ir::Memory& memory : module.memories) {
    memory.guarded =
        options.bounds == Bounds::Guard && !memory.limits.is64 && memory.page_size_log2 == 16;
  }
  module.portable = options.bounds == Bounds::Explicit;
  if (options.small_stack) module.unchecked_stack = 1U << 10;
  module.interruptible = options.interruptible;
  module.collects_always = options.collects_always;
  module.traps_unknown_imports = options.traps_unknown_imports;
  module.allows_machine_code = options.machine_code;
  module.part_size = options.part_size;
  module.quick = options.quick || options.counts;

  std::uint64_t size = 0;
  for (ir::Function& function : module.functions) {
    size += function.body.size();
    if (module.quick) function.tier = analysis::cheapest_tier(module, function);
  }
  module.threads = size < kLeastSizeForThreads ? 1 : options.threads;
  if (options.callbacks) allow_callbacks(module);
}

std::vector<PassInfo> optional_passes() {
  std::vector<PassInfo> result;
  for (const Pass& pass : kPasses) {
    if (!pass.summary.empty()) result.push_back({pass.name, pass.summary});
  }
  return result;
}

std::vector<PassCount> optimize(ir::Module& module, const OptimizeOptions& options) {
  const std::vector<PassInfo> optional = optional_passes();
  for (const std::string& name : options.disabled_passes) {
    if (std::ranges::find(optional, name, &PassInfo::name) == optional.end()) {
      throw std::invalid_argument("no optional pass is named " + name);
    }
  }
  passes::configure(module, options);
  std::vector<PassCount> report;
  const auto run = [&](std::string_view name, const auto& pass) {
    passes::Counts counts;
    pass(module, counts);
    for (const auto& [what, count] : counts.all())
      report.push_back({std::string(name), what, count});
  };
  run("profile", [&](ir::Module&, passes::Counts& counts) {
    if (options.profile) passes::apply_profile(module, *options.profile, counts);
    if (options.counts) passes::add_counters(module, counts);
  });
  for (const Pass& pass : kPasses) {
    if (std::ranges::count(options.disabled_passes, pass.name) == 0) run(pass.name, pass.run);
  }
  passes::for_bodies_down_to(ir::Tier::Machine, module, [&](ir::Index function, ir::Body&) {
    analysis::verify(module, function);
  });
  return report;
}

std::string print_ir(const ir::Module& module) { return ir::print(module); }

}  // namespace smelt
