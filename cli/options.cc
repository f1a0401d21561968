// Declaring the shared options.
#include "cli/options.h"

#include <fmt/format.h>
#include <smelt/runner.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "support/error.h"
#include "support/file.h"
#include "support/jobs.h"
#include "support/text.h"
#include "targets/profile_file.h"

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

bool is_switched_on(const char* variable) {
  const std::string value = environment_variable(variable).value_or("0");
  if (value == "1" || value == "true" || value == "yes") return true;
  if (value == "0" || value == "false" || value == "no") return false;
  throw UsageError(fmt::format("{} is 1 or 0, not '{}'", variable, value));
}

void check_pass_name(const std::string& name) {
  std::string list;
  for (const PassInfo& pass : optional_passes()) {
    if (pass.name == name) return;
    list += fmt::format("\n  {:<16}{}", pass.name, pass.summary);
  }
  throw UsageError(
      fmt::format("there is no pass named '{}'. These can be disabled:{}", name, list));
}

// "OLD=NEW". The last `=` counts, since NEW is the user's own choice.
std::pair<std::string, std::string> split_rename(const std::string& text, std::string_view option) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    throw UsageError(fmt::format("{} takes OLD=NEW, not '{}'", option, printable(text)));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::optional<std::string> split_off_name(std::string& module) {
  const std::size_t colons = module.find("::");
  if (colons == std::string::npos) return std::nullopt;
  std::string name = module.substr(colons + 2);
  module.resize(colons);
  return name;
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

Bounds bounds_for_this_process() {
  rlimit limit{};
  const bool is_limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return is_limited ? Bounds::Explicit : Bounds::Guard;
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
  options.threads = available_cores();
  parser.group("Translation");
  add_bounds_option(parser, options);
  parser.flag("--interruptible", "Let another thread stop a call, at a small cost in speed",
              options.interruptible);
  parser.flag("--collect-always",
              "Collect garbage before each allocation, to find faults in a host",
              options.collects_always);
  parser.option("--part-size", "COUNT", "Also split each function of more instructions than this",
                options.part_size);
  std::string help = "Turn off a pass:";
  for (const PassInfo& pass : optional_passes()) help += fmt::format(" {}", pass.name);
  parser.option("--disable-pass", "NAME", help, [&options](const std::string& name) {
    check_pass_name(name);
    options.disabled_passes.push_back(name);
  });
}

void add_rename_options(Parser& parser, Renames& renames) {
  parser.option(
      "--rename-import", "OLD=NEW", "Rename an import, MODULE::NAME, or a whole MODULE",
      [&renames](const std::string& text) {
        auto [from, to] = split_rename(text, "--rename-import");
        const auto name = split_off_name(from);
        const auto new_name = split_off_name(to);
        if (name.has_value() != new_name.has_value()) {
          throw UsageError("--rename-import takes MODULE::NAME=MODULE::NAME or MODULE=MODULE");
        }
        renames.imports.push_back({from, to, name, new_name});
      });
  parser.option("--rename-export", "OLD=NEW", "Rename an export",
                [&renames](const std::string& text) {
                  renames.exports.push_back(split_rename(text, "--rename-export"));
                });
}

void add_pass_options(Parser& parser, PassOptions& options) {
  add_pass_options(parser, options.optimize);
  parser.flag("--pass-report", "Print what each pass did, to standard error", options.report);
  parser.option("--profile", "FILE", "Optimise for the runs that `smelt profile` saved here",
                options.profiles);
  add_rename_options(parser, options.renames);
}

void add_callbacks_option(Parser& parser, OptimizeOptions& options) {
  parser.flag("--callbacks", "Let function pointers cross between a library and its host",
              options.callbacks);
}

targets::Words translation_words(const PassOptions& options) {
  const OptimizeOptions& optimize = options.optimize;
  targets::Words words;
  if (optimize.bounds == Bounds::Explicit) words.emplace_back("--bounds=explicit");
  if (optimize.interruptible) words.emplace_back("--interruptible");
  if (optimize.collects_always) words.emplace_back("--collect-always");
  if (optimize.callbacks) words.emplace_back("--callbacks");
  if (optimize.traps_unknown_imports) words.emplace_back("--trap-unknown-imports");
  if (optimize.quick) words.emplace_back("--quick");
  if (optimize.part_size != 0) words.push_back(fmt::format("--part-size={}", optimize.part_size));
  for (const std::string& name : optimize.disabled_passes)
    words.push_back("--disable-pass=" + name);
  for (const Renames::Import& rule : options.renames.imports) {
    words.push_back(fmt::format("--rename-import={}{}={}{}", rule.module,
                                rule.name ? "::" + *rule.name : "", rule.new_module,
                                rule.new_name ? "::" + *rule.new_name : ""));
  }
  for (const auto& [from, to] : options.renames.exports)
    words.push_back(fmt::format("--rename-export={}={}", from, to));
  return words;
}

void PassOptions::read_profiles() {
  if (profiles.empty()) return;
  Profile sum;
  for (const std::string& path : profiles) targets::read_profile(path, sum);
  optimize.profile = std::make_shared<const Profile>(std::move(sum));
}

void add_compiler_options(Parser& parser, targets::CompilerOptions& options) {
  parser.group("Compilation");
  parser.option("--cc", "COMMAND", "The C compiler: clang, gcc or \"zig cc\" (default SMELT_CC)",
                options.compiler);
  parser.option(
      "--cflags", "FLAGS", "More flags for the C compiler",
      [&options](const std::string& flags) { targets::append(options.flags, split_words(flags)); });
  parser.option("--launcher", "COMMAND", "Start the compiler through ccache, sccache or distcc",
                options.launcher);
  parser.flag("-g", "Add debug information, for stepping through the source or the C",
              options.debug);
  parser.option("-j,--jobs", "COUNT", "Compilers to run at once (default all cores)", options.jobs);
  parser.option(
      "--unit-time", "SECONDS", "Give up optimising a C file after this much CPU time",
      [&options](const std::string& text) {
        const auto seconds = parse_size(text);
        if (text.find_first_not_of("0123456789") != std::string::npos || !seconds ||
            *seconds == 0) {
          throw UsageError("--unit-time is a whole number of seconds, not '" + text + "'");
        }
        options.unit_limits.cpu_seconds = *seconds;
      });
  parser.option("--unit-memory", "SIZE", "Give up optimising a C file at this much memory",
                [&options](const std::string& text) {
                  options.unit_limits.memory_bytes = parse_size(text).value_or(0);
                  if (options.unit_limits.memory_bytes == 0)
                    throw UsageError("--unit-memory is a size such as 2GiB, not '" + text + "'");
                });
  parser.flag("-v,--verbose", "Show the commands", options.verbose);
  options.quiet = is_switched_on("SMELT_QUIET");
  parser.flag("-q,--quiet", "Do not say that smelt is compiling (default SMELT_QUIET)",
              [&options] { options.quiet = true; });
}

void TierOptions::add_to(Parser& parser, targets::CompilerOptions& compiler) {
  parser.flag("--quick", "Compile in moments, and run slower (default SMELT_QUICK)",
              [this] { quick = true; });
  parser.option("-O", "0|1|2|3", "The C compiler's optimisation level (default 3)",
                [this, &compiler](const std::string& level) {
                  if (take_other && level.size() > 1) return take_other(level);
                  if (level.size() != 1 || level[0] < '0' || level[0] > '3') {
                    throw UsageError("-O is 0, 1, 2 or 3, not '" + level + "'");
                  }
                  compiler.level = static_cast<unsigned>(level[0] - '0');
                  quick = false;
                });
}

void TierOptions::apply(const targets::CompilerOptions& compiler, bool has_profile,
                        OptimizeOptions& optimize) const {
  if (has_profile && quick == true)
    throw UsageError("--quick optimises nothing, so it has no use for a profile");
  optimize.quick = quick.value_or(!has_profile && is_switched_on("SMELT_QUICK"));
  optimize.machine_code = compiler.takes_machine_code();
  if (compiler.jobs != 0) optimize.threads = std::min(optimize.threads, compiler.jobs);
}

void TargetOptions::add_to(Parser& parser) {
  parser.group("Target");
  parser.option("--target", "TARGET", "The machine to compile for; see `smelt targets`", target);
  parser.option("--cpu", "CPU", "Its processor (default this one, or a --target's baseline)", cpu);
}

targets::Machine TargetOptions::choose(OptimizeOptions& optimize) const {
  const targets::Machine machine = targets::find_machine(target, cpu);
  if (!machine.target->has_guard_pages()) optimize.bounds = Bounds::Explicit;
  optimize.small_stack = machine.target->system == targets::System::None;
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
      parser.flag(name, option.help, [this, name] { add({name}); });
    } else {
      parser.option(name, std::string(option.value), option.help,
                    [this, name](const std::string& value) { add({name, value}); });
    }
  }
}

