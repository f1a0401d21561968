// The groups of options that several subcommands share.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/parser.h"
#include "targets/program.h"
#include "targets/target.h"
#include "targets/toolchain.h"
#include "translator/translator.h"

namespace smelt::cli {

// These throw UsageError. An empty prefix is allowed. `what` is "a library" or the like.
void check_prefix(const std::string& prefix);
void check_includable(std::string_view file_name, std::string_view what);

// What -o names. A stream, which is standard output, a device or a pipe, has nowhere beside it for
// a header.
bool is_standard_output(const std::string& output);
bool is_stream(const std::string& output);

// Under `ulimit -v` there may be no room for guard pages, which take 8 GiB for each memory.
Bounds bounds_for_this_process();

struct PassOptions {
  OptimizeOptions optimize;
  bool report = false;
  std::vector<std::string> profiles;  // files
  Renames renames;

  // Call it after parsing. Throws Error if one of them is not a profile.
  void read_profiles();
};

// --quick and -O, of which the last counts. SMELT_QUICK stands for a --quick before all options.
struct TierOptions {
  std::optional<bool> quick;
  std::function<void(const std::string&)> take_other;  // for an -O that is no level; may be empty

  void add_to(Parser& parser, targets::CompilerOptions& compiler);

  // Call it once the machine and the product are known. A profile overrides SMELT_QUICK.
  void apply(const targets::CompilerOptions& compiler, bool has_profile,
             OptimizeOptions& optimize) const;
};

void add_bounds_option(Parser& parser, OptimizeOptions& options);
void add_pass_options(Parser& parser, OptimizeOptions& options);
void add_pass_options(Parser& parser, PassOptions& options);
void add_rename_options(Parser& parser, Renames& renames);
void add_callbacks_option(Parser& parser, OptimizeOptions& options);

// The options that decide a module's C, other than a profile, as words of a command line.
targets::Words translation_words(const PassOptions& options);

void add_compiler_options(Parser& parser, targets::CompilerOptions& options);

// --target and --cpu.
struct TargetOptions {
  std::string target{targets::kNative};
  std::string cpu;

  void add_to(Parser& parser);

  // Call it after parsing. Makes bounds explicit where guard pages cannot serve. Throws UsageError
  // for a machine that is not supported.
  targets::Machine choose(OptimizeOptions& optimize) const;

  // What generated C needs in another's build, with the processor's flags if one was named.
  [[nodiscard]] targets::Words cflags(targets::Family family) const;
};

// The options that the runner applies when a program starts, kept as the words that it reads.
class RunOptions {
 public:
  void add_to(Parser& parser);

  // An option's name, and its value if it takes one.
  void add(const targets::Words& option);

  // Throws UsageError if a value is misspelt.
  void check() const;

  [[nodiscard]] const targets::Words& words() const { return words_; }
  [[nodiscard]] bool trap_unknown_imports() const { return trap_unknown_imports_; }

 private:
  targets::Words words_;
  bool trap_unknown_imports_ = false;
};

// All that `run` and `build` share.
struct ProgramOptions {
  RunOptions run;
  targets::CompilerOptions compiler;
  unsigned unit_size = targets::kDefaultUnitSize;
  TierOptions tier;
  PassOptions passes;
  std::vector<std::pair<std::string, std::string>> preloads;  // each name, and its file

  void add_to(Parser& parser);

  // Call it after parsing, once the machine and the product are known.
  void settle(bool will_train = false);

  [[nodiscard]] EmitOptions emit_options() const;
  [[nodiscard]] targets::BuildOptions build_options() const;
};

}  // namespace smelt::cli
