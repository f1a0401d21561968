// The module named on the command line, and the steps that subcommands take it through.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/options.h"
#include "support/file.h"
#include "targets/cache.h"
#include "targets/toolchain.h"
#include "translator/ir/module.h"

namespace smelt::cli {

// The one operand. Throws UsageError if there are none or several.
const std::string& only_module(const std::vector<std::string>& operands);

class Input {
 public:
  // Reads a file, or standard input for "-".
  explicit Input(const std::string& operand);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  // Decodes it and renames its imports and exports.
  [[nodiscard]] ir::Module read(const Renames& renames) const;

  // For EmitOptions::origin.
  [[nodiscard]] std::string origin(const PassOptions& options) const;

  // Throws Error if writing to `output` would replace the module.
  void check_not_overwritten_by(const fs::path& output) const;

  // The same, or if `output` plainly cannot be written. That is best said before minutes of work.
  void check_destination(const fs::path& output) const;

  // Calls `step`, and puts the module's name and the place before any error from it.
  void attribute_errors(const std::function<void()>& step) const;

 private:
  fs::path path_;
  std::string name_;
  std::string bytes_;
};

// Optimises the module, and prints the report if that was asked for.
void run_passes(ir::Module& module, const PassOptions& options);

// Reads a module, and checks that the runner can provide its imports.
ir::Module read_program(const Input& input, const RunOptions& options, const Renames& renames,
                        std::span<const targets::Preload> preloads = {});

// The files that --preload names.
std::vector<Input> read_preloads(const ProgramOptions& options);

// Reads, checks and translates modules into a program with `built_in` as its run options.
targets::Sources translate_program(const Input& input, const std::vector<Input>& preloads,
                                   const ProgramOptions& options, const targets::Words& built_in);

// The same into a library, which may import anything. `name` prefixes the C names.
targets::Sources translate_library(const Input& input, const ProgramOptions& options,
                                   const std::string& name, const std::string& header_file);

}  // namespace smelt::cli
