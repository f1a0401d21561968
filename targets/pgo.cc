// The two builds and the training run between them.
#include "targets/pgo.h"

#include <cstdio>

#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace smelt::targets {
namespace {

// Returns the files that the run left in `profiles`.
Words train(const fs::path& executable, const Words& arguments, const fs::path& profiles,
            bool verbose) {
  Words command = {executable};
  append(command, arguments);
  if (verbose) std::fputs((join_words(command) + '\n').c_str(), stderr);
  // The variables would send the counts elsewhere.
  const ProcessResult result =
      run_process(command, {.environment = {"LLVM_PROFILE_FILE", "GCOV_PREFIX"},
                            .input = {},
                            .out = Stream::Discard,
                            .err = Stream::Inherit,
                            .own_group = false});
  if (!result.ok()) throw Error("the training run " + result.ending());

  Words files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(profiles)) {
    if (entry.is_regular_file() && entry.file_size() > 0) files.push_back(entry.path());
  }
  if (files.empty()) throw Error("the training run wrote no profile");
  return files;
}

}  // namespace

fs::path build_with_profile(Toolchain& toolchain, const Sources& sources, BuildOptions options,
                            const Words& arguments, const fs::path& work) {
  const Machine& machine = toolchain.options().machine;
  if (machine.needs_emulator()) {
    throw UsageError("--pgo runs the program, which cannot be done here for " +
                     std::string(machine.target->name));
  }
  const Compiler& compiler = toolchain.compiler();
  if (compiler.family() == Family::Zig) throw Error("--pgo needs clang or gcc, not zig cc");
  const fs::path profiles = work / "profiles";
  make_directories(profiles);
  options.cache_objects = false;

  // Both builds use the same paths, by which the compilers match counts to functions.
  BuildOptions counting = options;
  counting.flags.push_back("-fprofile-generate=" + profiles.native());
  const Words files = train(toolchain.build(sources, counting, work), arguments, profiles,
                            toolchain.options().verbose);

  if (compiler.family() == Family::Gcc) {
    // Threads race on the counters, and code that the training missed should not be made slow.
    append(options.flags, {"-fprofile-use=" + profiles.native(), "-fprofile-correction",
                           "-fprofile-partial-training"});
  } else {
    const fs::path merged = work / "merged.profdata";
    Words merge = {"merge", "-o", merged};
    append(merge, files);
    compiler.run_tool("llvm-profdata", merge);
    options.flags.push_back("-fprofile-use=" + merged.native());
  }
  return toolchain.build(sources, options, work);
}

}  // namespace smelt::targets
