// The helpers of the end-to-end tests.
#include "tests/cli/fixture.h"

#include "support/text.h"

namespace smelt {

Cli::Cli()
    : options_{.environment = {"XDG_CACHE_HOME=" + path("cache").native(), "SMELT_CC",
                               "SMELT_CACHE_SIZE", "SMELT_OPTIONS", "SMELT_QUICK", "SMELT_QUIET=1",
                               "SMELT=" SMELT_EXECUTABLE},
               .directory = directory_.path(),
               .timeout = Seconds(600)} {
  // zig builds a C library at its first use of each target, which is worth keeping.
  set_variable("ZIG_GLOBAL_CACHE_DIR=" SMELT_BINARY_DIR "/tests/zig-cache");
  make_directories(path("tmp"));
  set_variable("TMPDIR=" + path("tmp").native());
  write("hello.wat", read_file(SMELT_SOURCE_DIR "/examples/hello.wat"));
}

void Cli::write(const fs::path& name, std::string_view bytes) const {
  make_directories(path(name).parent_path());
  write_file(path(name), bytes);
}

void Cli::write_script(const fs::path& name, const std::string& body) const {
  write_file_atomically(path(name), "#!/bin/sh\n" + body + '\n', /*executable=*/true);
}

void Cli::write_compiler(const std::string& before) const {
  write_script("cc", before + "\nexec " + join_words(Words{SMELT_C_COMPILER}) + " \"$@\"");
}

ProcessResult Cli::run(const Words& command) const { return run_process(command, options_); }

ProcessResult Cli::smelt(Words arguments) const {
  arguments.insert(arguments.begin(), SMELT_EXECUTABLE);
  return run(arguments);
}

ProcessResult Cli::shell(const std::string& commands) const {
  return run({"bash", "-c", commands});
}

std::string Cli::succeed(const Words& arguments) const {
  const ProcessResult result = smelt(arguments);
  EXPECT_EQ(result.exit_code, 0) << join_words(arguments) << '\n' << result.out << result.err;
  return result.out;
}

void Cli::fail(int status, const Words& arguments, const Words& parts) const {
  SCOPED_TRACE(join_words(arguments));
  const ProcessResult result = smelt(arguments);
  EXPECT_EQ(result.exit_code, status) << result.err;
  EXPECT_EQ(result.out, "");
  EXPECT_TRUE(result.err.starts_with("smelt: ")) << result.err;
  EXPECT_THAT(result.err, Not(HasSubstr("\nsmelt: ")));
  for (const std::string& part : parts) EXPECT_THAT(result.err, HasSubstr(part));
}

bool Cli::has_scratch() const {
  return !children(path("tmp")).empty() || !children(path("cache/smelt/v1/scratch")).empty();
}

int Cli::cached(const std::string& what) const {
  const std::string text = succeed({"cache"});
  return std::stoi(text.substr(text.find('\n' + what) + what.size() + 1));
}

}  // namespace smelt
