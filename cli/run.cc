// smelt run: finds the module's executable in the cache, or builds it there, and becomes it.
//
// A hit is meant to cost little more than starting the program: it reads the module and its entry,
// and neither translates nor starts a compiler. Where the cache cannot keep or start the
// executable, that is started from a descriptor, after its file has been removed.
#include <fcntl.h>
#include <fmt/format.h>
#include <smelt/runner.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/wasmtime.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/interrupt.h"
#include "support/text.h"
#include "targets/cache.h"
#include "targets/profile_file.h"
#include "targets/toolchain.h"

namespace smelt::cli {
namespace {

// Run options are not part of it: they reach the program through its environment.
std::string settings_of(const ProgramOptions& options, const targets::Toolchain& toolchain) {
  const OptimizeOptions& optimize = options.passes.optimize;
  const ResourceLimits& limits = options.compiler.unit_limits;
  return fmt::format(
      "{}\n{}units={} limits={},{} {}\n{}", targets::command_fingerprint({own_executable()}),
      toolchain.fingerprint(), options.unit_size, limits.cpu_seconds, limits.memory_bytes,
      join_words(translation_words(options.passes)),
      optimize.profile ? content_hash(targets::profile_text(*optimize.profile)) : "");
}

// Another user's cache is refused aloud, since it may have been put there to run their code.
targets::Cache open_cache() {
  try {
    return targets::Cache(targets::Cache::default_root());
  } catch (const targets::ForeignCache&) {
    throw;
  } catch (const Error& error) {
    return targets::Cache::unusable(error);
  }
}

struct Built {
  Descriptor executable;
  std::optional<Error> not_cached;  // the reason
};

Built build_into_cache(const Input& input, const std::vector<Input>& preloads,
                       const ProgramOptions& options, targets::Toolchain& toolchain,
                       const targets::CacheKey& key) {
  const targets::Cache& cache = toolchain.cache();
  const std::uint64_t limit = targets::Cache::size_limit();
  const targets::Sources sources = translate_program(input, preloads, options, {});
  const bool debug = options.compiler.debug;
  targets::BuildOptions build = options.build_options();
  // The key holds this processor's features, so only a user's flags can ask for others.
  build.checks_cpu = !options.compiler.flags.empty();
  if (debug) build.debug_directory = cache.entry_path(key) / "src";

  const targets::Scratch work(cache);
  const fs::path product = toolchain.build(sources, build, work.path());
  Built built = {.executable = Descriptor(open(product.c_str(), O_RDONLY | O_CLOEXEC))};
  if (!built.executable) throw os_error(product.native(), "cannot read", errno);
  built.not_cached = cache.insert(key, product, debug ? work / "src" : "");
  cache.trim(limit, cache.entry_path(key));
  return built;
}

// Returns only on failure, with the reason.
int become(const fs::path& executable, std::vector<std::string> arguments,
           const ProgramOptions& options) {
  const std::string words = join_words(options.run.words());
  if (options.compiler.verbose) {
    targets::Words shown = arguments;
    shown[0] = executable;
    fmt::print(stderr, "{}={} {}\n", SMELT_OPTIONS_VARIABLE, join_words({&words, 1}),
               join_words(shown));
  }
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  check_interrupt();
  setenv(SMELT_OPTIONS_VARIABLE, words.c_str(), 1);
  execv(executable.c_str(), argv.data());
  return errno;
}

[[noreturn]] void start(const Input& input, const ProgramOptions& options,
                        const targets::Cache& cache, const std::vector<std::string>& operands) {
  std::optional<targets::Toolchain> toolchain(std::in_place, options.compiler, cache);
  const std::string settings = settings_of(options, *toolchain);
  targets::CacheKey key = {targets::EntryKind::Program, {settings, input.bytes()}};
  const std::vector<Input> preloads = read_preloads(options);
  for (std::size_t i = 0; i < preloads.size(); ++i)
    key.parts.insert(key.parts.end(), {options.preloads[i].first, preloads[i].bytes()});
  if (const auto found = cache.find(key)) {
    if (options.passes.report) translate_program(input, preloads, options, {});
    become(*found, operands, options);  // fails if another smelt has just evicted it
  }

  Built built = build_into_cache(input, preloads, options, *toolchain, key);
  toolchain.reset();  // it has a scratch directory to remove
  if (!built.not_cached) {
    const fs::path cached = cache.entry_path(key) / targets::kProductName;
    const int error = become(cached, operands, options);
    if (error != ENOENT) built.not_cached = os_error(cached.native(), "cannot run", error);
  }
  if (built.not_cached) {
    fmt::print(stderr, "smelt: running without the cache: {}\n",
               printable(built.not_cached->what()));
  }
  const int error =
      become(fmt::format("/proc/self/fd/{}", built.executable.get()), operands, options);
  throw os_error("the compiled program", "cannot run", error);
}

}  // namespace

int run_command(Parser& parser) {
  ProgramOptions options;
  options.passes.optimize.bounds = bounds_for_this_process();
  options.add_to(parser);
  add_wasmtime_options(parser, options);
  const std::vector<std::string> operands =
      parser.parse("MODULE [GUEST ARGUMENTS...]", Operands::EndOptions);
  if (operands.empty()) throw UsageError("no module was given");
  options.run.check();
  options.compiler.machine = TargetOptions().choose(options.passes.optimize);
  options.settle();
  const Input input(operands[0]);
  const targets::Cache cache = open_cache();

  input.attribute_errors([&] { start(input, options, cache, operands); });
  return 1;  // not reached
}

}  // namespace smelt::cli
