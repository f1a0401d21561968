// The second half of running a script: builds its modules into one executable, has that carry out
// the plan, and judges the answers.
#include "cli/wast/script_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/wast/plan.h"
#include "cli/wast/values.h"
#include "support/error.h"
#include "support/text.h"
#include "translator/read/script.h"

namespace smelt::wast {
namespace {

using read::ScriptCommand;
using Command = ScriptCommand::Kind;

// Starting a compiler and parsing SIMDe cost more than most modules do, so modules share a file up
// to this many bytes.
constexpr std::size_t kUnitBytes = 1 << 20;

targets::Sources batch(const Plan& plan, Bounds bounds) {
  const std::vector<std::string>& modules = plan.modules;
  targets::Sources sources = {.objects = plan.objects};
  std::string declarations;
  std::string table;
  for (std::size_t i = 0; i < modules.size(); ++i) {
    if (i == 0 || sources.units.back().text.size() > kUnitBytes) {
      sources.units.push_back({fmt::format("script-{}.c", sources.units.size()), {}});
    }
    sources.units.back().text += modules[i];
    declarations += fmt::format("extern const smelt_module m{}_module;\n", i);
    table += fmt::format("      &m{}_module,\n", i);
  }
  sources.units.back().text +=
      fmt::format(R"(
#include "wast/host/script_host.h"

{}
int main(void) {{
  static const smelt_module* const modules[] = {{
{}  }};
  return smelt_script_main(modules, {}, {});
}}
)",
                  declarations, table, modules.size(), bounds == Bounds::Guard);
  return sources;
}

ProcessResult execute(const Plan& plan, const ScriptOptions& options,
                      targets::Toolchain& toolchain) {
  const targets::Scratch work(toolchain.cache());
  const fs::path executable =
      toolchain.build(batch(plan, options.optimize.bounds), {}, work.path());
  std::string requests = fmt::format("{:x}\n", plan.instance_count);
  for (const Step& step : plan.steps) requests += step.request + '\n';
  write_file(work / "requests", requests);
  targets::Words command = options.emulator;
  command.push_back(executable);
  return run_process(command, {.input = work / "requests", .timeout = options.timeout});
}

// One line from the host.
struct Answer {
  std::string_view outcome;
  std::string_view detail;

  explicit Answer(std::string_view line)
      : outcome(line.substr(0, line.find(' '))), detail(trim(line.substr(outcome.size()))) {}

  [[nodiscard]] std::vector<Bits> values(std::size_t count) const {
    std::vector<Bits> values(count);
    const std::vector<std::string_view> words = split(detail, ' ');
    for (std::size_t i = 0; i < std::min(words.size(), 2 * count); ++i) {
      std::from_chars(std::to_address(words[i].begin()), std::to_address(words[i].end()),
                      values[i / 2][i % 2], 16);
    }
    return values;
  }

  // Scripts give the start of a message, or add to it: "uninitialized element 2".
  [[nodiscard]] bool says(std::string_view message) const {
    return detail.starts_with(message) || message.starts_with(detail);
  }
};

bool results_match(const Step& step, const Answer& answer) {
  const auto& results = step.command->results;
  if (results.size() != step.result_types.size()) return false;
  const std::vector<Bits> values = answer.values(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto fits = [&](const read::ScriptValue& pattern) {
      return matches(pattern, step.result_types[i], values[i]);
    };
    if (std::ranges::none_of(results[i], fits)) return false;
  }
  return true;
}

bool holds(const Step& step, const Answer& answer) {
  const ScriptCommand& command = *step.command;
  switch (command.kind) {
    case Command::AssertReturn: return answer.outcome == "ok" && results_match(step, answer);
    case Command::AssertTrap: return answer.outcome == "trap" && answer.says(command.text);
    case Command::AssertException: return answer.outcome == "exception";
    case Command::AssertUnlinkable:
      return answer.outcome == "unlinkable" && answer.says(command.text);
    default: return answer.outcome == "ok";
  }
}

bool is_assertion(Command kind) {
  return kind != Command::Instantiate && kind != Command::Register && kind != Command::Act &&
         kind != Command::Thread;
}

std::string describe_expected(const ScriptCommand& command) {
  switch (command.kind) {
    case Command::AssertTrap: return fmt::format(" the trap \"{}\"", command.text);
    case Command::AssertException: return " an exception";
    case Command::AssertUnlinkable: return fmt::format(" the link error \"{}\"", command.text);
    default: break;
  }
  std::string text;
  for (const auto& patterns : command.results) {
    for (const read::ScriptValue& pattern : patterns) {
      text += &pattern == patterns.data() ? "" : " or";
      for (const std::string_view line : split(pattern.text, '\n')) {
        text += fmt::format(" {}", trim(line));
      }
    }
  }
  if (!text.empty()) return text;
  return is_assertion(command.kind) ? " no results" : " success";
}

std::string describe_answer(const Step& step, const Answer& answer) {
  if (answer.outcome == "exception") return " an exception";
  if (answer.outcome != "ok") {
    return fmt::format(" the {} \"{}\"",
                       answer.outcome == "unlinkable" ? "link error" : answer.outcome,
                       answer.detail);
  }
  const auto& expected = step.command->results;
  const std::vector<Bits> values = answer.values(step.result_types.size());
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool has_pattern = i < expected.size() && !expected[i].empty();
    text += ' ' +
            describe(step.result_types[i], values[i], has_pattern ? expected[i][0].lane_width : 32);
  }
  return text.empty() ? " no results" : text;
}

void judge(const Step& step, const Answer& answer, Report& report) {
  const ScriptCommand& command = *step.command;
  if (holds(step, answer)) {
    report.passed += is_assertion(command.kind) ? 1 : 0;
    return;
  }
  const std::string subject =
      command.action ? '"' + printable(command.action->name) + '"' : "the module";
  report.failures.push_back(
      {command.line, fmt::format("{}: expected{}, got{}", subject, describe_expected(command),
                                 describe_answer(step, answer))});
}

void judge_all(const std::vector<Step>& steps, const ProcessResult& run, Report& report) {
  std::vector<std::string_view> lines = split(run.out, '\n');
  lines.pop_back();  // what follows the last line end
  const std::size_t answered = std::min(lines.size(), steps.size());
  for (std::size_t i = 0; i < answered; ++i) judge(steps[i], Answer(trim(lines[i])), report);
  report.printed = run.err;
  if (run.ok() && answered == steps.size()) return;

  std::string text = "the compiled script " + run.ending();
  if (answered + 1 < steps.size()) {
    text +=
        fmt::format("; the {} commands after this one did not run", steps.size() - answered - 1);
  }
  if (!trim(run.err).empty()) text += fmt::format("\n{}", trim(run.err).substr(0, 4000));
  report.failures.push_back({answered < steps.size() ? steps[answered].command->line : 0, text});
}

}  // namespace

Report run_script(std::string_view text, const ScriptOptions& options,
                  targets::Toolchain& toolchain) {
  const std::vector<ScriptCommand> commands = read::read_script(text);
  Plan plan = plan_script(commands, options.read, options.optimize);
  Report report = std::move(plan.report);
  if (commands.empty()) report.failures.push_back({0, "the script has no commands"});
  try {
    if (!plan.modules.empty()) judge_all(plan.steps, execute(plan, options, toolchain), report);
  } catch (const Error& error) {
    report.failures.push_back({0, error.what()});
  }
  std::ranges::stable_sort(report.failures, {}, &Remark::line);
  return report;
}

}  // namespace smelt::wast
