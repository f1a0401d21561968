// The C compiler as a child process.
#include "targets/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "support/error.h"
#include "support/prefix.h"
#include "support/text.h"
#include "targets/launcher.h"

namespace smelt::targets {
namespace {

constexpr std::size_t kShownLines = 12;
constexpr std::size_t kShownColumns = 400;

bool is_zig(const std::string& word) { return fs::path(word).filename() == "zig"; }

Words resolve(const std::string& text, std::string_view origin,
              std::string_view what = "C compiler") {
  // A path with spaces needs no quotes.
  Words command = find_program(text) ? Words{text} : split_words(text);
  const auto program = command.empty() ? std::nullopt : find_program(command[0]);
  if (!program) throw Error(fmt::format("cannot find the {} '{}' ({})", what, text, origin));
  command[0] = *program;
  if (is_zig(command.back())) command.emplace_back("cc");
  return command;
}

std::string excerpt(std::string_view output) {
  if (trim(output).empty()) return {};
  const std::vector<std::string_view> lines = split(trim(output), '\n');
  std::string text;
  for (std::size_t i = 0; i < std::min(lines.size(), kShownLines); ++i) {
    text += fmt::format("\n  {}", lines[i].substr(0, kShownColumns));
  }
  if (lines.size() > kShownLines) {
    text += fmt::format("\n  ({} more lines)", lines.size() - kShownLines);
  }
  return text;
}

ProcessResult run_checked(const Words& command, std::string_view what, bool verbose,
                          const ProcessOptions& options = {}) {
  if (verbose) std::fputs((join_words(command) + '\n').c_str(), stderr);
  ProcessResult result = run_process(command, options);
  if (!result.ok()) {
    throw Error(fmt::format("{} {} {}{}", what, command[0], result.ending(),
                            excerpt(result.err + result.out)));
  }
  return result;
}

// A clang from conda has a configuration file that points every executable's run-time search path
// into the environment. Returns flags that stand for the file without that, or none if it is fine.
Words configuration_without_rpath(std::string_view probe_output) {
  constexpr std::string_view kLabel = "Configuration file: ";
  constexpr std::string_view kDirectory = "<CFGDIR>";
  Words flags = {"--no-default-config"};
  bool has_rpath = false;
  for (const std::string_view line : split(probe_output, '\n')) {
    if (!line.starts_with(kLabel)) continue;
    const fs::path file = line.substr(kLabel.size());
    const std::string text = read_file(file);
    for (const std::string_view setting : split(text, '\n')) {
      if (trim(setting).starts_with('#')) continue;
      for (std::string word : split_words(setting)) {
        if (word.starts_with('$')) word.erase(0, 1);  // the mark of a flag for linking only
        if (const std::size_t at = word.find(kDirectory); at != std::string::npos) {
          word.replace(at, kDirectory.size(), file.parent_path().native());
        }
        if (word.starts_with("-Wl,-rpath,")) {
          has_rpath = true;
        } else {
          flags.push_back(std::move(word));
        }
      }
    }
  }
  return has_rpath ? flags : Words{};
}

Words find_cross_compiler(const Target& target) {
  if (target.is_generic()) {
    throw Error(fmt::format("the target {} needs a compiler for your machine; name it with --cc",
                            target.name));
  }
  if (const auto variable = environment_variable("SMELT_ZIG")) {
    return resolve(*variable, "from SMELT_ZIG");
  }
  if (const auto zig = find_program("zig")) return {*zig, "cc"};
  const std::string_view prefix =
      target.system == System::Windows ? "x86_64-w64-mingw32" : target.name;
  if (const auto gcc = find_program(fmt::format("{}-gcc", prefix))) return {*gcc};
  throw Error(
      fmt::format("cannot find a C compiler for {}: put zig on PATH or name it with SMELT_ZIG, or "
                  "name a cross-compiler with --cc",
                  target.name));
}

ProcessResult probe(Words command, const Words& flags, bool verbose) {
  append(command, flags);
  append(command, {"-dM", "-E", "-x", "c", "/dev/null"});
  return run_checked(command, "the C compiler", verbose);
}

Family family_of(const Words& command, const Macros& macros) {
  if (!macros.defines("__GNUC__")) {
    throw Error(
        fmt::format("{} is not a C compiler that smelt can use: it needs clang, gcc or zig cc",
                    join_words(command)));
  }
  if (std::ranges::any_of(command, is_zig)) return Family::Zig;
  return macros.defines("__clang__") ? Family::Clang : Family::Gcc;
}

void check_machine(const Words& command, const Macros& macros, const Machine& machine) {
  const std::string mismatch = macros.mismatch(machine);
  if (mismatch.empty()) return;
  throw Error(fmt::format("{} does not compile for {}: {}{}", join_words(command),
                          machine.target->name, mismatch,
                          machine.is_native ? "; name another machine with --target" : ""));
}

// Asks with no flags. A compiler that is bound to another architecture is refused here, since with
// the machine's flags it would only complain about the processor's name.
Family identify(const Words& command, const Machine& machine, bool verbose) {
  const Macros own(probe(command, {}, verbose).out);
  const Family family = family_of(command, own);
  const bool is_bound = family == Family::Gcc || (family == Family::Clang && !machine.is_foreign());
  if (is_bound && !own.defines(split(machine.target->architecture_macros(), ' ').front())) {
    check_machine(command, own, machine);
  }
  return family;
}

// What the command's words suggest. Only its answer to a probe tells clang from gcc for certain.
Family likely_family(const Words& command) {
  if (std::ranges::any_of(command, is_zig)) return Family::Zig;
  const bool names_gcc = std::ranges::any_of(command, [](const std::string& word) {
    return fs::path(word).filename().native().find("gcc") != std::string::npos;
  });
  return names_gcc ? Family::Gcc : Family::Clang;
}

Words probe_flags(const Machine& machine, Family family, const Words& user_flags) {
  Words flags = machine_flags(machine, family);
  append(flags, user_flags);
  // It has the C library's macros, and shows that the compiler has a C library for the target.
  if (!machine.is_native) append(flags, {"-include", "stdint.h"});
  return flags;
}

// Asks once, with the flags of the family that the compiler seems to be. More questions follow only
// if that fails, or shows that the compiler needs other flags.
ProcessResult ask_about_itself(const Words& command, const Machine& machine,
                               const Words& user_flags, bool verbose) {
  const auto ask = [&](Words flags) {
    flags.emplace_back("-v");
    return probe(command, flags, verbose);
  };
  const Words guess = probe_flags(machine, likely_family(command), user_flags);
  ProcessResult answer;
  try {
    answer = ask(guess);
  } catch (const Error&) {
    // Without -v, these fail with less to read.
    const Words flags = probe_flags(machine, identify(command, machine, verbose), user_flags);
    probe(command, flags, verbose);
    if (flags == guess) throw;
    return ask(flags);
  }
  const Words flags = probe_flags(machine, family_of(command, Macros(answer.out)), user_flags);
  if (flags != guess) answer = ask(flags);
  return answer;
}

}  // namespace

Words find_compiler(const std::string& requested, const Machine& machine) {
  if (!requested.empty()) return resolve(requested, "from --cc");
  if (const auto variable = environment_variable("SMELT_CC")) {
    return resolve(*variable, "from SMELT_CC");
  }
  if (machine.is_foreign()) return find_cross_compiler(*machine.target);
  for (const std::string& name : Words{built_with_compiler(), "clang", "cc"}) {
    if (name.empty()) continue;
    if (const auto program = find_program(name)) return {*program};
  }
  throw Error("cannot find a C compiler: install clang or gcc, or name one with --cc or SMELT_CC");
}

Words find_emulator(const std::string& requested, const Machine& machine) {
  if (!requested.empty()) return resolve(requested, "from --emulator", "emulator");
  if (!machine.needs_emulator()) return {};
  const Target& target = *machine.target;
  const std::string usual = target.usual_emulator();
  if (usual.empty()) {
    throw Error(fmt::format("cannot run programs for {} here without --emulator", target.name));
  }
  if (const auto program = find_program(usual)) return {*program};
  throw Error(fmt::format("cannot run programs for {}: install {} or name another with --emulator",
                          target.name, usual));
}

Words find_launcher(const std::string& requested) {
  return requested.empty() ? Words{} : resolve(requested, "from --launcher", "launcher");
}

bool is_default_compiler(const Words& command) { return command == Words{built_with_compiler()}; }

std::string command_fingerprint(const Words& command) {
  std::string text = join_words(command);
  for (const std::string& word : command) {
    if (const auto program = find_program(word)) {
      text += fmt::format(" {}@{}", fs::file_size(*program),
                          fs::last_write_time(*program).time_since_epoch().count());
    }
  }
  return text;
}

Compiler::Compiler(Words command, bool verbose, const Machine& machine, const Words& user_flags)
    : command_(std::move(command)), verbose_(verbose) {
  const ProcessResult answer = ask_about_itself(command_, machine, user_flags, verbose_);
  macros_ = Macros(answer.out);
  family_ = family_of(command_, macros_);
  check_machine(command_, macros_, machine);
  if (family_ == Family::Clang) link_configuration_ = configuration_without_rpath(answer.err);
}

void Compiler::compile(const Words& flags, const fs::path& source, const fs::path& output,
                       const ResourceLimits& limits) const {
  Words arguments = flags;
  append(arguments, {"-c", source});
  produce(std::move(arguments), output, {}, {.limits = limits});
}

void Compiler::link(const Words& arguments, const fs::path& output) const {
  Words all = link_configuration_;
  append(all, arguments);
  produce(std::move(all), output);
}

void Compiler::archive(const Words& objects, const fs::path& output) const {
  Words command;
  if (family_ == Family::Zig) {
    command = {*std::ranges::find_if(command_, is_zig), "ar"};
  } else {
    std::optional<fs::path> tool = family_ == Family::Clang ? find_tool("llvm-ar") : std::nullopt;
    if (!tool) tool = find_tool("ar");
    if (!tool) throw Error("cannot find ar, which makes a static library; it comes with binutils");
    command = {*tool};
  }
  append(command, {"qcsD", output});
  append(command, objects);
  run_checked(command, "the archiver", verbose_);
}

Words Compiler::launcher_flags(const Words& flags) const {
  if (std::ranges::none_of(flags, names_native_cpu)) return portable_flags(flags, family_, {});
  const std::scoped_lock lock(plans_mutex_);
  std::string& plan = plans_[flags];
  if (plan.empty()) {
    Words query = command_;
    append(query, flags);
    append(query, {"-###", "-c", "-x", "c", "/dev/null"});
    plan = run_checked(query, "the C compiler", verbose_).err;
  }
  return portable_flags(flags, family_, plan);
}

void Compiler::compile_through(const Words& launcher, const Words& flags, const fs::path& source,
                               const fs::path& output) const {
  Words arguments = flags;
  append(arguments, {"-c", source.filename()});
  produce(std::move(arguments), output, launcher, {.directory = source.parent_path()});
}

void Compiler::produce(Words arguments, const fs::path& output, const Words& launcher,
                       ProcessOptions options) const {
  arguments.insert(arguments.begin(), command_.begin(), command_.end());
  arguments.insert(arguments.begin(), launcher.begin(), launcher.end());
  append(arguments, {"-o", output});
  // A launcher may start a server, which would outlive the directory.
  if (launcher.empty()) options.environment = {"TMPDIR=" + output.parent_path().native()};
  const ProcessResult result = run_checked(
      arguments, launcher.empty() ? "the C compiler" : "the launcher", verbose_, options);
  if (verbose_) std::fputs(result.err.c_str(), stderr);
  if (!fs::exists(output)) {
    throw Error(fmt::format("the C compiler {} wrote no output", command_[0]));
  }
}

std::optional<fs::path> Compiler::find_tool(const std::string& name) const {
  Words query = command_;
  query.push_back("-print-prog-name=" + name);
  return find_program(trim(run_checked(query, "the C compiler", verbose_).out));
}

}  // namespace smelt::targets