void RunOptions::add(const targets::Words& option) {
  targets::append(words_, option);
  trap_unknown_imports_ |= option[0] == "--trap-unknown-imports";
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
  parser.option("--preload", "NAME=FILE",
                "Link a module, whose exports later ones import from NAME",
                [this](const std::string& text) {
                  const std::size_t equals = text.find('=');
                  if (equals == std::string::npos || equals + 1 == text.size())
                    throw UsageError("--preload takes NAME=FILE, not '" + printable(text) + "'");
                  preloads.emplace_back(text.substr(0, equals), text.substr(equals + 1));
                });
  add_compiler_options(parser, compiler);
  tier.add_to(parser, compiler);
  parser.option("--unit-size", "COUNT", "Instructions in each C file; 0 for one file", unit_size);
  add_pass_options(parser, passes);
}

void ProgramOptions::settle(bool will_train) {
  tier.apply(compiler, will_train || !passes.profiles.empty(), passes.optimize);
  passes.read_profiles();
}

EmitOptions ProgramOptions::emit_options() const {
  return {.unit_size = unit_size, .lines = compiler.debug ? Lines::Source : Lines::Offsets};
}

targets::BuildOptions ProgramOptions::build_options() const {
  return {.shows_progress = true,
          .advice = passes.optimize.quick ? "" : "(--quick would start sooner)"};
}

}  // namespace smelt::cli
