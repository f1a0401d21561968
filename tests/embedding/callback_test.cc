// Function pointers between a guest and its host.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "lenient.h"
#include "library.h"
#include "strict.h"

namespace {

using smelt::Callback;
using std::uint32_t;

class Callbacks : public testing::Test {
 protected:
  library_Instance guest_ = *library_Instance::create();
};

TEST_F(Callbacks, ALambdaIsCalledThroughATableThatIsClosedToTheHost) {
  const int added = 3;
  const Callback add = *guest_.callback([&](int value) { return value + added; });
  EXPECT_EQ(*guest_.call_apply(add, 4), 7U);
  EXPECT_EQ(*guest_.call_apply(1, 4), 8U);  // the table's one function of that type
}

TEST_F(Callbacks, EachTypeOfValueArrives) {
  const Callback mix = *guest_.callback([](smelt::Pointer<char> text, std::int64_t a, double b) {
    return static_cast<float>(static_cast<double>(text.string()->size() + a) + b);
  });
  EXPECT_EQ(*guest_.call_mix(mix), 3.5F);
}

TEST_F(Callbacks, TheCFunctionsTakeAContext) {
  uint32_t factor = 5;
  smelt_callback callback;
  const auto scale = [](void* context, uint32_t value) {
    return value * *static_cast<uint32_t*>(context);
  };
  ASSERT_EQ(library_callback_i_i(guest_.get(), scale, &factor, &callback), SMELT_OK);
  uint32_t result = 0;
  EXPECT_EQ(library_indirect_i_i(guest_.get(), callback.pointer, 2, &result), SMELT_OK);
  EXPECT_EQ(result, 10U);
  smelt_callback copy = callback;
  EXPECT_TRUE(smelt_callback_release(&callback));
  EXPECT_FALSE(smelt_callback_release(&copy));
}

TEST_F(Callbacks, AReleasedPointerTrapsEvenOnceItsSlotIsUsedAgain) {
  const uint32_t stale = *guest_.callback([](int) { return 1; });
  EXPECT_EQ(guest_.call_apply(stale, 0).status(), SMELT_TRAP_UNDEFINED_ELEMENT);
  const Callback next = *guest_.callback([](int) { return 2; });
  EXPECT_EQ(guest_.call_apply(stale, 0).status(), SMELT_TRAP_UNDEFINED_ELEMENT);
  EXPECT_EQ(*guest_.call_apply(next, 0), 2U);
}

TEST_F(Callbacks, AWrongTypeIsRefusedOrTraps) {
  EXPECT_EQ(guest_.callback([](float) {}).status(), SMELT_ERROR_LINK);
  const Callback other = *guest_.callback([](int) { return 1; });
  EXPECT_EQ(guest_.call_mix(other).status(), SMELT_TRAP_CALL_TYPE);
}

TEST_F(Callbacks, OtherIndicesTrapAsTheyDoWithout) {
  const Callback any = *guest_.callback([](int) { return 1; });
  EXPECT_EQ(guest_.call_apply(0, 0).status(), SMELT_TRAP_UNINITIALIZED_ELEMENT);
  EXPECT_EQ(guest_.call_apply(2, 0).status(), SMELT_TRAP_CALL_TYPE);
  EXPECT_EQ(guest_.call_apply(3, 0).status(), SMELT_TRAP_UNINITIALIZED_ELEMENT);
  for (const uint32_t index : {4U, 0x10000U, uint32_t{any} + 1, UINT32_MAX})
    EXPECT_EQ(guest_.call_apply(index, 0).status(), SMELT_TRAP_UNDEFINED_ELEMENT) << index;
}

TEST_F(Callbacks, AnExceptionOrAFailedResultIsATrap) {
  const Callback throws = *guest_.callback([](int) -> int { throw std::runtime_error("no"); });
  EXPECT_EQ(guest_.call_apply(throws, 0).trap().message(), "no");
  const Callback fails = *guest_.callback([&](int at) { return guest_.call_get(at); });
  EXPECT_EQ(guest_.call_apply(fails, 1U << 30).status(), SMELT_TRAP_MEMORY_BOUNDS);
}

TEST_F(Callbacks, OneMayReleaseItselfAndAddOthersWhileItRuns) {
  std::optional<Callback> self;
  std::vector<Callback> others;
  auto kept = std::make_shared<int>(6);
  const std::weak_ptr<int> watched = kept;
  self = *guest_.callback([&, kept = std::move(kept)](int) {
    self.reset();
    for (int i = 0; i < 100; ++i) others.push_back(*guest_.callback([i](int) { return i; }));
    return watched.expired() ? 0 : *kept;
  });
  EXPECT_EQ(*guest_.call_apply(*self, 0), 6U);
  EXPECT_TRUE(watched.expired());
  EXPECT_EQ(*guest_.call_apply(others[99], 0), 99U);
}

TEST_F(Callbacks, ThereIsALimitToTheirNumber) {
  std::vector<Callback> all(65536);
  for (Callback& one : all) one = *guest_.callback([](int value) { return value; });
  EXPECT_EQ(guest_.callback([](int value) { return value; }).status(), SMELT_ERROR_RESOURCES);
  EXPECT_EQ(*guest_.call_apply(all.back(), 9), 9U);
}

TEST_F(Callbacks, TheHostCallsAGuestsPointer) {
  EXPECT_EQ(*guest_.function<int(int)>(1)(-21), -42);
  EXPECT_EQ(guest_.function<double(double)>(2)(0).status(), SMELT_TRAP_UNREACHABLE);
  EXPECT_EQ(guest_.function<double(double)>(1)(0).status(), SMELT_TRAP_CALL_TYPE);
  EXPECT_EQ(guest_.function<void()>(1)().status(), SMELT_TRAP_CALL_TYPE);
  EXPECT_EQ(guest_.function<int(int)>(0)(0).status(), SMELT_TRAP_UNINITIALIZED_ELEMENT);
  EXPECT_EQ(guest_.function<int(int)>((1ULL << 32) + 1)(0).status(), SMELT_TRAP_UNDEFINED_ELEMENT);
}

TEST_F(Callbacks, BothMayOutliveTheInstance) {
  const Callback callback = *guest_.callback([](int value) { return value; });
  const auto doubler = guest_.function<int(int)>(1);
  guest_ = *library_Instance::create();
  EXPECT_EQ(doubler(1).status(), SMELT_TRAP_NULL_REFERENCE);
  EXPECT_EQ(guest_.call_apply(callback, 0).status(), SMELT_TRAP_UNDEFINED_ELEMENT);
}

TEST(CallbacksElsewhere, ATableThatGrowsAndATailCallReachThem) {
  const lenient_Instance guest = *lenient_Instance::create();
  const Callback seven = *guest.callback([] { return 7; });
  EXPECT_EQ(*guest.call_append(5), 1U);
  EXPECT_EQ(*guest.call_call(seven), 7U);
  EXPECT_EQ(*guest.function<int()>(5)(), 1);
}

TEST(CallbacksElsewhere, AModuleWithoutTheOptionNamesIt) {
  const strict_Instance guest = *strict_Instance::create(
      {.resolve = [](const smelt_import& import) { return smelt_trapping_import(&import); }});
  EXPECT_THAT(guest.callback([] {}).trap().message(), testing::HasSubstr("--callbacks"));
}

}  // namespace
