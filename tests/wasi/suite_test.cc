// Runs the wasm32-wasip1 programs of WebAssembly/wasi-testsuite. SMELT_WASI_TESTSUITE names a
// checkout of its prod/testsuite-base branch, which is left unchanged.
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "support/file.h"
#include "support/process.h"
#include "support/temp_dir.h"

namespace smelt {
namespace {

using Words = std::vector<std::string>;

std::vector<fs::path> find_programs(const fs::path& suite) {
  std::vector<fs::path> programs;
  for (const auto& entry : fs::recursive_directory_iterator(suite)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".wasm" && path.parent_path().filename() == "wasm32-wasip1") {
      programs.push_back(fs::absolute(path));
    }
  }
  std::ranges::sort(programs);
  return programs;
}

// Runs a program as the JSON file beside it says, if there is one.
testing::AssertionResult passes(const fs::path& program) {
  const fs::path file = fs::path(program).replace_extension(".json");
  const auto expected = nlohmann::json::parse(fs::exists(file) ? read_file(file) : "{}");
  if (expected.contains("operations")) {
    return testing::AssertionFailure() << "descriptions with \"operations\" are not supported";
  }
  const TempDir scratch;
  Words command = {SMELT_EXECUTABLE, "run", "-O0", "--timeout", "60s"};
  if (expected.contains("root")) {
    fs::copy(program.parent_path() / expected["root"].get<std::string>(), scratch.path(),
             fs::copy_options::recursive);
    command.insert(command.end(), {"--dir", scratch.path().string() + "::/"});
  }
  const auto variables = expected.value("env", nlohmann::json::object());
  for (const auto& [name, value] : variables.items()) {
    command.insert(command.end(), {"--env", name + "=" + value.get<std::string>()});
  }
  command.push_back(program);
  for (const std::string& argument : expected.value("args", Words{})) command.push_back(argument);

  const ProcessResult result =
      run_process(command, {.environment = {"XDG_CACHE_HOME=" SMELT_BINARY_DIR "/tests/cache"}});
  if (result.exit_code == expected.value("exit_code", 0) &&
      result.out == expected.value("stdout", result.out) &&
      result.err == expected.value("stderr", result.err)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << result.ending() << "\n" << result.out << result.err;
}

TEST(WasiTestsuite, EveryProgramPasses) {
  const auto suite = environment_variable("SMELT_WASI_TESTSUITE");
  if (!suite) GTEST_SKIP() << "wasi-testsuite is skipped: SMELT_WASI_TESTSUITE is not set";
  const std::vector<fs::path> programs = find_programs(suite.value_or(""));
  ASSERT_FALSE(programs.empty()) << "SMELT_WASI_TESTSUITE holds no compiled wasm32-wasip1 program";
  std::size_t passed = 0;
  for (const fs::path& program : programs) {
    const testing::AssertionResult result = passes(program);
    EXPECT_TRUE(result) << program;
    if (result) passed++;
  }
  std::cout << "wasi-testsuite: " << passed << " of " << programs.size() << " programs pass\n";
}

}  // namespace
}  // namespace smelt
