// A host's side of garbage collection.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ucontext.h>

#include <cstdint>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "keeper.h"
#include "objects.h"

namespace {

using smelt::Reference;

constexpr std::uint64_t kMiB = 1 << 20;
constexpr std::uint32_t kPlenty = 500'000;  // of points, for several collections

class Guest {
 public:
  explicit Guest(std::uint64_t cap = 0) {
    objects_imports imports = {.context = this};
    imports.import_host_pause = [](void* self) { static_cast<Guest*>(self)->on_pause(); };
    const smelt_limits limits = {cap, 0};
    EXPECT_EQ(objects_create(&imports, &limits, &instance), SMELT_OK);
    guest = objects_guest(instance);
  }
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;
  ~Guest() { objects_destroy(instance); }

  Reference make(smelt_status (*call)(objects_instance*, std::uint32_t, void**),
                 std::uint32_t n) const {
    void* made = nullptr;
    EXPECT_EQ(call(instance, n, &made), SMELT_OK);
    return *Reference::of(guest, made);
  }
  [[nodiscard]] Reference point(std::uint32_t x) const { return make(objects_call_point, x); }
  void churn() const { EXPECT_EQ(objects_call_churn(instance, kPlenty), SMELT_OK); }

  objects_instance* instance = nullptr;
  smelt_guest guest = {};
  std::function<void()> on_pause;
};

TEST(Handles, KeepAnObjectAndWhatItLeadsTo) {
  const Guest it;
  const Reference first = it.point(1);
  ASSERT_TRUE(first.write(3, it.point(2)));
  it.churn();
  std::uint32_t x = 0;
  EXPECT_EQ(objects_call_x(it.instance, first.get(), &x), SMELT_OK);
  EXPECT_EQ(x, 1U);
  EXPECT_EQ(*first.read<Reference>(3)->read<int>(0), 2);
}

TEST(Handles, ReadAndWriteFieldsAndElements) {
  const Guest it;
  const Reference point = it.point(1);
  EXPECT_EQ(point.size(), 5U);
  EXPECT_EQ(*point.read<double>(1), 2.5);
  EXPECT_EQ(*point.read<int>(2), 255);
  EXPECT_TRUE(point.write(2, 0x1234));
  EXPECT_EQ(*point.read<int>(2), 0x34);
  const Reference numbers = it.make(objects_call_numbers, 1000);
  EXPECT_EQ(smelt_form_of(it.guest, numbers.get()), SMELT_FORM_ARRAY);
  EXPECT_TRUE(numbers.write(999, std::int64_t{-5}));
  EXPECT_EQ(*numbers.read<std::int64_t>(998) + *numbers.read<std::int64_t>(999), 2);
}

TEST(Handles, MisuseIsAnError) {
  const Guest it;
  const Guest other;
  const Reference point = it.point(1);
  EXPECT_EQ(point.read<int>(5).status(), SMELT_TRAP_ARRAY_BOUNDS);
  EXPECT_EQ(point.read<float>(0).status(), SMELT_ERROR_LINK);
  EXPECT_EQ(point.write(1, 1.0).status(), SMELT_ERROR_LINK);
  EXPECT_EQ(point.write(3, it.make(objects_call_numbers, 1)).status(), SMELT_ERROR_LINK);
  EXPECT_EQ(point.write(3, *Reference::of(it.guest, smelt_i31(3))).status(), SMELT_ERROR_LINK);
  EXPECT_EQ(point.write(3, other.point(1)).status(), SMELT_ERROR_LINK);
  EXPECT_EQ(Reference().read<int>(0).status(), SMELT_TRAP_NULL_REFERENCE);
  int own = 0;
  EXPECT_EQ(Reference::of(it.guest, &own)->read<int>(0).status(), SMELT_ERROR_LINK);
  const keeper_Instance plain = *keeper_Instance::create();
  EXPECT_EQ(Reference::of(plain.guest(), nullptr).status(), SMELT_ERROR_LINK);
  smelt_snapshot* snapshot = nullptr;
  EXPECT_EQ(smelt_snapshot_create(it.guest, &snapshot), SMELT_ERROR_LINK);
}

TEST(Handles, MayOutliveTheirHeap) {
  const Reference point = Guest().point(1);
  EXPECT_EQ(point.get(), nullptr);
  EXPECT_EQ(point.read<int>(0).status(), SMELT_TRAP_NULL_REFERENCE);
}

TEST(Externals, AreReleasedOnceNothingRefersToThem) {
  static std::vector<int> released;
  released.clear();
  {
    const Guest it;
    const auto external = [&](int number) {
      void* made = nullptr;
      const auto release = [](void* bytes) { released.push_back(*static_cast<int*>(bytes)); };
      EXPECT_EQ(smelt_external_create(it.guest, sizeof number, release, &made), SMELT_OK);
      *static_cast<int*>(smelt_external_bytes(it.guest, made, nullptr)) = number;
      return *Reference::of(it.guest, made);
    };
    const Reference point = it.point(0);
    objects_call_keep_outside(it.instance, external(1).get());
    EXPECT_TRUE(point.write(4, external(2)));
    external(3);
    EXPECT_EQ(smelt_external_bytes(it.guest, point.get(), nullptr), nullptr);
    smelt_heap_collect(it.guest);
    EXPECT_THAT(released, testing::ElementsAre(3));
    objects_call_keep_outside(it.instance, nullptr);
    smelt_heap_collect(it.guest);
    EXPECT_THAT(released, testing::ElementsAre(3, 1));
  }
  EXPECT_THAT(released, testing::ElementsAre(3, 1, 2));
}

TEST(Heaps, StaySmallWhileLittleIsAlive) {
  const Guest it;
  for (int round = 0; round < 20; ++round) it.churn();
  EXPECT_LT(smelt_heap_size(it.guest), 4 * kMiB);
}

TEST(Heaps, ACapIsATrapThatTheInstanceSurvives) {
  for (const bool is_total : {false, true}) {
    const Guest it(is_total ? 0 : 3 * kMiB);
    if (is_total)
      ASSERT_EQ(smelt_instance_limit(smelt_guest_instance(it.guest), 3 * kMiB), SMELT_OK);
    void* numbers = nullptr;
    for (int round = 0; round < 2; ++round) {
      EXPECT_EQ(objects_call_hoard(it.instance, 0), SMELT_TRAP_OUT_OF_MEMORY);
      EXPECT_EQ(smelt_heap_size(it.guest), 3 * kMiB - (is_total ? 16384 : 0));  // for the table
      objects_call_keep(it.instance, nullptr);
      // The room of the small objects serves one that is nearly as large as the cap.
      EXPECT_EQ(objects_call_numbers(it.instance, 350'000, &numbers), SMELT_OK);
      EXPECT_EQ(objects_call_numbers(it.instance, 400'000, &numbers), SMELT_TRAP_OUT_OF_MEMORY);
    }
    it.churn();
  }
}

TEST(Heaps, AChainMayBeLongerThanAnyStack) {
  const Guest it;
  EXPECT_EQ(objects_call_hoard(it.instance, 3'000'000), SMELT_OK);
  smelt_heap_collect(it.guest);
  EXPECT_GT(smelt_heap_size(it.guest), 45 * kMiB);
  objects_call_keep(it.instance, nullptr);
  smelt_heap_collect(it.guest);
  EXPECT_LT(smelt_heap_size(it.guest), 4 * kMiB);
}

TEST(Heaps, SharedOnesKeepEachOthersObjects) {
  const Guest keeper;
  {
    const Guest maker;
    const Reference point = maker.point(6);
    ASSERT_EQ(smelt_heap_share(keeper.guest, maker.guest), SMELT_OK);
    objects_call_keep(keeper.instance, point.get());
    maker.churn();
  }
  smelt_heap_collect(keeper.guest);
  void* kept = nullptr;
  objects_call_kept(keeper.instance, &kept);
  EXPECT_EQ(*Reference::of(keeper.guest, kept)->read<int>(0), 6);
}

TEST(Heaps, TwoTotalLimitsAreNotMadeOne) {
  const Guest first;
  const Guest second;
  for (const Guest* it : {&first, &second})
    smelt_instance_limit(smelt_guest_instance(it->guest), 8 * kMiB);
  EXPECT_EQ(smelt_heap_share(first.guest, second.guest), SMELT_ERROR_RESOURCES);
}

TEST(Heaps, NoSnapshotHoldsAnObject) {
  const Guest maker;
  const keeper_Instance keeper = *keeper_Instance::create();
  ASSERT_EQ(smelt_heap_share(maker.guest, keeper.guest()), SMELT_OK);
  smelt_snapshot* snapshot = nullptr;
  EXPECT_EQ(smelt_snapshot_create(keeper.guest(), &snapshot), SMELT_OK);
  smelt_snapshot_destroy(snapshot);
  EXPECT_TRUE(keeper.call_keep(maker.point(1).get()));
  EXPECT_EQ(smelt_snapshot_create(keeper.guest(), &snapshot), SMELT_ERROR_RESOURCES);
}

TEST(Pointers, AnObjectIsOneValue) {
  const Guest it;
  std::vector<smelt_value> values(64, smelt_value{.i32 = 5});
  const char* signature = objects_module.pointer_callers[0].name.bytes;
  ASSERT_EQ(smelt_invoke_pointer(it.guest, 0, signature, values.data()), SMELT_OK);
  EXPECT_EQ(*Reference::of(it.guest, values[0].ref)->read<int>(0), 5);
  EXPECT_THAT(std::span(values).subspan(1), testing::Each(testing::Field(&smelt_value::i32, 5U)));
}

TEST(Heaps, AnInterruptStopsALoopThatAllocates) {
  const Guest it;
  std::thread watchdog([&] { objects_interrupt(it.instance); });
  EXPECT_EQ(objects_call_churn(it.instance, 0), SMELT_TRAP_INTERRUPTED);
  watchdog.join();
  objects_resume(it.instance);
  it.churn();
}

TEST(Heaps, OtherThreadsHaveTheirOwn) {
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([] {
      for (std::uint32_t round = 0; round < 5; ++round) {
        const Guest it;
        const Reference point = it.point(round);
        it.churn();
        EXPECT_EQ(*point.read<std::uint32_t>(0), round);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(Roots, AFrameBelowAHostFunctionIsOne) {
  Guest it;
  it.on_pause = [&] { it.churn(); };
  std::uint32_t x = 0;
  EXPECT_EQ(objects_call_across_a_pause(it.instance, 8, &x), SMELT_OK);
  EXPECT_EQ(x, 8U);
}

// Calls `meanwhile` while a guest waits on a fiber. The host may tell of a switch too late.
void wait_on_a_fiber(Guest& it, bool tells_first, const std::function<void()>& meanwhile) {
  static ucontext_t own, fiber;
  static Guest* guest;
  static std::uint32_t x;
  guest = &it;
  x = 0;
  std::vector<char> bytes(kMiB);
  smelt_stack* stack = smelt_stack_create(bytes.data(), bytes.size());
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = bytes.data(), .ss_size = bytes.size()};
  fiber.uc_link = &own;
  makecontext(&fiber, [] { objects_call_across_a_pause(guest->instance, 9, &x); }, 0);
  it.on_pause = [&] {
    if (tells_first) smelt_stack_switch(nullptr);
    swapcontext(&fiber, &own);
  };
  for (int turn = 0; turn < 2; ++turn) {
    smelt_stack_switch(stack);
    swapcontext(&own, &fiber);
    smelt_stack_switch(nullptr);
    if (turn == 0) meanwhile();
  }
  EXPECT_EQ(x, 9U);
  smelt_stack_destroy(stack);
}

TEST(Roots, AFrameOnAWaitingFiberIsOne) {
  Guest it(2 * kMiB);
  wait_on_a_fiber(it, true, [&] { it.churn(); });
}

TEST(Roots, AFiberThatWasLeftUntoldHoldsUpItsOwnHeapAlone) {
  Guest it(2 * kMiB);
  const Guest other(2 * kMiB);
  wait_on_a_fiber(it, false, [&] {
    other.churn();
    EXPECT_EQ(objects_call_churn(it.instance, kPlenty), SMELT_TRAP_OUT_OF_MEMORY);
    EXPECT_THAT(smelt_last_message(), testing::HasSubstr("smelt_stack_switch"));
  });
  it.churn();
}

}  // namespace
