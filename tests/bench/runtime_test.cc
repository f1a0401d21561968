// Reading runtimes files and suites.
#include "bench/runtime.h"

#include <gmock/gmock.h>

#include "bench/workload.h"
#include "support/error.h"
#include "support/process.h"
#include "support/temp_dir.h"
#include "support/text.h"

namespace smelt::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<Runtime> read(std::string_view text) {
  const TempDir work;
  write_file(work / "my.ini", text);
  std::vector<Runtime> runtimes;
  read_runtimes(fs::path(SMELT_SOURCE_DIR) / "bench/runtimes/runtimes.ini", runtimes);
  read_runtimes(work / "my.ini", runtimes);
  return runtimes;
}

Words names_of(const std::vector<Runtime>& runtimes) {
  Words names;
  names.reserve(runtimes.size());
  for (const Runtime& runtime : runtimes) names.push_back(runtime.name);
  return names;
}

TEST(RuntimesFile, AddsASecondVersionInThreeLines) {
  const Runtime added =
      read("\xEF\xBB\xBF[wasmer 6]\r\nlike = wasmer-llvm\r\nprogram = \"/opt/old wasmer\"\r\n")
          .back();
  EXPECT_EQ(added.name, "wasmer 6");
  EXPECT_THAT(added.program, ElementsAre("/opt/old wasmer"));
  EXPECT_EQ(added.compile.size(), 1);
  EXPECT_TRUE(added.batch);
}

TEST(RuntimesFile, ChangesAKnownRuntime) {
  const Runtime changed = select_runtimes(
      read("[wasm2c]\n  compile = a\n    b\n  compile = sh -c 'echo ${x}'\n"), {"wasm2c"})[0];
  EXPECT_THAT(changed.compile, ElementsAre(Words{"a", "b"}, Words{"sh", "-c", "echo ${x}"}));
  EXPECT_THAT(changed.run, ElementsAre("{artifact}", "{args}"));
}

TEST(RuntimesFile, ErrorsNameTheLine) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"[a]\nrun = {modul}", "my.ini:2: unknown placeholder {modul}"},
           {"[a]\n\nrnu = x", "my.ini:3: unknown key 'rnu'"},
           {"[a]\nrun = 'x", "my.ini:2: "},
           {"[a]\nlike = b", "my.ini:2: there is no earlier runtime named 'b'"},
           {"[a]\nrun = x\nlike = node", "my.ini:3: `like` must come first"},
           {"[a]\nwarmup = -1", "my.ini:2: '-1' is not a whole number"},
           {"[a]\nbatch = true", "my.ini:2: 'true' is not yes or no"},
           {"run = x", "my.ini:1: 'run' comes before any [name]"},
           {"format = 2", "my.ini:1: this smelt reads format 1"},
           {"<html>", "my.ini:1: expected [name] or key = value"},
           {"[a]", "[a] has no `run` command"}}) {
    EXPECT_THAT([&] { read(text); }, ThrowsMessage<Error>(HasSubstr(message)));
  }
}

TEST(Runtimes, AreSelectedByPatternInTheirOwnOrder) {
  EXPECT_THAT(names_of(select_runtimes(read(""), {"wasmer-*", "native"})),
              ElementsAre("native", "wasmer-llvm", "wasmer-llvm-stock", "wasmer-cranelift"));
  EXPECT_THAT(names_of(select_runtimes(read(""), {})),
              testing::Not(testing::Contains("smelt-pgo")));
  EXPECT_THAT(names_of(select_runtimes(read(""), {"default", "smelt-pgo"})),
              testing::IsSupersetOf({"smelt", "smelt-pgo", "wavm"}));
  EXPECT_THROW(select_runtimes(read(""), {"wasmre"}), UsageError);
}

TEST(Runtimes, EachPeerHasItsTunedSettingByDefault) {
  const std::vector<Runtime> usual = select_runtimes(read(""), {});
  for (const auto& [peer, option] :
       std::map<std::string, std::string>{{"wasm2c", "-DWASM_RT_ALLOW_SEGUE=1"},
                                          {"wamr", "--enable-segue"},
                                          {"wasmtime", "inlining=y"},
                                          {"node", "--experimental-wasm-revectorize"},
                                          {"deno", "--experimental-wasm-revectorize"}}) {
    std::vector<bool> tuned;
    for (const Runtime& runtime : usual) {
      if (runtime.name != peer && runtime.peer != peer) continue;
      EXPECT_TRUE(mentions(runtime.compile, "{options}") || mentions({runtime.run}, "{options}"));
      tuned.push_back(mentions({runtime.options}, option));
    }
    EXPECT_THAT(tuned, testing::UnorderedElementsAre(false, true)) << peer;
  }
  EXPECT_EQ(read("[mine]\nlike = wasm2c-segue").back().peer, "");
}

