// smelt run: finds the module's executable in the cache, or builds it there, and becomes it.
//
// A hit is meant to cost little more than starting the program: it reads the module and a few small
// files, and neither translates nor starts a compiler.
#include <fmt/format.h>
#include <smelt/runner.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "compile/cache.h"
#include "compile/toolchain.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace smelt::cli {
namespace {

// Under `ulimit -v` there may be no room for guard pages, which take 8 GiB for each memory.
bool address_space_is_limited() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

// Run options are not part of it: they reach the program through its environment.
std::string settings_of(const ProgramOptions& options, const compile::Toolchain& toolchain) {
  const OptimizeOptions& optimize = options.passes.optimize;
  return fmt::format("{}\n{}units={} bounds={} polls={} without {}\n",
                     targets::command_fingerprint({own_executable()}), toolchain.fingerprint(),
                     options.unit_size, static_cast<int>(optimize.bounds), optimize.interruptible,
                     join_words(optimize.disabled_passes));
}

void build_into_cache(const Input& input, const ProgramOptions& options,
                      compile::Toolchain& toolchain, const compile::CacheKey& key) {
  const compile::Cache& cache = toolchain.cache();
  const std::uint64_t limit = compile::Cache::size_limit();
  const compile::Sources sources = translate_program(input, options, {});
  const bool debug = options.compiler.debug;
  compile::BuildOptions build = {.progress_label = "Compiling"};
  // The key holds this processor's features, so only a user's flags can ask for others.
  build.checks_cpu = !options.compiler.flags.empty();
  if (debug) build.debug_directory = cache.entry_path(key) / "src";

  const compile::Scratch work(cache);
  cache.insert(key, toolchain.build(sources, build, work.path()), debug ? work / "src" : "");
  cache.trim(limit, cache.entry_path(key));
}

// Returns only on failure, with the reason.
int become(const fs::path& executable, std::vector<std::string> arguments,
           const ProgramOptions& options) {
  const std::string words = join_words(options.run.words());
  if (options.compiler.verbose) {
    compile::Words shown = arguments;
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

}  // namespace

int run_command(Parser& parser) {
  ProgramOptions options;
  if (address_space_is_limited()) options.passes.optimize.bounds = Bounds::Explicit;
  options.add_to(parser);
  const std::vector<std::string> operands =
      parser.parse("MODULE [GUEST ARGUMENTS...]", Operands::EndOptions);
  if (operands.empty()) throw UsageError("no module was given");
  options.run.check();
  options.compiler.machine = TargetOptions().choose(options.passes.optimize);
  const Input input(operands[0]);
  const compile::Cache cache(compile::Cache::default_root());

  // Between finding an entry and starting it, another smelt may evict it. It may also be damaged.
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    fs::path executable;
    input.attribute_errors([&] {
      compile::Toolchain toolchain(options.compiler, cache);
      const std::string settings = settings_of(options, toolchain);
      const compile::CacheKey key = {compile::EntryKind::Program, {settings, input.bytes()}};
      if (const auto found = cache.find(key)) {
        if (options.passes.report) translate_program(input, options, {});
        executable = *found;
      } else {
        build_into_cache(input, options, toolchain, key);
        executable = cache.entry_path(key) / compile::kProductName;
      }
    });
    const int error = become(executable, operands, options);
    if (attempt == kAttempts || (error != ENOENT && error != ENOEXEC)) {
      throw os_error(executable.native(), "cannot run", error);
    }
    if (error == ENOEXEC) cache.remove(executable.parent_path());
  }
}

}  // namespace smelt::cli
