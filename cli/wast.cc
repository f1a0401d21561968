// smelt wast: runs scripts, several at once, and reports on them in the order given.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cli/assembler.h"
#include "cli/build_cache.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/wast/script_runner.h"
#include "support/error.h"
#include "support/file.h"
#include "support/jobs.h"
#include "support/progress.h"
#include "support/text.h"

namespace smelt::cli {
namespace {

constexpr std::size_t kFailuresShown = 20;  // for each script, without -v

// A directory stands for all the scripts below it.
std::vector<std::string> find_scripts(const std::vector<std::string>& operands) {
  std::vector<std::string> scripts;
  for (const std::string& operand : operands) {
    std::error_code missing;
    if (!fs::is_directory(operand, missing)) {
      scripts.push_back(operand);
      continue;
    }
    std::vector<std::string> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(operand)) {
      if (entry.path().extension() == ".wast") found.push_back(entry.path());
    }
    if (found.empty()) throw Error(operand + ": there are no .wast files in this directory");
    std::ranges::sort(found);
    scripts.insert(scripts.end(), found.begin(), found.end());
  }
  return scripts;
}

struct Totals {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;

  void add(const wast::Report& report) {
    passed += report.passed;
    failed += report.failures.size();
    skipped += report.skips.size();
  }

  [[nodiscard]] std::string line() const {
    return fmt::format("{} passed, {} failed, {} skipped\n", passed, failed, skipped);
  }
};

std::string describe_failures(const std::string& script, const wast::Report& report, bool all) {
  std::string text;
  const std::size_t count = report.failures.size();
  const std::size_t shown = all ? count : std::min(count, kFailuresShown);
  for (std::size_t i = 0; i < shown; ++i) {
    const wast::Remark& failure = report.failures[i];
    text += script + (failure.line == 0 ? ": " : fmt::format(":{}: ", failure.line));
    for (const std::string_view line : split(failure.text, '\n')) text += printable(line) + '\n';
  }
  if (shown < count) text += fmt::format("{}: {} more failures\n", script, count - shown);
  return text;
}

// A line for each reason: "SCRIPT: 12 skipped, from line 40: REASON".
std::string describe_skips(const std::string& script, const wast::Report& report) {
  std::map<std::string, std::vector<std::size_t>> lines_by_reason;
  for (const wast::Remark& skip : report.skips) lines_by_reason[skip.text].push_back(skip.line);
  std::string text;
  for (const auto& [reason, lines] : lines_by_reason) {
    text +=
        fmt::format("{}: {} skipped, from line {}: {}\n", script, lines.size(), lines[0], reason);
  }
  return text;
}

// A fault in smelt is reported with the script that showed it, and the others still run.
wast::Report run_contained(const Input& input, const wast::ScriptOptions& options,
                           targets::Toolchain& toolchain) {
  try {
    return wast::run_script(input.bytes(), options, toolchain);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    return {.failures = {{0, fmt::format("internal error: {}", error.what())}}};
  }
}

}  // namespace

int wast_command(Parser& parser) {
  wast::ScriptOptions options = {.read = read_options()};
  targets::CompilerOptions compiler;
  double timeout = options.timeout.count();
  parser.option("--timeout", "SECONDS", "Stop a compiled script after this long (default 300)",
                timeout);
  std::string emulator;
  parser.option("--emulator", "COMMAND", "Start each script with this (default QEMU, if needed)",
                emulator);
  TargetOptions target;
  target.add_to(parser);
  add_compiler_options(parser, compiler);
  TierOptions tier;
  tier.add_to(parser, compiler);
  add_pass_options(parser, options.optimize);
  const std::vector<std::string> scripts = find_scripts(parser.parse("SCRIPT|DIRECTORY..."));
  if (scripts.empty()) throw UsageError("no script was given");
  if (!(timeout > 0)) throw UsageError("--timeout must be more than zero");
  options.timeout = Seconds(timeout);
  compiler.machine = target.choose(options.optimize);
  tier.apply(compiler, false, options.optimize);
  options.emulator = targets::find_emulator(emulator, compiler.machine);

  const std::vector<Input> inputs(scripts.begin(), scripts.end());
  const BuildCache cache;
  targets::Toolchain toolchain(compiler, cache.get());
  toolchain.compiler();  // one that does not work is reported once, not for each script

  std::mutex mutex;
  std::vector<std::optional<wast::Report>> reports(scripts.size());
  std::size_t printed = 0;
  Totals totals;
  Progress progress("Testing", scripts.size(), !compiler.verbose && !compiler.quiet);
  run_jobs(scripts.size(), toolchain.options().jobs, [&](std::size_t index) {
    wast::Report finished = run_contained(inputs[index], options, toolchain);
    const std::scoped_lock lock(mutex);
    reports[index] = std::move(finished);
    progress.erase();
    for (; printed < reports.size(); ++printed) {
      const std::optional<wast::Report>& report = reports[printed];
      if (!report) break;
      const std::string name = printable(inputs[printed].name());
      if (compiler.verbose) std::fputs(report->printed.c_str(), stderr);
      write_standard_output(describe_failures(name, *report, compiler.verbose) +
                            describe_skips(name, *report));
      totals.add(*report);
    }
    progress.advance(1, fs::path(scripts[index]).filename().native());
  });
  progress.erase();
  cache.trim();
  write_standard_output(totals.line());
  return totals.failed == 0 ? 0 : 1;
}

}  // namespace smelt::cli
