// `smelt bench` as a user runs it.
#include <gmock/gmock.h>

#include <csignal>

#include "bench/results.h"
#include "support/process.h"
#include "support/temp_dir.h"

namespace smelt::bench {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class BenchCommand : public testing::Test {
 protected:
  BenchCommand() {
    write_file(work / "my module.wat", R"((module
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (memory (export "memory") 1)
      (func (export "_start") (call $exit (i32.const 5)))))");
  }

  void script(const std::string& name, const std::string& body) {
    write_file_atomically(work / name, "#!/bin/sh\n" + body + "\n", /*executable=*/true);
  }

  ProcessResult bench(Words words) {
    words.insert(words.begin(), {SMELT_EXECUTABLE, "bench"});
    return run_process(words, {.environment = {"XDG_CACHE_HOME=" + (work / "cache").native()},
                               .directory = work.path()});
  }

  TempDir work;
};

TEST_F(BenchCommand, MeasuresAModuleAndWritesEveryFormat) {
  script("native", "test \"$1\" = --guest-option && exit 5");
  write_file(work / "more.ini", "[liar]\nrun = true\n[absent]\nrun = no-such-runtime-for-smelt\n");
  const ProcessResult result =
      bench({"-n", "2", "--native", "native", "--runtimes-file", "more.ini", "--runtimes",
             "native,smelt,liar,absent", "--json", "r.json", "--html", "r.html", "--markdown",
             "r.md", "my module.wat", "--guest-option"});
  ASSERT_TRUE(result.ok()) << result.err;
  EXPECT_THAT(result.out, ContainsRegex("native +1.00 ±0.00"));
  EXPECT_THAT(result.out, ContainsRegex("liar +wrong answer +my module"));
  EXPECT_THAT(result.out,
              ContainsRegex("absent +missing +no-such-runtime-for-smelt was not found"));
  EXPECT_THAT(read_file(work / "r.html"), HasSubstr("<svg"));
  EXPECT_THAT(read_file(work / "r.md"), HasSubstr("| smelt |"));
  const Results results = read_results(work / "r.json");
  EXPECT_EQ(results.programs.at(0).cells.at({"smelt", "wasm"}).samples.size(), 2);
  EXPECT_GT(results.compilations.at(0).size, 0);

  EXPECT_EQ(bench({"--load", "r.json"}).out, result.out);
  const ProcessResult same =
      bench({"--load", "r.json", "--compare", "r.json", "--fail-on-regression"});
  EXPECT_TRUE(same.ok());
  EXPECT_THAT(same.out, ContainsRegex("Changes.*\nVerdict\n=+\nsmelt [^\n]* native code[^\n]*\n$"));
  Results worse = results;
  worse.programs[0].cells[{"smelt", "wasm"}] = {{Status::Failed}};
  write_file(work / "worse.json", to_json(worse));
  EXPECT_EQ(
      bench({"--load", "worse.json", "--compare", "r.json", "--fail-on-regression"}).exit_code, 1);
}

TEST_F(BenchCommand, FailsIfSmeltDisagreesWithNativeCode) {
  script("native", "exit 0");
  const ProcessResult result =
      bench({"-n", "1", "--native", "native", "--runtimes", "native,smelt", "my module.wat"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("my module on smelt: failed: exited with status 5"));
}

TEST_F(BenchCommand, WarnsOfOptionsThatHaveNoEffect) {
  script("echo", "echo \"$@\" >arguments");
  write_file(work / "more.ini", "[echo]\nprogram = ./echo\nrun = {program} {args}\n");
  const auto warnings = [&](Words words) {
    words.insert(words.begin(),
                 {"-n", "1", "--dir", ".", "--runtimes-file", "more.ini", "--runtimes", "echo"});
    const ProcessResult result = bench(words);
    EXPECT_TRUE(result.ok()) << result.err;
    return result.err;
  };
  EXPECT_THAT(
      warnings({"my module.wat", "--json", "r.json"}),
      ContainsRegex("warning: --json comes after the module.*Put --json before the module"));
  EXPECT_EQ(read_file(work / "arguments"), "--json r.json\n");
  EXPECT_FALSE(fs::exists(work / "r.json"));
  EXPECT_THAT(warnings({"my module.wat", "--html=r.html"}), HasSubstr("--html comes after"));
  EXPECT_EQ(warnings({"--", "my module.wat", "--json"}), "");
  EXPECT_EQ(warnings({"my module.wat", "--level", "3"}), "");

  EXPECT_THAT(warnings({"--native", "echo", "my module.wat"}),
              ContainsRegex("--native is ignored, because --runtimes leaves out.*Add it"));
  EXPECT_EQ(warnings({"--native", "echo", "--runtimes", "native", "my module.wat"}), "");
}

TEST_F(BenchCommand, ResumesAfterAnInterruption) {
  // Its fifth run is the third kept repetition. It then interrupts smelt, its launcher's parent.
  script("counter", R"(printf x >>runs
    if [ $(wc -c <runs) = 5 ]; then kill -TERM $(cut -d' ' -f4 /proc/$PPID/stat); sleep 600; fi)");
  write_file(work / "more.ini", "[counter]\nprogram = ./counter\nrun = {program}\n");
  const Words words = {"-n",         "4",       "--dir",  ".",      "--runtimes-file", "more.ini",
                       "--runtimes", "counter", "--json", "r.json", "my module.wat"};
  EXPECT_EQ(bench(words).signal, SIGTERM);
  EXPECT_FALSE(fs::exists(work / "r.json"));

  EXPECT_THAT(bench(words).err, HasSubstr("resuming after repetition 2"));
  EXPECT_EQ(read_results(work / "r.json").repetitions, 4);
  EXPECT_EQ(read_file(work / "runs").size(), 5 + 3);
  EXPECT_EQ(bench(words).err, "");
}

TEST_F(BenchCommand, RefusesBadInputBeforeMeasuring) {
  write_file(work / "page.wasm", "<!DOCTYPE html>");
  const auto expect = [&](const Words& words, int status, const std::string& message) {
    const ProcessResult result = bench(words);
    EXPECT_EQ(result.exit_code, status) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  };
  expect({}, 2, "no module");
  expect({"-n", "0", "my module.wat"}, 2, "--repetitions");
  expect({"--timeout", "soon", "my module.wat"}, 2, "--timeout needs a positive number");
  expect({"--runtimes", "wasmre", "my module.wat"}, 2, "no runtime matches 'wasmre'");
  expect({"absent.wasm"}, 1, "absent.wasm");
  expect({"page.wasm"}, 1, "page.wasm");
  expect({"--native", "page.wasm", "my module.wat"}, 1, "page.wasm: not an executable");
  expect({"--json", "absent/r.json", "my module.wat"}, 1, "absent/r.json: cannot write");
  expect({"--html", "my module.wat", "my module.wat"}, 1, "would replace the module");
  expect({"--compare", "page.wasm", "my module.wat"}, 1, "page.wasm: not benchmark results");
}

}  // namespace
}  // namespace smelt::bench
