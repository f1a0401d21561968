#include "targets/pgo.h"

#include <smelt/runner.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "support/error.h"
#include "support/text.h"
#include "targets/program.h"

namespace smelt::targets {
namespace {

std::vector<std::uint64_t> read_counters(const fs::path& file, std::size_t count) {
  std::vector<std::uint64_t> counters(count);
  std::error_code missing;
  if (!fs::exists(file, missing)) return counters;
  const std::string bytes = read_file(file);
  std::memcpy(counters.data(), bytes.data(), std::min(bytes.size(), count * sizeof counters[0]));
  return counters;
}

}  // namespace

// The counts are the same on any processor, so the program is built for this one.
Trained train(ir::Module module, OptimizeOptions optimization, CompilerOptions compiler,
              const Cache& cache, const Training& training) {
  if (compiler.machine.needs_emulator()) {
    compiler = {.jobs = compiler.jobs, .verbose = compiler.verbose, .quiet = compiler.quiet};
  }
  compiler.machine = compiler.machine.baseline();
  compiler.product = Product::Executable;
  compiler.debug = false;
  optimization.counts = true;
  optimization.profile.reset();
  optimization.machine_code = compiler.takes_machine_code();
  optimize(module, optimization);

  Toolchain toolchain(compiler, cache);
  const Scratch work(cache);
  const Sources sources =
      emit_program(module, {.unit_size = kDefaultUnitSize, .lines = Lines::Offsets},
                   training.run_options)
          .sources;
  Words command = {toolchain.build(sources, {.shows_progress = true}, work.path())};
  append(command, training.arguments);
  if (compiler.verbose) std::fputs((join_words(command) + '\n').c_str(), stderr);
  const fs::path file = work / "counters";
  Trained trained;
  trained.run = run_process(command, {.environment = {SMELT_COUNTERS_VARIABLE "=" + file.native()},
                                      .input = {},
                                      .out = training.out,
                                      .err = Stream::Inherit,
                                      .own_group = false});
  const std::vector<std::uint64_t> counters = read_counters(file, module.counter_count);
  if (!trained.run.ok() && std::ranges::count(counters, 0) == std::ssize(counters))
    throw Error("the training run " + trained.run.ending() + " before any of the module ran");
  trained.profile = profile_of(module, counters);
  return trained;
}

}  // namespace smelt::targets
