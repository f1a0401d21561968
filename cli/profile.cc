// smelt profile: runs a module in the quick tier with counters, and saves what it did.
#include <string>
#include <vector>

#include "cli/build_cache.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "support/error.h"
#include "support/file.h"
#include "targets/pgo.h"
#include "targets/profile_file.h"

namespace smelt::cli {

int profile_command(Parser& parser) {
  std::string output;
  RunOptions run;
  targets::CompilerOptions compiler;
  OptimizeOptions optimize = {.bounds = bounds_for_this_process()};
  parser.option("-o,--output", "FILE", "The profile (default NAME.profile, after the module)",
                output);
  run.add_to(parser);
  add_compiler_options(parser, compiler);
  add_pass_options(parser, optimize);
  Renames renames;
  add_rename_options(parser, renames);
  const std::vector<std::string> operands =
      parser.parse("MODULE [GUEST ARGUMENTS...]", Operands::EndOptions);
  if (operands.empty()) throw UsageError("no module was given");
  run.check();
  if (output.empty() && operands[0] == "-") throw UsageError("name the profile with -o");
  if (output.empty()) output = fs::path(operands[0]).filename().replace_extension(".profile");
  if (is_standard_output(output))
    throw UsageError("standard output is the guest's, so -o must name a file");
  compiler.machine = TargetOptions().choose(optimize);
  const Input input(operands[0]);
  input.check_destination(output);

  const BuildCache cache;
  targets::Trained trained;
  input.attribute_errors([&] {
    trained = targets::train(read_program(input, run, renames), optimize, compiler, cache.get(),
                             {run.words(), {operands.begin() + 1, operands.end()}});
  });
  write_file_atomically(output, targets::profile_text(trained.profile));
  cache.trim();
  if (trained.run.signal != 0) throw Error(input.name() + ": the program " + trained.run.ending());
  return trained.run.exit_code;
}

}  // namespace smelt::cli
