// Which faults are traps, and what becomes of the others.
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

#include "tests/embedding/host.h"

namespace {

using std::uint32_t;

constexpr int kHandled = 77;

class FaultDeathTest : public testing::Test {
 protected:
  // A new process, in which smelt has not installed its handler yet.
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

void handle_faults(void (*handler)(int), int flags) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaddset(&action.sa_mask, SIGUSR1);
  sigaction(SIGSEGV, &action, nullptr);
}

// The host function first survives a trap of its own call, which must not make it count as a guest.
void read_past_the_memory_in_a_host_function() {
  const smelt::Wasi wasi;
  plugin_Imports imports = plain_imports(wasi);
  imports.import_host_ask = [](plugin_Handle self, uint32_t address) -> uint32_t {
    if (self.call_peek(address)) return 0;
    return static_cast<volatile std::uint8_t*>(plugin_get_memory(self.get())->base)[address];
  };
  (void)plugin_Instance::create(imports)->call_ask(kPageSize);
}

TEST_F(FaultDeathTest, AHostsFaultInGuestMemoryIsNoTrap) {
  EXPECT_EXIT(read_past_the_memory_in_a_host_function(), testing::KilledBySignal(SIGSEGV), "");
}

void exit_if_masked(int /*number*/) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  _exit(sigismember(&mask, SIGUSR1) == 1 && sigismember(&mask, SIGSEGV) == 1 ? kHandled : 1);
}

TEST_F(FaultDeathTest, TheEarlierHandlerRunsWithItsMask) {
  EXPECT_EXIT((handle_faults(exit_if_masked, 0), read_past_the_memory_in_a_host_function()),
              testing::ExitedWithCode(kHandled), "");
}

void report_once(int /*number*/) {
  static volatile std::sig_atomic_t reported = 0;
  if (reported != 0 || write(STDERR_FILENO, "crashed\n", 8) < 0) _exit(1);
  reported = 1;
}

TEST_F(FaultDeathTest, AOneShotHandlerRunsOnce) {
  EXPECT_EXIT((handle_faults(report_once, SA_RESETHAND), read_past_the_memory_in_a_host_function()),
              testing::KilledBySignal(SIGSEGV), "crashed");
}

void trap_twice_through_a_later_handler() {
  const smelt::Wasi wasi;
  const plugin_Instance plugin = plugin_Instance::create(plain_imports(wasi)).value();
  static struct sigaction earlier;
  struct sigaction later = {};
  later.sa_flags = SA_SIGINFO;
  later.sa_sigaction = [](int number, siginfo_t* info, void* context) {
    earlier.sa_sigaction(number, info, context);
  };
  sigfillset(&later.sa_mask);
  sigaction(SIGSEGV, &later, &earlier);
  _exit(!plugin.call_peek(kPageSize) && !plugin.call_peek(kPageSize) ? kHandled : 1);
}

TEST_F(FaultDeathTest, ALaterHandlerCanPassFaultsOn) {
  EXPECT_EXIT(trap_twice_through_a_later_handler(), testing::ExitedWithCode(kHandled), "");
}

TEST(Fault, IsATrapAgainOnceAHostFunctionHasReturned) {
  const smelt::Wasi wasi;
  plugin_Imports imports = plain_imports(wasi);
  imports.import_host_ask = [](plugin_Handle self, uint32_t address) {
    return static_cast<uint32_t>(self.call_peek(address).status());
  };
  const plugin_Instance plugin = plugin_Instance::create(imports).value();
  EXPECT_EQ(plugin.call_ask_then_peek(kPageSize).status(), SMELT_TRAP_MEMORY_BOUNDS);
}

}  // namespace
