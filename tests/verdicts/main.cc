// Compares smelt's verdict on generated and mutated modules with that of other validators.
#include <fmt/format.h>

#include <charconv>
#include <csignal>
#include <optional>
#include <span>

#include "support/file.h"
#include "support/process.h"
#include "tests/verdicts/run.h"

namespace {

using namespace smelt;
using verdicts::Options;

constexpr const char* kUsage = R"(usage: verdicts [OPTION...] [DIRECTORY...]

  --seed N       the first seed (0); a failure names the one that repeats it
  --binaries N   how many binary modules to compare with wabt and V8 (6000)
  --family N     how many of them come from one seed (100)
  --texts N      how many text modules to compare with wasm-tools (600)

The .wat and .wast files in each DIRECTORY are mutated instead of the project's own.
)";

std::optional<Options> parse(std::span<char*> arguments) {
  Options options;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string_view name = arguments[i];
    if (!name.starts_with('-')) {
      options.scripts.emplace_back(name);
      continue;
    }
    std::uint64_t* number = name == "--seed"       ? &options.seed
                            : name == "--binaries" ? &options.binaries
                            : name == "--family"   ? &options.family
                            : name == "--texts"    ? &options.texts
                                                   : nullptr;
    if (number == nullptr || ++i == arguments.size()) return std::nullopt;
    const std::string_view value = arguments[i];
    const auto [end, error] = std::from_chars(value.begin(), value.end(), *number);
    if (error != std::errc() || end != value.end() || options.family == 0) return std::nullopt;
  }
  if (options.scripts.empty())
    options.scripts = {SMELT_SOURCE_DIR "/tests", SMELT_SOURCE_DIR "/examples"};
  return options;
}

// The kinds of disagreement are those of Node 26's V8.
bool has_node() {
  return find_program("node") && run_process({"node", "--version"}).out >= "v26" &&
         run_process({"node", "--wasm-allow-mixed-eh-for-testing", "--version"}).ok();
}

int compare(const Options& options) {
  verdicts::Run run(options);
  if (run.scripts.empty()) throw std::runtime_error("there is no script to take modules from");
  int skipped = 0;
  const auto can_run = [&](const char* modules, const char* lacking) {
    if (lacking == nullptr) return true;
    fmt::print("skipped: {} modules, since {} is not installed\n", modules, lacking);
    ++skipped;
    return false;
  };
  const char* arbiter = find_program("wasm-tools") ? nullptr : "wasm-tools";
  const char* judge = !find_program("wasm-opt") ? "wasm-opt"
                      : !has_node()             ? "Node 26 or later"
                                                : arbiter;
  if (options.binaries > 0 && can_run("binary", judge)) run_binaries(run);
  if (options.texts > 0 && can_run("text", arbiter)) run_texts(run);
  fmt::print("{} passed, {} failed, {} skipped\n", run.passed, run.failed, skipped);
  return run.failed == 0 ? 0 : 1;
}

}  // namespace

// An abort lets run.cc save the module. The rest nearly halves a run's time, and ASAN_OPTIONS can
// undo it.
extern "C" const char* __asan_default_options() {
  return "abort_on_error=1:malloc_context_size=0:detect_stack_use_after_return=0:quarantine_size_"
         "mb=4";
}
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }

int main(int argc, char** argv) {
  const std::optional<Options> options = parse(std::span(argv, argc));
  if (!options) {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return compare(*options);
  } catch (const std::exception& error) {
    fmt::print(stderr, "verdicts: {}\n", error.what());
    return 1;
  }
}
