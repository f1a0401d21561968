// Guests on stacks that are not the thread's own, and at the very end of one that is.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <csignal>
#include <functional>
#include <thread>
#include <vector>

#include "deep.h"

namespace {

using testing::HasSubstr;

constexpr std::uint32_t kEndless = UINT32_MAX;
constexpr std::size_t kRoomy = 512 << 10;

deep_Instance create(std::function<void()> pause = [] {}) {
  deep_Imports imports;
  imports.import_host_pause = [pause = std::move(pause)](deep_Handle) { pause(); };
  return deep_Instance::create(imports).value();
}

class Fiber {
 public:
  Fiber(std::function<void()> work, bool declared) : work_(std::move(work)) {
    if (declared) stack_ = smelt_stack_create(bytes_.data(), bytes_.size());
    getcontext(&inside_);
    inside_.uc_stack = {.ss_sp = bytes_.data(), .ss_size = bytes_.size()};
    inside_.uc_link = &outside_;
    makecontext(&inside_, [] { running->work_(); }, 0);
  }
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() { smelt_stack_destroy(stack_); }

  void resume() {
    running = this;
    if (stack_ != nullptr) smelt_stack_switch(stack_);
    swapcontext(&outside_, &inside_);
    if (stack_ != nullptr) smelt_stack_switch(nullptr);
  }
  static void yield() { swapcontext(&running->inside_, &running->outside_); }

 private:
  static inline Fiber* running = nullptr;
  std::function<void()> work_;
  std::vector<char> bytes_ = std::vector<char>(kRoomy);
  smelt_stack* stack_ = nullptr;
  ucontext_t inside_{}, outside_{};
};

void expect_a_working_stack(const deep_Instance& deep) {
  EXPECT_EQ(deep.call_count(100).value(), 100U);
  EXPECT_EQ(deep.call_count(kEndless).status(), SMELT_TRAP_STACK_EXHAUSTED);
}

TEST(Stack, AnUnknownOneIsRefusedWhereverItLies) {
  const deep_Instance deep = create();
  const auto refused = [&] {
    EXPECT_THAT(deep.call_count(kEndless).trap().message(), HasSubstr("smelt_stack_switch"));
  };
  Fiber early(refused, false);  // mapped before the thread's stack, and so above it
  std::thread([&] {
    early.resume();
    expect_a_working_stack(deep);
    Fiber(refused, false).resume();
    EXPECT_EQ(deep.call_count(20000).value(), 20000U);
  }).join();
}

TEST(Stack, ALimitVouchesForAnUnknownOne) {
  const deep_Instance deep = create();
  std::thread([&] {
    Fiber([&] { smelt_limit_stack(kRoomy / 2), expect_a_working_stack(deep); }, false).resume();
    EXPECT_EQ(deep.call_count(20000).value(), 20000U);
  }).join();
}

TEST(Stack, FibersTakeTurnsInsideTheirGuests) {
  const deep_Instance one = create(Fiber::yield), two = create(Fiber::yield);
  std::string order;
  Fiber first(
      [&] {
        EXPECT_EQ(one.call_pause_then_peek(70000).status(), SMELT_TRAP_MEMORY_BOUNDS);
        expect_a_working_stack(one);
        order += "1";
      },
      true);
  Fiber second(
      [&] {
        EXPECT_EQ(two.call_hold(7).value(), 7U);
        order += "2";
      },
      true);
  first.resume();
  second.resume();
  EXPECT_TRUE(create().call_churn(1000));
  first.resume();
  second.resume();
  EXPECT_EQ(order, "12");
}

// Runs `work` in a handler on a signal stack of this size.
void on_signal_stack(std::size_t size, const std::function<void()>& work) {
  static const std::function<void()>* pending = nullptr;
  pending = &work;
  std::vector<char> bytes(size);
  const stack_t stack = {.ss_sp = bytes.data(), .ss_size = size};
  stack_t before;
  sigaltstack(&stack, &before);
  struct sigaction action = {};
  action.sa_handler = [](int) { (*pending)(); };
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  sigaction(SIGUSR1, &action, nullptr);
  EXPECT_EQ(raise(SIGUSR1), 0);
  sigaltstack(&before, nullptr);
}

TEST(Stack, ASignalsWorksIfItIsLargeEnough) {
  const deep_Instance deep = create();
  on_signal_stack(kRoomy, [&] { expect_a_working_stack(deep); });
  on_signal_stack(64 << 10, [&] {
    EXPECT_THAT(deep.call_count(1).trap().message(), HasSubstr("at least 128 KiB"));
  });
  EXPECT_EQ(deep.call_count(20000).value(), 20000U);
}

TEST(Stack, ASignalsIsRefusedDuringAnotherCall) {
  const deep_Instance inner = create();
  const deep_Instance outer = create([&] {
    on_signal_stack(kRoomy, [&] {
      EXPECT_THAT(inner.call_count(1).trap().message(), HasSubstr("on another stack"));
    });
  });
  EXPECT_EQ(outer.call_pause_then_peek(70000).status(), SMELT_TRAP_MEMORY_BOUNDS);
}

// The stack ends far above the limit, as it would for a frame that was larger than its estimate.
TEST(Stack, AFaultAtItsEndIsTheTrap) {
  constexpr std::size_t kSize = 2 << 20;
  const deep_Instance deep = create();
  void* bytes = mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mprotect(bytes, kSize / 2, PROT_NONE), 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, bytes, kSize);
  const auto run = [](void* instance) -> void* {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (int i = 0; i < 2; ++i) expect_a_working_stack(*static_cast<deep_Instance*>(instance));
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, const_cast<deep_Instance*>(&deep)), 0);
  pthread_join(thread, nullptr);
  munmap(bytes, kSize);
}

}  // namespace
