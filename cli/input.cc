// Reading and translating the module that the user named.
#include "cli/input.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "cli/assembler.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"
#include "targets/program.h"
#include "translator/ir/print.h"
#include "translator/translator.h"

namespace smelt::cli {
namespace {

constexpr std::size_t kLargestInput = std::size_t{1} << 30;

targets::Sources sources_of(targets::Program program, bool verbose) {
  if (verbose) {
    for (const std::string& note : program.notes) fmt::print(stderr, "{}\n", printable(note));
  }
  return std::move(program.sources);
}

// A few unknown functions are what any small change to a program brings.
void warn_if_stale(const std::vector<PassCount>& counts) {
  std::uint64_t all = 0;
  std::uint64_t unknown = 0;
  for (const PassCount& line : counts) {
    if (line.pass != "profile") continue;
    all += line.count;
    if (line.what == kUnknownToProfile) unknown += line.count;
  }
  if (2 * unknown <= all) return;
  fmt::print(stderr,
             "smelt: warning: the profile does not know {} of the module's {} functions; make it "
             "again with `smelt profile`\n",
             unknown, all);
}

}  // namespace

const std::string& only_module(const std::vector<std::string>& operands) {
  if (operands.empty()) throw UsageError("no module was given");
  if (operands.size() > 1) {
    throw UsageError(fmt::format("expected one module, but '{}' follows it", operands[1]));
  }
  return operands[0];
}

Input::Input(const std::string& operand) {
  if (operand == "-") {
    name_ = "standard input";
    bytes_ = read_standard_input(kLargestInput);
  } else {
    path_ = name_ = operand;
    bytes_ = read_file(path_, kLargestInput);
  }
}

ir::Module Input::read(const Renames& renames) const {
  ir::Module module = read_module(bytes_, read_options());
  rename(module, renames);
  return module;
}

// It has no directory or date, so that the same input gives the same C anywhere.
std::string Input::origin(const PassOptions& options) const {
  targets::Words words = translation_words(options);
  if (options.optimize.profile) words.emplace_back("--profile");
  return fmt::format("by smelt " SMELT_VERSION " from {} (XXH128 {}){}",
                     path_.empty() ? name_ : ir::quote(path_.filename().native()),
                     content_hash(bytes_),
                     words.empty() ? "" : ", with " + ir::quote(join_words(words)));
}

void Input::check_not_overwritten_by(const fs::path& output) const {
  std::error_code missing;
  if (fs::equivalent(path_, output, missing)) {
    throw Error(fmt::format("{}: the output would replace the module itself", output.native()));
  }
}

void Input::check_destination(const fs::path& output) const {
  check_not_overwritten_by(output);
  std::error_code missing;
  if (fs::is_directory(output, missing)) throw os_error(output.native(), "cannot write", EISDIR);
  if (fs::is_other(output, missing)) return;
  if (access(fs::absolute(output).parent_path().c_str(), W_OK) != 0) {
    throw os_error(output.native(), "cannot write", errno);
  }
}

void Input::attribute_errors(const std::function<void()>& step) const {
  try {
    step();
  } catch (const ModuleError& error) {
    const char* colon = error.place().empty() ? "" : ":";
    throw Error(fmt::format("{}{}{}: {}", name_, colon, error.place(), error.what()));
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name_, error.what()));
  }
}

void run_passes(ir::Module& module, const PassOptions& options) {
  const std::vector<PassCount> counts = optimize(module, options.optimize);
  warn_if_stale(counts);
  if (!options.report) return;
  for (const PassCount& line : counts) {
    fmt::print(stderr, "{:<16}{:>9}  {}\n", line.pass, line.count, line.what);
  }
}

ir::Module read_program(const Input& input, const RunOptions& options, const Renames& renames,
                        std::span<const targets::Preload> preloads) {
  ir::Module module = input.read(renames);
  targets::check_imports(module, options.trap_unknown_imports(), preloads);
  return module;
}

std::vector<Input> read_preloads(const ProgramOptions& options) {
  std::vector<Input> inputs;
  inputs.reserve(options.preloads.size());
  for (const auto& [name, file] : options.preloads) inputs.emplace_back(file);
  return inputs;
}

targets::Sources translate_program(const Input& input, const std::vector<Input>& preloads,
                                   const ProgramOptions& options, const targets::Words& built_in) {
  std::vector<targets::Preload> linked;
  OptimizeOptions plain = options.passes.optimize;
  plain.profile = nullptr;
  for (const Input& preload : preloads) {
    preload.attribute_errors([&] {
      ir::Module module = read_program(preload, options.run, {}, linked);
      optimize(module, plain);
      linked.push_back({options.preloads[linked.size()].first, std::move(module)});
    });
  }
  ir::Module module = read_program(input, options.run, options.passes.renames, linked);
  run_passes(module, options.passes);
  return sources_of(targets::emit_program(module, options.emit_options(), built_in, linked),
                    options.compiler.verbose);
}

targets::Sources translate_library(const Input& input, const ProgramOptions& options,
                                   const std::string& name, const std::string& header_file) {
  ir::Module module = input.read(options.passes.renames);
  run_passes(module, options.passes);
  EmitOptions emit = options.emit_options();
  emit.name = name;
  emit.header_file = header_file;
  return sources_of(targets::emit_library(module, emit), options.compiler.verbose);
}

}  // namespace smelt::cli
