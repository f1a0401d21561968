// Each file in golden/ is a module, then the IR that some passes make of it:
//
//   ;; passes: simplify bounds          the passes to run, which go in the pipeline's order
//   (func ...)
//   (local.get #)  ;; times 100         a line to repeat, with # counting from 1
//   (; expected
//   ...                                 the report of the pass that names the file, and the IR
//   ;)
//
// With SMELT_UPDATE_GOLDEN=1 in the environment, the test rewrites the expected part instead.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "support/file.h"
#include "support/process.h"
#include "support/temp_dir.h"
#include "tests/translator/translate.h"
#include "translator/analysis/verify.h"
#include "translator/passes/pipeline.h"

namespace smelt {
namespace {

constexpr std::string_view kExpected = "(; expected\n";
constexpr const char* kWasmTools = SMELT_BINARY_DIR "/bin/wasm-tools";
constexpr ir::Index kLongestShown = 200;

fs::path golden_file(const std::string& pass) {
  return fs::path(SMELT_SOURCE_DIR) / "tests/translator/golden" / (pass + ".wat");
}

std::string with_repeats(const std::string& source) {
  constexpr std::string_view kTimes = ";; times ";
  std::string text;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(kTimes);
    const int count = at == std::string::npos ? 0 : std::stoi(line.substr(at + kTimes.size()));
    if (count == 0) text += line + '\n';
    for (int n = 1; n <= count; ++n) text += replaced(line, "#", std::to_string(n)) + '\n';
  }
  return text;
}

std::string functions_of(const ir::Module& module) {
  std::string text;
  for (ir::Index f = 0; f < module.functions.size(); ++f) {
    const ir::Function& function = module.functions[f];
    if (function.body.size() == 0) continue;
    text += fmt::format("\nf{}{}{}\n", f, function.name.empty() ? "" : " " + function.name,
                        function.tier != ir::Tier::Optimized ? ", unoptimised"
                        : function.is_giant                  ? ", split"
                                                             : "");
    text += function.body.size() > kLongestShown ? "  ...\n"
                                                 : ir::print(function.body, {.reasons = true});
  }
  return text;
}

// wabt cannot read GC.
std::optional<std::string> assemble(std::string_view text) {
  const TempDir folder;
  write_file(folder / "m.wat", text);
  const ProcessResult result = run_process({kWasmTools, "parse", folder / "m.wat"});
  EXPECT_EQ(result.err, "");
  return result.out;
}

std::string run(const std::string& pass, const std::string& source) {
  const std::string wanted = source.substr(0, source.find('\n')) + " ";
  EXPECT_THAT(wanted, testing::StartsWith(";; passes: "));
  EXPECT_THAT(wanted, HasSubstr(" " + pass + " "));
  ir::Module module = read_module(with_repeats(source), {assemble});
  number_origins(module);
  passes::configure(module, {.interruptible = true});
  passes::Counts report;
  for (const passes::Pass& stage : passes::pipeline()) {
    if (wanted.find(fmt::format(" {} ", stage.name)) == std::string::npos) continue;
    passes::Counts others;
    stage.run(module, stage.name == pass ? report : others);
    passes::for_each_body(module, [&](ir::Index f, ir::Body&) { analysis::verify(module, f); });
  }
  std::string text;
  for (const auto& [what, count] : report.all()) text += fmt::format("{}: {}\n", what, count);
  return text + functions_of(module);
}

std::set<std::string> pass_names() {
  std::set<std::string> names;
  for (const passes::Pass& pass : passes::pipeline()) names.emplace(pass.name);
  return names;
}

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, GivesTheExpectedIr) {
  const std::string file = read_file(golden_file(GetParam()));
  const std::string source = file.substr(0, file.find(kExpected));
  if (source.find("(struct") != std::string::npos && !fs::exists(kWasmTools))
    GTEST_SKIP() << "wasm-tools is not installed";
  const std::string actual = fmt::format("{}{};)\n", kExpected, run(GetParam(), source));
  if (environment_variable("SMELT_UPDATE_GOLDEN")) {
    write_file(golden_file(GetParam()), source + actual);
    GTEST_SKIP() << "rewritten";
  }
  EXPECT_EQ(file.substr(source.size()), actual) << "SMELT_UPDATE_GOLDEN=1 accepts the change";
}

INSTANTIATE_TEST_SUITE_P(Passes, Golden, testing::ValuesIn(pass_names()), [](const auto& test) {
  std::string name = test.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace smelt
