#include "tests/verdicts/run.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "support/file.h"
#include "support/process.h"

namespace smelt::verdicts {
namespace {

constexpr std::uint64_t kMostReported = 200;

// What smelt has, and nothing newer.
constexpr const char* kFeatures =
    "--features=-all,wasm3,threads,wide-arithmetic,custom-page-sizes,legacy-exceptions";

std::string_view watched;
std::string crash_file;

void save_watched(int signal) {
  const int file = open(crash_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  if (write(file, watched.data(), watched.size()) > 0) {
    for (const std::string_view text :
         {{"smelt crashed on "}, std::string_view(crash_file), {"\n"}}) {
      if (write(STDERR_FILENO, text.data(), text.size()) < 0) break;
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// The sanitizers keep their own handlers, which end in abort().
void catch_crashes() {
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    struct sigaction old = {};
    sigaction(signal, nullptr, &old);
    if (old.sa_handler == SIG_DFL) std::signal(signal, save_watched);
  }
}

}  // namespace

Run::Run(Options options)
    : options(std::move(options)),
      scripts(modules_under(this->options.scripts)),
      directory(fs::path(SMELT_BINARY_DIR) / "verdicts"),
      scratch(temporary_.path()) {
  make_directories(directory);
  crash_file = directory / "crash";
  catch_crashes();
}

void Run::watch(std::string_view module) { watched = module; }

void Run::fail(std::uint64_t seed, std::string_view module, const std::string& why) {
  if (++failed > kMostReported) return;
  const fs::path file =
      directory / fmt::format("{}-{}.{}", seed, failed, module.starts_with('(') ? "wat" : "wasm");
  write_file(file, module);
  fmt::print("seed {}, saved as {}: {}\n", seed, file.string(), why);
}

Verdict Run::arbitrate(std::string_view module) const {
  write_file(scratch / "disputed", module);
  const ProcessResult result =
      run_process({"wasm-tools", "validate", kFeatures, scratch / "disputed"},
                  {.environment = {"RAYON_NUM_THREADS=1"}});
  if (result.ok()) return {Verdict::Answer::Accepts};
  std::string reason = result.err.substr(0, 200);
  std::ranges::replace(reason, '\n', ' ');
  return {result.exit_code == 1 ? Verdict::Answer::Refuses : Verdict::Answer::Dies, reason};
}

}  // namespace smelt::verdicts
