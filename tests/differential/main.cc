// The differential tester's command line. docs/testing.md describes it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>

#include "support/error.h"
#include "targets/toolchain.h"
#include "tests/differential/batch.h"
#include "tests/differential/engine.h"
#include "tests/differential/generator/random.h"

namespace smelt::differential {
namespace {

constexpr const char* kUsage = R"(usage: differential [OPTION VALUE]...

  --seed N          the first module's seed (0); the others follow it
  --modules N       how many to test (24)
  --seconds N       test for this long instead
  --failures N      stop after the batch that brings this many failures (10)
  --theme NAME      only functions of one kind: {}
  --level N         one optimisation level for the C compiler, instead of 3 and 0 in turn
  --cc COMMAND      the C compiler
  --write DIR       only write the modules there, as text and as binaries
  --functions N     in each module (12)
  --list passes     only name the optional passes
)";

constexpr std::uint64_t kBatchSize = 8;

struct Options {
  std::uint64_t seed = 0, modules = 24, seconds = 0, failures = 10, functions = 12;
  std::uint64_t level = UINT64_MAX;
  std::string theme, compiler, directory, list;
};

Options parse(std::span<char*> words) {
  Options options;
  const std::map<std::string, std::uint64_t*> numbers = {
      {"--seed", &options.seed},         {"--modules", &options.modules},
      {"--seconds", &options.seconds},   {"--level", &options.level},
      {"--failures", &options.failures}, {"--functions", &options.functions}};
  const std::map<std::string, std::string*> texts = {{"--theme", &options.theme},
                                                     {"--cc", &options.compiler},
                                                     {"--write", &options.directory},
                                                     {"--list", &options.list}};
  for (std::size_t k = 0; k < words.size(); k += 2) {
    const std::string value = k + 1 < words.size() ? words[k + 1] : "";
    const bool is_number =
        !value.empty() && value.find_first_not_of("0123456789") == std::string::npos;
    if (numbers.contains(words[k]) && is_number) {
      *numbers.at(words[k]) = std::stoull(value);
    } else if (texts.contains(words[k]) && !value.empty()) {
      *texts.at(words[k]) = value;
    } else {
      throw UsageError(fmt::format(kUsage, fmt::join(themes(), ", ")));
    }
  }
  return options;
}

// A fault in a pass shows at any level, and -O0 is several times cheaper. What the C compiler makes
// of the result shows only when it optimises. The choices depend on nothing but the batch's number.
std::vector<Variant> choose_variants(std::uint64_t batch, const Options& options) {
  const int level = options.level != UINT64_MAX ? static_cast<int>(options.level)
                    : batch % 3 == 0            ? 3
                                                : 0;
  Random random(batch);
  Variant none = {"no passes", {}, batch % 12 == 3 ? level : 0};
  Variant some = {
      "", {random.pick({Bounds::Guard, Bounds::Explicit})}, batch % 12 == 9 ? level : 0};
  some.name = some.options.bounds == Bounds::Guard ? "--bounds=guard" : "--bounds=explicit";
  for (const PassInfo& pass : optional_passes()) {
    none.options.disabled_passes.emplace_back(pass.name);
    if (!random.one_in(4)) continue;
    some.options.disabled_passes.emplace_back(pass.name);
    some.name += fmt::format(" --disable-pass {}", pass.name);
  }
  some.options.machine_code = targets::CompilerOptions().takes_machine_code();
  some.options.part_size = random.pick({0U, 12U, 60U});
  some.name += fmt::format(" --part-size={}", some.options.part_size);
  Variant quick = {batch % 2 == 0 ? "--quick" : "--quick --bounds=explicit",
                   {.bounds = batch % 2 == 0 ? Bounds::Guard : Bounds::Explicit,
                    .quick = true,
                    .machine_code = some.options.machine_code}};
  return {{"all passes", {}, level},
          {"--bounds=explicit", {Bounds::Explicit}, level},
          none,
          some,
          quick};
}

TestModule module_for(std::uint64_t seed, const Options& options) {
  return generate(seed, options.theme, static_cast<int>(options.functions));
}

void write_modules(const Options& options) {
  make_directories(options.directory);
  for (std::uint64_t seed = options.seed; seed < options.seed + options.modules; ++seed) {
    const std::string text = module_for(seed, options).text;
    write_file(fmt::format("{}/seed{}.wat", options.directory, seed), text);
    write_file(fmt::format("{}/seed{}.wasm", options.directory, seed), assemble(text));
  }
}

bool test(const Options& options) {
  const targets::Compiler compiler(targets::find_compiler(options.compiler), false);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(options.seconds);
  const std::uint64_t end = options.seconds > 0 ? UINT64_MAX : options.seed + options.modules;
  Totals totals;
  std::uint64_t seed = options.seed;
  while (seed < end && totals.failed < options.failures) {
    const std::uint64_t batch = seed / kBatchSize;
    std::vector<TestModule> modules;
    for (; seed < end && seed / kBatchSize == batch; ++seed)
      modules.push_back(module_for(seed, options));
    run_batch(modules, choose_variants(batch, options), compiler, totals);
    if (options.seconds > 0 && std::chrono::steady_clock::now() >= deadline) break;
  }
  for (const auto& [what, count] : totals.pass_counts) fmt::print("{:>9} {}\n", count, what);
  fmt::print("seeds {} to {}: {} functions, {} calls, of which {} trapped\n", options.seed,
             seed - 1, totals.functions, totals.calls, totals.traps);
  fmt::print("{} passed, {} failed, 0 skipped\n", totals.passed, totals.failed);
  return totals.failed == 0;
}

}  // namespace
}  // namespace smelt::differential

int main(int argc, char** argv) {
  using namespace smelt::differential;
  try {
    const Options options = parse(std::span(argv, argc).subspan(1));
    if (!options.list.empty()) {
      for (const smelt::PassInfo& pass : smelt::optional_passes()) fmt::print("{}\n", pass.name);
      return 0;
    }
    if (options.directory.empty()) return test(options) ? 0 : 1;
    write_modules(options);
    return 0;
  } catch (const smelt::UsageError& error) {
    fmt::print(stderr, "{}", error.what());
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "differential: {}\n", error.what());
    return 1;
  }
}
