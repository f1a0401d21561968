// The harness against stand-in runtimes: shell scripts that work, hang, crash, lie or are missing.
#include "bench/harness.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "support/error.h"
#include "support/process.h"
#include "support/temp_dir.h"
#include "support/text.h"

namespace smelt::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Speaks the protocol of guests/driver.c, and claims a microsecond for each iteration.
constexpr std::string_view kLoops = R"(shift
while [ $# -gt 0 ]; do
  digest=abc time=${2}000
  eval "$twist"
  echo "$1 $digest $time"
  shift 2
done
)";

class HarnessTest : public testing::Test {
 protected:
  HarnessTest() {
    settings.repetitions = 3;
    settings.sample_time = 1e-5;
    settings.cache = work / "cache";
    settings.directory = work.path();
    settings.data = fs::path(SMELT_BINARY_DIR) / "share/smelt/bench";
    write_file(work / "m.wasm", "a module with simd");
    workload = {{"wasm"}, {{"m", {{"wasm", work / "m.wasm"}}}}, {{"group", "whole"}}};
  }

  fs::path script(const std::string& name, std::string_view body) {
    write_file_atomically(work / name, fmt::format("#!/bin/sh\n{}\n", body), /*executable=*/true);
    return work / name;
  }

  Runtime& add(const std::string& name, std::string_view body) {
    return runtimes.emplace_back(Runtime{.name = name, .run = {script(name, body), "{args}"}});
  }

  // `twist` is run for each program, whose name is $1, and may change $digest or $time.
  static std::string loops(std::string_view twist) {
    return fmt::format("twist='{}'\n{}", twist, kLoops);
  }

  void use_looping_programs(const Words& names) {
    workload.programs.clear();
    for (const std::string& name : names) workload.programs.push_back({"group", name, 0, true});
  }

  Results run() {
    return measure(workload, runtimes, {{"cc", {script("cc", "echo 1.0")}}}, settings);
  }

  static const Cell& cell(const Results& results, const std::string& runtime,
                          std::size_t program = 0) {
    return results.programs.at(program).cells.at({runtime, "wasm"});
  }

  static void expect_failure(const Cell& cell, Status status, const std::string& reason) {
    EXPECT_EQ(status_name(cell.verdict.status), status_name(status));
    EXPECT_THAT(cell.verdict.reason, HasSubstr(reason));
    EXPECT_TRUE(cell.samples.empty());
  }

