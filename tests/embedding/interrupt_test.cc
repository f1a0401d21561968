// Stopping a call from another thread. A poll that is missing makes a test hang, so each has an
// alarm.
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <future>
#include <thread>

#include "counter.h"
#include "starter.h"
#include "tests/embedding/host.h"

namespace {

using std::uint32_t;

class Interrupt : public testing::Test {
 protected:
  void SetUp() override {
    alarm(120);
    ASSERT_EQ(pipe(silent_), 0);
    smelt_wasi_set_stream(wasi, 0, silent_[0]);
    imports.import_host_note = [this](plugin_Handle, uint32_t, uint32_t) { begun.set_value(); };
  }
  void TearDown() override {
    alarm(0);
    for (const int fd : silent_) close(fd);
  }

  // The pause lets the guest get past its earlier polls and into what is being tested.
  template <typename Handle>
  std::jthread interrupt_once_begun(Handle handle) {
    return std::jthread([this, handle] {
      begun.get_future().wait();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      handle.interrupt();
    });
  }

  smelt::Wasi wasi;
  plugin_Imports imports = plain_imports(wasi);
  std::promise<void> begun;

 private:
  int silent_[2] = {};
};

class Endless : public Interrupt, public testing::WithParamInterface<std::string> {};

TEST_P(Endless, IsStoppedUntilResumed) {
  const plugin_Instance plugin = plugin_Instance::create(imports).value();
  const smelt_export* which =
      smelt_find_export(&plugin_module, GetParam().data(), GetParam().size());
  const std::jthread stopper = interrupt_once_begun(plugin_Handle(plugin.get()));
  smelt_value none;
  EXPECT_EQ(smelt_invoke(plugin.generic(), which, &none), SMELT_TRAP_INTERRUPTED);
  EXPECT_EQ(plugin.call_peek(16).trap().message(), "interrupted");
  plugin.resume();
  EXPECT_EQ(*plugin.call_peek(16), 'p');
}

INSTANTIATE_TEST_SUITE_P(Calls, Endless,
                         testing::Values("spin", "spin_in_table", "spin_in_dispatch",
                                         "spin_in_tail_calls", "spin_in_calls", "wait", "sleep",
                                         "read"),
                         [](const auto& test) { return test.param; });

TEST_F(Interrupt, ReachesATypedCallAndNoOtherInstance) {
  const plugin_Instance plugin = plugin_Instance::create(imports).value();
  smelt::Wasi other_wasi;
  const plugin_Instance other = plugin_Instance::create(plain_imports(other_wasi)).value();
  const std::jthread stopper = interrupt_once_begun(plugin_Handle(plugin.get()));
  EXPECT_EQ(plugin.call_sleep().status(), SMELT_TRAP_INTERRUPTED);
  EXPECT_EQ(*other.call_ask(1), 3U);
}

TEST_F(Interrupt, ComesBeforeABulkOperation) {
  imports.import_host_note = [](plugin_Handle self, uint32_t, uint32_t) { self.interrupt(); };
  const plugin_Instance plugin = plugin_Instance::create(imports).value();
  EXPECT_EQ(plugin.call_note_then_fill(1000).status(), SMELT_TRAP_INTERRUPTED);
  EXPECT_EQ(*plugin.get_memory().read_string(16), "plugin");
}

TEST_F(Interrupt, ReachesAStartFunction) {
  smelt_table table;
  const smelt_table_type type = {.element = "r", .minimum = 1};
  ASSERT_EQ(smelt_table_init(&table, &type, nullptr), SMELT_OK);
  const auto begin = [&](starter_Handle) { return begun.set_value(), 1U; };
  const starter_Instance starter = starter_Instance::allocate({&table, begin}).value();
  const std::jthread stopper = interrupt_once_begun(starter_Handle(starter.get()));
  EXPECT_EQ(starter.start().status(), SMELT_TRAP_INTERRUPTED);
  smelt_table_release(&table);
}

TEST_F(Interrupt, IsRefusedByAModuleThatDoesNotPoll) {
  const auto ask = [](counter_Handle, uint32_t) {
    return static_cast<uint32_t>(smelt_check_interruption());
  };
  const counter_Instance counter = counter_Instance::create({ask}).value();
  EXPECT_FALSE(smelt_instance_interrupt(counter.generic()));
  EXPECT_EQ(*counter.call_add(4, 0), SMELT_NOT_INTERRUPTIBLE);
}

}  // namespace
