// smelt is killed, or starts with signals that its parent has blocked or ignored.
#include <csignal>

#include "tests/cli/fixture.h"

namespace smelt {
namespace {

class Signals : public Cli {
 protected:
  void SetUp() override {
    if (!shell("env --block-signal true").ok()) GTEST_SKIP() << "env cannot block signals";
  }
};

TEST_F(Signals, KillingSmeltKillsTheCompilerAndItsChildren) {
  // The lock is free only when both the compiler and its child are gone.
  write_compiler(
      R"(case "$*" in *" -c "*) exec 9>lock; flock 9; sleep 90 & kill -KILL $PPID; wait;; esac)");
  EXPECT_EQ(smelt({"build", "-j1", "--cc", "./cc", "hello.wat"}).signal, SIGKILL);
  EXPECT_TRUE(run({"flock", "-w", "60", "lock", "true"}).ok());
  EXPECT_TRUE(has_scratch());
  succeed({"build", "hello.wat"});
  EXPECT_FALSE(has_scratch());
}

TEST_F(Signals, BuildingAndScriptsWorkWithAllBlockedOrIgnored) {
  write("m.wast", R"((module (memory 1) (func (export "f") (drop (i32.load (i32.const -1)))))
                     (assert_trap (invoke "f") "out of bounds memory access"))");
  for (const std::string how : {"--block-signal", "--ignore-signal"}) {
    SCOPED_TRACE(how);
    succeed({"cache", "clear"});
    EXPECT_EQ(run({"env", how, SMELT_EXECUTABLE, "run", "-O0", "hello.wat"}).out, kGreeting);
    EXPECT_THAT(run({"env", how, SMELT_EXECUTABLE, "wast", "-O0", "m.wast"}).out,
                HasSubstr(" 0 failed"));
  }
}

TEST_F(Signals, AFailingCompilerIsNoticedWithChildSignalsIgnored) {
  write_compiler(R"(case "$*" in *" -c "*) exit 3;; esac)");
  EXPECT_THAT(
      run({"env", "--ignore-signal=CHLD", SMELT_EXECUTABLE, "build", "--cc", "./cc", "hello.wat"})
          .err,
      HasSubstr("exited with status 3"));
}

TEST_F(Signals, TheTimeoutGoesByItsOwnTimer) {
  write("loop.wat", R"((func (export "_start") (loop (br 0))))");
  for (const char* how : {"--block-signal", "--ignore-signal"}) {
    EXPECT_EQ(run({"env", how, SMELT_EXECUTABLE, "run", "--timeout", "10ms", "loop.wat"}).exit_code,
              124);
  }
  EXPECT_EQ(run({"env", "--block-signal=ALRM", "bash", "-c",
                 R"(kill -ALRM $$; exec "$SMELT" run --timeout 600s hello.wat)"})
                .out,
            kGreeting);
}

}  // namespace
}  // namespace smelt
