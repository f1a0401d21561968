// The runner from outside: guests under `smelt run`, and as executables made by `smelt build`.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>

#include "support/process.h"
#include "support/temp_dir.h"
#include "tests/wasi/guest.h"

namespace smelt {
namespace {

using namespace std::literals;
using testing::HasSubstr;
using testing::StartsWith;
using Words = std::vector<std::string>;

constexpr const char* kProbe = SMELT_SOURCE_DIR "/tests/wasi/guests/probe.wat";
constexpr const char* kThreads = SMELT_SOURCE_DIR "/tests/wasi/guests/threads.wat";

class Runner : public testing::Test {
 protected:
  Runner() {
    process_.environment = {"XDG_CACHE_HOME=" SMELT_BINARY_DIR "/tests/cache", "SMELT_OPTIONS"};
    process_.directory = scratch_.path();
    process_.timeout = Seconds(300);  // only so that a hang fails
  }

  ProcessResult run(Words words) const {
    words.insert(words.begin(), {SMELT_EXECUTABLE, "run"});
    return run_process(words, process_);
  }

  // The first of `call` names an export, and the rest are its arguments.
  ProcessResult invoke(Words options, const Words& call, const char* module = kProbe) const {
    options.insert(options.end(), {"--invoke", call.front(), module});
    options.insert(options.end(), call.begin() + 1, call.end());
    return run(options);
  }

  // A pipe that is held open and neither written nor read.
  int make_idle_pipe() const {
    EXPECT_EQ(mkfifo((scratch_ / "pipe").c_str(), 0600), 0);
    return open((scratch_ / "pipe").c_str(), O_RDWR | O_CLOEXEC);
  }