TEST(Runtimes, OneForAnotherArchitectureIsMissing) {
  const Verdict verdict =
      find_runtime(read("[a]\nrun = true\narchitecture = vax").back(), {}).info.verdict;
  EXPECT_EQ(verdict.status, Status::Missing);
  EXPECT_EQ(verdict.reason, "it is only for vax");
}

TEST(Runtimes, DependOnTheContentOfProgramsOnThePath) {
  const auto identity = [](const std::string& file) {
    return find_runtime({.run = {"true"}, .depends = {file}}, {}).identity;
  };
  EXPECT_EQ(identity("sh"), identity(find_program("sh").value()));
  EXPECT_THAT(select_runtimes(read(""), {"wamr"})[0].depends, ElementsAre("wamrc"));
}

TEST(Placeholders, AreNeverSplitOrExpandedTwice) {
  const Variables variables = {
      {"args", {"a b", "{module}"}}, {"module", {"my m.wasm"}}, {"options", {}}};
  EXPECT_THAT(expand({"{options}", "-m={module}", "{args}", "${HOME}", "{}"}, variables),
              ElementsAre("-m=my m.wasm", "a b", "{module}", "${HOME}", "{}"));
}

TEST(Suite, HasTheBuildsThatExist) {
  const TempDir suite;
  for (const char* file : {"b/m.wasm", "a/m.wasm", "native/m"}) {
    make_directories((suite / file).parent_path());
    write_file(suite / file, "");
  }
  write_file(suite / "programs.txt",
             "smelt-bench-suite 1 b absent a native\nfast one m loop\nslow two m whole\n");
  Workload workload;
  read_suite(suite.path(), workload);
  EXPECT_THAT(workload.builds, ElementsAre("b", "a"));
  ASSERT_EQ(workload.modules.size(), 1);
  EXPECT_EQ(workload.modules[0].files.size(), 3);

  select_programs(workload, {"sl*"});
  ASSERT_EQ(workload.programs.size(), 1);
  EXPECT_EQ(workload.programs[0].name, "two");
  EXPECT_FALSE(workload.programs[0].loops);

  write_file(suite / "programs.txt", "smelt-bench-suite 1 a\nfast one m\n");
  EXPECT_THAT([&] { read_suite(suite.path(), workload); },
              ThrowsMessage<Error>(HasSubstr("programs.txt:2: expected")));
}

// Runs sodium-programs.sh with a compiler that writes empty files.
Workload sodium_suite(const fs::path& work, const std::string& kind, const Words& options) {
  const fs::path source = work / "source";
  for (const char* file :
       {"build.zig", "src/a.c", "test/default/sign.c", "test/default/sodium_utils4.c"}) {
    make_directories((source / file).parent_path());
    write_file(source / file, "");
  }
  make_directories(work / "core/bin");
  write_file_atomically(work / "core/bin/llvm-objcopy", "#!/bin/sh\n", /*executable=*/true);
  write_file_atomically(work / "zig", "#!/bin/bash\n[[ $1 != cc ]] || : >\"${*: -1}\"\n",
                        /*executable=*/true);
  Words command = {fs::path(SMELT_SOURCE_DIR) / "bench/scripts/sodium-programs.sh", kind, source,
                   "plain"};
  command.insert(command.end(), options.begin(), options.end());
  const ProcessResult result = run_process(
      command,
      {.environment = {"SMELT_DEV_HOME=" + work.native(), "SMELT_ZIG=" + (work / "zig").native()}});
  EXPECT_TRUE(result.ok()) << result.err;
  Workload workload;
  read_suite(trim(result.out), workload);
  for (const Module& module : workload.modules) EXPECT_EQ(module.files.size(), 1) << module.name;
  return workload;
}

TEST(Suite, LibsodiumsBenchmarksHaveAModuleEachAndItsTestsShareOne) {
  const TempDir work;
  const Workload benchmarks = sodium_suite(work.path(), "benchmarks", {});
  ASSERT_EQ(benchmarks.modules.size(), 2);
  EXPECT_EQ(benchmarks.programs[0].uncounted, "");
  EXPECT_THAT(benchmarks.programs[1].uncounted, HasSubstr("turns into memset"));
  EXPECT_EQ(sodium_suite(work.path(), "benchmarks", {"--shared"}).modules.size(), 1);
  EXPECT_EQ(sodium_suite(work.path(), "tests", {}).modules.size(), 1);
  EXPECT_EQ(sodium_suite(work.path(), "tests", {"--separate"}).modules.size(), 2);
}

}  // namespace
}  // namespace smelt::bench
