// Declaring the shared options.
#include "cli/options.h"

#include <fmt/format.h>
#include <smelt/runner.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace smelt::cli {
namespace {

struct RunOption {
  const char* name;
  std::string_view value;
  const char* help;
};

constexpr RunOption kRunOptions[] = {
#define SMELT_RUN_OPTION(id, name, value, help) {name, value, help},
#include "rt/runner/options.def"
};

void check_pass_name(const std::string& name) {
  std::string list;
  for (const PassInfo& pass : optional_passes()) {
    if (pass.name == name) return;
    list += fmt::format("\n  {:<16}{}", pass.name, pass.summary);
  }
  throw UsageError(
      fmt::format("there is no pass named '{}'. These can be disabled:{}", name, list));
}

}  // namespace

void check_prefix(const std::string& prefix) {
  if (prefix.empty() || c_prefix(prefix) == prefix) return;
  throw UsageError("--name must suit C identifiers, as '" + c_prefix(prefix) + "' does");
}

// C has no way to escape these in an #include.
void check_includable(std::string_view file_name, std::string_view what) {
  const auto unsafe = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::none_of(file_name, unsafe)) return;
  throw UsageError(
      fmt::format("the name of {} cannot hold quotes, backslashes or control characters", what));
}

bool is_standard_output(const std::string& output) {
  return output == "-" || output == "/dev/stdout";
}

bool is_stream(const std::string& output) {
  std::error_code missing;
  return is_standard_output(output) || fs::is_other(output, missing);
}

void add_bounds_option(Parser& parser, OptimizeOptions& options) {
  parser.option("--bounds", "guard|explicit", "How memory accesses are checked (default guard)",
                [&options](const std::string& name) {
                  if (name != "guard" && name != "explicit") {
                    throw UsageError("--bounds is guard or explicit, not '" + name + "'");
                  }
                  options.bounds = name == "guard" ? Bounds::Guard : Bounds::Explicit;
                });
}

void add_pass_options(Parser& parser, OptimizeOptions& options) {
  parser.group("Translation");
  add_bounds_option(parser, options);
  parser.flag("--interruptible", "Let another thread stop a call, at a small cost in speed",
              options.interruptible);
  std::string help = "Turn off a pass:";
  for (const PassInfo& pass : optional_passes()) help += fmt::format(" {}", pass.name);
  parser.option("--disable-pass", "NAME", help, [&options](const std::string& name) {
    check_pass_name(name);
    options.disabled_passes.push_back(name);
  });
}

void add_pass_options(Parser& parser, PassOptions& options) {
  add_pass_options(parser, options.optimize);
  parser.flag("--pass-report", "Print what each pass did, to standard error", options.report);
}

void add_compiler_options(Parser& parser, targets::CompilerOptions& options) {
  parser.group("Compilation");
  parser.option("--cc", "COMMAND", "The C compiler: clang, gcc or \"zig cc\" (default SMELT_CC)",
                options.compiler);
  parser.option(
      "--cflags", "FLAGS", "More flags for the C compiler",
      [&options](const std::string& flags) { targets::append(options.flags, split_words(flags)); });
  parser.option("-O", "0|1|2|3", "The C compiler's optimisation level (default 3)",
                [&options](const std::string& level) {
                  if (level.size() != 1 || level[0] < '0' || level[0] > '3') {
                    throw UsageError("-O is 0, 1, 2 or 3, not '" + level + "'");
                  }
                  options.level = static_cast<unsigned>(level[0] - '0');
                });
  parser.option("--launcher", "COMMAND", "Start the compiler through ccache, sccache or distcc",
                options.launcher);
  parser.flag("-g", "Add debug information, and keep the C for stepping", options.debug);
  parser.option("-j,--jobs", "COUNT", "Compilers to run at once (default all cores)", options.jobs);
  parser.flag("-v,--verbose", "Show the commands", options.verbose);
}

void TargetOptions::add_to(Parser& parser) {
  parser.group("Target");
  parser.option("--target", "TARGET", "The machine to compile for; see `smelt targets`", target);
  parser.option("--cpu", "CPU", "Its processor (default this one, or a --target's baseline)", cpu);
}

targets::Machine TargetOptions::choose(OptimizeOptions& optimize) const {
  const targets::Machine machine = targets::find_machine(target, cpu);
  if (!machine.target->has_guard_pages()) optimize.bounds = Bounds::Explicit;
  return machine;
}

targets::Words TargetOptions::cflags(targets::Family family) const {
  const targets::Machine machine = targets::find_machine(target, cpu);
  // zig has no flag but the processor's to turn NEON off, or unaligned accesses on.
  const bool names_cpu = !cpu.empty() || (family == targets::Family::Zig && !machine.is_native);
  targets::Words flags = names_cpu ? targets::cpu_flags(*machine.cpu, family) : targets::Words{};
  targets::append(flags, targets::embedding_flags(family, *machine.target));
  return flags;
}

void RunOptions::add_to(Parser& parser) {
  parser.group("Running");
  for (const RunOption& option : kRunOptions) {
    const char* name = option.name;
    if (option.value.empty()) {
      parser.flag(name, option.help, [this, name] {
        words_.emplace_back(name);
        trap_unknown_imports_ |= words_.back() == "--trap-unknown-imports";
      });
    } else {
      parser.option(
          name, std::string(option.value), option.help,
          [this, name](const std::string& value) { targets::append(words_, {name, value}); });
    }
  }
}

void RunOptions::check() const {
  std::vector<const char*> list;
  list.reserve(words_.size() + 1);
  for (const std::string& word : words_) list.push_back(word.c_str());
  list.push_back(nullptr);
  std::array<char, 512> message{};
  if (!smelt_runner_check_options(list.data(), message.data(), message.size())) {
    throw UsageError(message.data());
  }
}

void ProgramOptions::add_to(Parser& parser) {
  run.add_to(parser);
  add_compiler_options(parser, compiler);
  parser.option("--unit-size", "COUNT", "Instructions in each C file; 0 for one file", unit_size);
  add_pass_options(parser, passes);
}

}  // namespace smelt::cli