  // Whether the process whose number is in the file is gone, or goes as a killed one would.
  bool has_ended(const std::string& pid_file) {
    const fs::path status = fs::path("/proc") / trim(read_file(work / pid_file)) / "stat";
    for (int attempt = 0; attempt < 500; ++attempt) {
      try {
        if (read_file(status).find(") Z") != std::string::npos) return true;
      } catch (const Error&) {
        return true;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  }

  TempDir work;
  Settings settings;
  Workload workload;
  std::vector<Runtime> runtimes;
};

TEST_F(HarnessTest, ReportsEachKindOfFailure) {
  add("good", "echo 42");
  add("crashes", "echo 42; kill -SEGV $$");
  add("fails",
      "echo 42; echo 'a warning' >&2; echo 'error: /some/folder/m.wasm is bad' >&2; exit 3");
  add("lies", "echo 41");
  add("lacks", "echo 'Unknown Opcode 0xfc' >&2; exit 1").unsupported = {"unknown opcode"};
  add("lies-later", "echo >>count; [ $(wc -l <count) -lt 3 ] && echo 42 || echo 0");
  add("missing", "echo 42").program = {"no-such-runtime-for-smelt"};
  add("bad-compiler", "echo 42").compile = {{script("compiler", "echo 'no room' >&2; exit 2")}};
  add("lazy-compiler", "echo 42").compile = {{"true"}};
  add("old-compiler", "echo 42").compile = {{"false"}};
  runtimes.back().lacks = {"threads", "simd"};
  const Results results = run();

  EXPECT_EQ(results.baseline.runtime, "good");
  EXPECT_EQ(cell(results, "good").samples.size(), 3);
  EXPECT_GT(cell(results, "good").samples[0].process.peak_memory, 0);
  expect_failure(cell(results, "crashes"), Status::Failed, "signal 11");
  expect_failure(cell(results, "fails"), Status::Failed, "status 3: error: m.wasm is bad");
  expect_failure(cell(results, "lies"), Status::WrongAnswer, "the baseline");
  expect_failure(cell(results, "lacks"), Status::Unsupported, "Unknown Opcode 0xfc");
  expect_failure(cell(results, "lies-later"), Status::WrongAnswer, "the baseline");
  expect_failure(cell(results, "bad-compiler"), Status::Failed,
                 "compiler exited with status 2: no room");
  expect_failure(cell(results, "lazy-compiler"), Status::Failed, "no artifact");
  expect_failure(cell(results, "old-compiler"), Status::Unsupported, "it lacks simd");
  EXPECT_EQ(results.runtimes[6].verdict.status, Status::Missing);
  EXPECT_EQ(results.runtimes[6].verdict.reason, "no-such-runtime-for-smelt was not found");
  EXPECT_FALSE(results.programs[0].cells.contains({"missing", "wasm"}));
}

TEST_F(HarnessTest, StopsWhatHangsAndLeavesNoChild) {
  settings.repetitions = 1;
  settings.timeout = settings.compile_timeout = 2;
  add("leaves-a-child", "sleep 600 & echo $! >left; echo 42");
  add("hangs", "trap '' TERM; echo $$ >parent; sleep 600 & echo $! >child; wait");
  add("compiler-hangs", "echo 42").compile = {
      {script("compiler", "sleep 600 & echo $! >\"$1\"; wait"), work / "compiling"}};
  const Results results = run();

  EXPECT_TRUE(cell(results, "leaves-a-child").verdict.ok());
  expect_failure(cell(results, "hangs"), Status::TimedOut, "stopped after");
  expect_failure(cell(results, "compiler-hangs"), Status::TimedOut, "its compiler stopped after");
  for (const char* name : {"left", "parent", "child", "compiling"})
    EXPECT_TRUE(has_ended(name)) << name;
}

TEST_F(HarnessTest, TheBaselinesExitStatusIsPartOfTheAnswer) {
  add("base", "echo $$; exit 7");
  add("same", "exit 7");
  add("succeeds", "exit 0");
  settings.check_output = false;
  const Results results = run();
  EXPECT_EQ(cell(results, "base").samples.size(), 3);
  EXPECT_EQ(cell(results, "same").samples.size(), 3);
  expect_failure(cell(results, "succeeds"), Status::WrongAnswer, "status 7");
}

TEST_F(HarnessTest, ABaselineThatCrashesEndsTheRun) {
  add("base", "kill -ABRT $$");
  EXPECT_THAT([&] { run(); }, testing::ThrowsMessage<Error>(HasSubstr("signal 6")));
}

TEST_F(HarnessTest, EachRepetitionSamplesEveryRuntimeOnceInShuffledOrder) {
  for (const std::string name : {"a", "b", "c", "d"}) add(name, "printf " + name + " >>order");
  settings.repetitions = 6;
  run();
  const std::string order = read_file(work / "order").substr(1);  // after the baseline's answer
  ASSERT_EQ(order.size(), 4 * 7);
  std::set<std::string> orders;
  for (std::size_t i = 0; i < order.size(); i += 4) {
    orders.insert(order.substr(i, 4));
    EXPECT_THAT(order.substr(i, 4), testing::UnorderedElementsAre('a', 'b', 'c', 'd'));
  }
  EXPECT_GT(orders.size(), 2);
}

TEST_F(HarnessTest, CalibratesAndLeavesOutByRule) {
  use_looping_programs({"usual", "slow", "empty", "skipped", "broken"});
  settings.longest_iteration = 1e-4;
  settings.sample_time = 2e-5;
  const fs::path native = script("native", loops("case $1 in slow) time=${2}000000;; empty) "
                                                 "time=$2;; broken) exit 9;; esac"));
  const fs::path portable =
      script("portable", loops("[ $1 = skipped ] && time=${2}00 || time=$((2 * time))"));
  workload.modules[0].files.insert({{"native", native}, {"portable", portable}});
  runtimes.push_back({.name = "native", .run = {"{module}", "{args}"}, .builds = {"native"}});
  add("thrice", loops("time=$((3 * time))"));
  const Results results = run();

  EXPECT_EQ(results.programs[0].iterations, 10);  // by the slower of the native builds
  EXPECT_DOUBLE_EQ(cell(results, "thrice").samples.at(0).time, 3e-6);
  EXPECT_THAT(results.programs[1].left_out, HasSubstr("more than 0.1 ms"));
  EXPECT_THAT(results.programs[2].left_out, HasSubstr("less than 50 ns"));
  EXPECT_THAT(results.programs[3].left_out, HasSubstr("skips its work"));
  EXPECT_THAT(results.programs[4].left_out, HasSubstr("status 9"));
  EXPECT_TRUE(results.programs[1].cells.empty());
}

TEST_F(HarnessTest, ASlowProgramCountsButIsSampledSeldom) {
  use_looping_programs({"usual", "slow"});
  workload.programs[1].uncounted = "a reason";
  settings.repetitions = 4;
  add("base", loops("[ $1 = slow ] && time=310000000 && sleep 0.31; echo $1 >>runs")).batch = true;
  const Results results = run();

  EXPECT_EQ(results.programs[1].left_out, "");
  EXPECT_EQ(results.programs[1].uncounted, "a reason");
  EXPECT_EQ(cell(results, "base", 0).samples.size(), 4);
  ASSERT_EQ(cell(results, "base", 1).samples.size(), 2);
  EXPECT_EQ(cell(results, "base", 1).samples[0].sharers, 1);
  EXPECT_EQ(std::ranges::count(split_words(read_file(work / "runs")), "slow"), 1 + 2);
}

TEST_F(HarnessTest, ProgramsMayLackBuilds) {
  const fs::path native = script("native", loops(""));
  const fs::path wasm = work / "m.wasm";
  workload = {{"wasm", "simd"},
              {{"all", {{"native", native}, {"wasm", wasm}, {"simd", wasm}}},
               {"no_native", {{"wasm", wasm}}},
               {"only_native", {{"native", native}}},
               {"nothing"}}};
  for (std::size_t i = 0; i < workload.modules.size(); ++i) {
    workload.programs.push_back({"group", workload.modules[i].name, i, true});
  }
  runtimes.push_back({.name = "native", .run = {"{module}", "{args}"}, .builds = {"native"}});
  add("first", loops(""));
  add("liar", loops("digest=bad"));
  const Results results = run();

  EXPECT_EQ(results.programs[0].cells.size(), 5);
  EXPECT_EQ(results.programs[1].cells.size(), 2);
  EXPECT_EQ(cell(results, "first", 1).samples.size(), 3);
  expect_failure(cell(results, "liar", 1), Status::WrongAnswer, "[abc]");
  EXPECT_EQ(results.programs[2].left_out, "it has none of the chosen builds");
  EXPECT_EQ(results.programs[3].left_out, "it has none of the chosen builds");
}

TEST_F(HarnessTest, BlamesOnlyTheGuiltyProgramsOfASharedProcess) {
  use_looping_programs({"fine", "also_fine", "crash", "lie", "silent", "stopped", "racing"});
  add("base", loops(""));
  add("batch", loops("case $1 in crash) kill -SEGV $$;; lie) digest=bad;; silent) exit;; "
                     "stopped) time=0;; racing) time=999000000000;; esac"))
      .batch = true;
  const Results results = run();

  ASSERT_EQ(cell(results, "batch", 0).samples.size(), 3);
  EXPECT_EQ(cell(results, "batch", 1).samples.at(2).sharers, 2);
  expect_failure(cell(results, "batch", 2), Status::Failed, "signal 11");
  expect_failure(cell(results, "batch", 3), Status::WrongAnswer, "[bad] and the baseline [abc]");
  expect_failure(cell(results, "batch", 4), Status::WrongAnswer, "did not print");
  expect_failure(cell(results, "batch", 5), Status::Failed, "did not advance");
  expect_failure(cell(results, "batch", 6), Status::Failed, "faster than the real one");
}

TEST_F(HarnessTest, CompilesAgainOnlyWhenSomethingChanged) {
  write_file(work / "library", "one");
  runtimes.push_back({.name = "compiled",
                      .compile = {{script("compiler", R"(cp "$1" "$2"; printf x >>"$3")"),
                                   "{module}", "{artifact}", work / "compiles"}},
                      .run = {"cat", "{artifact}"},
                      .depends = {work / "library"}});
  const auto compiles_after_run = [&] {
    EXPECT_EQ(run().compilations.at(0).size, read_file(work / "m.wasm").size());
    return read_file(work / "compiles").size();
  };
  EXPECT_EQ(compiles_after_run(), 1);
  EXPECT_EQ(compiles_after_run(), 1);
  write_file(work / "m.wasm", "another module");
  EXPECT_EQ(compiles_after_run(), 2);
  write_file(work / "library", "two");
  EXPECT_EQ(compiles_after_run(), 3);
  runtimes[0].options = {"-O2"};
  EXPECT_EQ(compiles_after_run(), 4);
}

TEST_F(HarnessTest, ABudgetEndsTheRunAfterAWholeRepetition) {
  add("a", "true");
  add("b", "true");
  settings.budget = 1e-9;
  const Results results = run();
  EXPECT_EQ(results.repetitions, 1);
  EXPECT_EQ(cell(results, "b").samples.size(), 1);
}

TEST_F(HarnessTest, QuietModePinsOneCoreAndFixesAddresses) {
  if (!run_process({"sh", "-c", "setarch -R true"}).ok()) {
    GTEST_SKIP() << "this system does not let a process turn off address randomisation";
  }
  add("probe", "nproc >cores; cat /proc/self/personality >personality");
  settings.quiet = true;
  run();
  EXPECT_THAT(split_words(read_file(work / "cores") + read_file(work / "personality")),
              ElementsAre("1", "00040000"));
}

}  // namespace
}  // namespace smelt::bench