  TempDir scratch_;
  ProcessOptions process_;
};

TEST_F(Runner, PassesArgumentsAndOnlyTheVariablesNamed) {
  process_.environment.insert(process_.environment.end(), {"KEPT=it's", "HIDDEN=1", "UNSET"});
  const ProcessResult result = run({"--argv0", "app", "--env", "A=b 'c'", "--env", "KEPT", "--env",
                                    "UNSET", kProbe, "--dir", ""});
  EXPECT_EQ(result.out, "app\0--dir\0\0A=b 'c'\0KEPT=it's\0"s);
  EXPECT_EQ(result.exit_code, 0) << result.err;
}

TEST_F(Runner, GrantsDirectoriesOnlyWhenAsked) {
  process_.environment.emplace_back("SMELT_OPTIONS=--dir .");  // `smelt run` does not heed it
  EXPECT_EQ(invoke({}, {"create"}).out, "8\n");
  EXPECT_EQ(invoke({"--dir-ro", "."}, {"create"}).out, "63\n");
  EXPECT_FALSE(fs::exists(scratch_ / "note"));
  EXPECT_EQ(invoke({"--dir", ".::/"}, {"create"}).out, "0\n");
  EXPECT_TRUE(fs::exists(scratch_ / "note"));
  const ProcessResult missing = invoke({"--dir", "missing"}, {"create"});
  EXPECT_EQ(missing.exit_code, 1);
  EXPECT_THAT(missing.err, HasSubstr("'missing': No such file"));
}

TEST_F(Runner, ABuiltExecutableTakesGrantsFromItsBuildAndTheVariable) {
  const std::string app = scratch_ / "app";
  const ProcessResult build = run_process(
      {SMELT_EXECUTABLE, "build", "--argv0", "app", "--env", "A=1", kProbe, "-o", app}, process_);
  ASSERT_TRUE(build.ok()) << build.err;
  EXPECT_EQ(run_process({app, "--env", "B"}, process_).out, "app\0--env\0B\0A=1\0"s);
  process_.environment.back() = "SMELT_OPTIONS=--env 'B=2 3'";
  EXPECT_EQ(run_process({app}, process_).out, "app\0A=1\0B=2 3\0"s);
  process_.environment.back() = "SMELT_OPTIONS=--nonsense";
  const ProcessResult wrong = run_process({app}, process_);
  EXPECT_EQ(wrong.exit_code, 2);
  EXPECT_EQ(wrong.err, "smelt: SMELT_OPTIONS: unknown run option '--nonsense'\n");
}

TEST_F(Runner, InvokesAnExport) {
  EXPECT_EQ(invoke({}, {"reverse", "-1", "0x10", "0.1", "1e100"}).out, "1e+100\n0.1\n16\n-1\n");
  EXPECT_EQ(invoke({}, {"initialised"}).out, "1\n");
  EXPECT_EQ(invoke({}, {"exit", "33"}).exit_code, 33);
  EXPECT_EQ(invoke({}, {"exit"}).exit_code, 2);
  EXPECT_THAT(invoke({}, {"exit", "x"}).err, HasSubstr("'x' is not a valid i32"));
  const ProcessResult missing = invoke({}, {"nothing"});
  EXPECT_EQ(missing.exit_code, 1);
  EXPECT_THAT(missing.err, HasSubstr("no function 'nothing'"));
  EXPECT_THAT(run({kThreads}).err, HasSubstr("exports no '_start'"));
}

TEST_F(Runner, OnlyACodeOfZeroExitsWithZero) {
  const std::pair<const char*, int> cases[] = {{"0", 0},    {"256", 1}, {"0x80000000", 1},
                                               {"-256", 1}, {"259", 3}, {"-1", 255}};
  for (const auto& [code, status] : cases) {
    EXPECT_EQ(invoke({}, {"exit", code}).exit_code, status) << code;
  }
}

TEST_F(Runner, TheProgramsNameShowsNoFolder) {
  EXPECT_EQ(run({kProbe, "a/b"}).out, "probe.wat\0a/b\0"s);
  EXPECT_EQ(run({"--argv0", "/bin/sh", kProbe}).out, "/bin/sh\0"s);
  const std::string app = scratch_ / "app";
  ASSERT_TRUE(run_process({SMELT_EXECUTABLE, "build", kProbe, "-o", app}, process_).ok());
  EXPECT_EQ(run_process({app}, process_).out, "app\0"s);
}

TEST_F(Runner, InitializesOnceAndNotInAThread) {
  write_file(scratch_ / "m.wat", R"((module
    (import "env" "memory" (memory 1 1 shared))
    (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
    (func (export "_initialize") (if (i32.atomic.rmw.add (i32.const 0) (i32.const 1)) (then unreachable)))
    (func (export "wasi_thread_start") (param i32 i32)
      (i32.atomic.store (i32.const 4) (i32.const 1))
      (drop (memory.atomic.notify (i32.const 4) (i32.const 1))))
    (func (export "count") (result i32)
      (if (i32.le_s (call $spawn (i32.const 0)) (i32.const 0)) (then unreachable))
      (drop (memory.atomic.wait32 (i32.const 4) (i32.const 0) (i64.const -1)))
      (i32.atomic.load (i32.const 0)))))");
  EXPECT_EQ(invoke({}, {"count"}, "m.wat").out, "1\n");
  EXPECT_EQ(invoke({}, {"_initialize"}, "m.wat").exit_code, 0);
  EXPECT_EQ(run({"m.wat"}).exit_code, 0);
}

TEST_F(Runner, AModuleMayMixThePreviews) {
  write_file(scratch_ / "m.wat", R"((module
    (import "wasi_unstable" "path_open"
      (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
    (import "wasi_unstable" "fd_seek" (func $old_seek (param i32 i64 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_seek" (func $seek (param i32 i64 i32 i32) (result i32)))
    (import "wasi_unstable" "proc_exit" (func $exit (param i32)))
    (memory (export "memory") 1)
    (data (i32.const 64) "digits")
    (func (export "_start")
      (drop (call $open (i32.const 3) (i32.const 0) (i32.const 64) (i32.const 6) (i32.const 0)
                        (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 0)))
      (drop (call $old_seek (i32.load (i32.const 0)) (i64.const -4) (i32.const 1) (i32.const 8)))
      (drop (call $seek (i32.load (i32.const 0)) (i64.const 1) (i32.const 1) (i32.const 8)))
      (call $exit (i32.load (i32.const 8))))))");
  write_file(scratch_ / "digits", "0123456789");
  EXPECT_EQ(run({"--dir", ".", "m.wat"}).exit_code, 7);
  const std::string listing = run_process({SMELT_EXECUTABLE, "inspect", "m.wat"}, process_).out;
  EXPECT_THAT(listing, HasSubstr(R"("wasi_unstable" "proc_exit" (func (param i32)))"
                                 "\n"));
}

TEST_F(Runner, ATrapNamesInlinedFunctions) {
  const ProcessResult raised = invoke({}, {"outer", "0"});
  EXPECT_EQ(raised.exit_code, 134);
  EXPECT_EQ(raised.err,
            "smelt: trap: integer divide by zero in divide\n"
            "wasm backtrace:\n   0: divide (offset 0x3c3)\n   1: middle (offset 0x3d1)\n   2: "
            "outer (offset 0x3dd)\n");
  const ProcessResult faulted = invoke({}, {"outer", "65536"});
  EXPECT_EQ(faulted.exit_code, 134);
  EXPECT_EQ(faulted.err,
            "smelt: trap: out of bounds memory access in fetch\n"
            "  address 0x10000 is outside a memory of 65536 bytes\n"
            "wasm backtrace:\n   0: fetch (offset 0x3c9)\n   1: middle (offset 0x3d5)\n   2: outer "
            "(offset 0x3dd)\n");
}

TEST_F(Runner, ABadPointerInACallTraps) {
  const ProcessResult result = invoke({}, {"print", "65533"});
  EXPECT_EQ(result.exit_code, 134);
  EXPECT_EQ(result.err,
            "smelt: trap: out of bounds memory access by fd_write in write\n"
            "wasm backtrace:\n   0: write (offset 0x29a)\n   1: print (offset 0x37f)\n");
}

TEST_F(Runner, ATrapLoadsNoLibraryThatTheGuestWrote) {
  ASSERT_TRUE(run_process({SMELT_EXECUTABLE, "build", "--dir", ".", "--invoke", "shadow", kProbe,
                           "-o", "app"},
                          process_)
                  .ok());
  process_.environment.emplace_back("LD_LIBRARY_PATH=/usr/local/lib:");  // ends with "."
  // Trying to load the empty file would lose the backtrace.
  EXPECT_THAT(run_process({scratch_ / "app"}, process_).err, HasSubstr("0: shadow"));
  EXPECT_TRUE(fs::exists(scratch_ / "libgcc_s.so.1"));
}

TEST_F(Runner, AGuestCannotUseUpTheHostsDescriptors) {
  const auto limited = [&](const char* function) {
    return run_process({"sh", "-c", R"(ulimit -Sn 1024 && "$0" run --dir . --invoke "$1" "$2")",
                        SMELT_EXECUTABLE, function, kProbe},
                       process_);
  };
  EXPECT_EQ(limited("count_opens").out, "1020\n");
  EXPECT_THAT(limited("hoard").err, HasSubstr("0: hoard"));
}

TEST_F(Runner, LimitsTheStack) {
  EXPECT_EQ(invoke({}, {"recurse", "20000"}).out, "20000\n");
  const ProcessResult small = invoke({"--max-stack", "16KiB"}, {"recurse", "20000"});
  EXPECT_EQ(small.exit_code, 134);
  EXPECT_THAT(small.err, StartsWith("smelt: trap: call stack exhausted in recurse\n"));
  EXPECT_EQ(invoke({}, {"recurse", "2000000"}).exit_code, 134);
  EXPECT_EQ(invoke({"--max-stack", "512MiB"}, {"recurse", "2000000"}).out, "2000000\n");
}

TEST_F(Runner, LimitsMemoryTablesAndFiles) {
  EXPECT_EQ(invoke({"--max-memory", "1MiB"}, {"grow", "15"}).out, "1\n");
  EXPECT_EQ(invoke({"--max-memory", "1MiB"}, {"grow", "16"}).out, "-1\n");
  EXPECT_EQ(invoke({"--max-memory", "1KiB"}, {"grow", "0"}).exit_code, 1);
  EXPECT_EQ(invoke({"--max-table-elements", "10"}, {"grow_table", "9"}).out, "1\n");
  EXPECT_EQ(invoke({"--max-table-elements", "10"}, {"grow_table", "10"}).out, "-1\n");
  EXPECT_EQ(invoke({"--dir", ".", "--max-open-files", "10"}, {"count_opens"}).out, "6\n");
}

TEST_F(Runner, TheTimeoutStopsALoopAndABlockedRead) {
  const ProcessResult loop = invoke({"--timeout", "50ms"}, {"spin"});
  EXPECT_EQ(loop.exit_code, 124);
  EXPECT_EQ(loop.err, "smelt: timed out after 50ms\n");
  const int pipe = make_idle_pipe();
  process_.input = scratch_ / "pipe";
  EXPECT_EQ(invoke({"--timeout", "50ms"}, {"read"}).exit_code, 124);
  close(pipe);
}

TEST_F(Runner, SurvivesAFullOrClosedStandardError) {
  const auto shell = [&](const char* script) {
    return run_process({"sh", "-c", script, SMELT_EXECUTABLE, kProbe}, process_);
  };
  const int pipe = make_idle_pipe();
  EXPECT_EQ(shell(R"("$0" run --timeout 50ms --invoke flood "$1" 2>pipe)").exit_code, 124);
  close(pipe);
  EXPECT_EQ(shell(R"({ "$0" run --invoke flood "$1"; echo $? >status; } 2>&1 | true)").exit_code,
            0);
  EXPECT_EQ(read_file(scratch_ / "status"), "64\n");  // EPIPE
}

TEST_F(Runner, TracesCalls) {
  EXPECT_EQ(invoke({"--trace-wasi"}, {"exit", "3"}).err, "wasi: proc_exit(status=3)\n");
  EXPECT_EQ(invoke({"--trace-wasi", "--dir", "."}, {"create"}).err,
            "wasi: path_open(fd=3, lookup=0, path=\"note\", oflags=0x1, rights=0x40, inheriting=0, "
            "flags=0, result=0) = OK\n");
}

TEST_F(Runner, GrantsAListenerAfterTheDirectories) {
  std::uint16_t port = 0;
  const int occupant = listen_on_loopback(&port);
  const Words options = {"--listen", "127.0.0.1:" + std::to_string(port), "--dir", "."};
  EXPECT_THAT(invoke(options, {"greet_client", "4"}).err, HasSubstr("cannot listen on"));
  close(occupant);

  auto server =
      std::async(std::launch::async, [&] { return invoke(options, {"greet_client", "4"}); });
  int client = -1;
  while (client < 0 && server.wait_for(5ms) == std::future_status::timeout) {
    client = connect_to_loopback(port);
  }
  std::string greeting(4, '\0');
  EXPECT_EQ(read(client, greeting.data(), 4), 4);
  close(client);
  EXPECT_EQ(greeting, "note");
  EXPECT_EQ(server.get().out, "0\n");
}

TEST_F(Runner, ThreadsShareTheMemory) {
  EXPECT_EQ(invoke({}, {"sum_identifiers", "20"}, kThreads).out, "210\n");
  EXPECT_EQ(invoke({"--max-threads", "3"}, {"start", "3", "10"}, kThreads).out, "3\n");
}

TEST_F(Runner, ATrapOrExitInOneThreadEndsAll) {
  const ProcessResult trap = invoke({}, {"start_and_wait", "1"}, kThreads);
  EXPECT_EQ(trap.exit_code, 134);
  EXPECT_THAT(trap.err, StartsWith("smelt: trap: unreachable"));
  EXPECT_THAT(trap.err, HasSubstr("0: worker"));
  EXPECT_EQ(invoke({}, {"start_and_wait", "2"}, kThreads).exit_code, 7);
  EXPECT_EQ(invoke({"--timeout", "50ms"}, {"start_and_wait", "3"}, kThreads).exit_code, 124);
}

TEST_F(Runner, AnUnknownImportCanTrapWhenCalled) {
  write_file(scratch_ / "m.wat", R"((module
    (import "env" "missing" (func $missing (param f64) (result i32)))
    (func $main (export "_start") (drop (call $missing (f64.const 1))))))");
  EXPECT_EQ(run({"m.wat"}).exit_code, 1);
  const ProcessResult result = run({"--trap-unknown-imports", "m.wat"});
  EXPECT_EQ(result.exit_code, 134);
  EXPECT_THAT(result.err, HasSubstr("called the unresolved import env.missing in main"));
}

}  // namespace
}  // namespace smelt
