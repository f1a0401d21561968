// Restoring an instance, and making new ones from a snapshot.
#include <gtest/gtest.h>

#include <cstdint>

#include "lenient.h"
#include "library.h"
#include "moving.h"

namespace {

using smelt::Snapshot;

constexpr std::uint32_t kPage = 65536;

template <typename Instance>
class Snapshots : public testing::Test {
 protected:
  Instance guest_ = *Instance::create();
};

using Bounds = testing::Types<library_Instance, moving_Instance>;
TYPED_TEST_SUITE(Snapshots, Bounds);

TYPED_TEST(Snapshots, NothingOfAnInputSurvives) {
  const TypeParam& guest = this->guest_;
  ASSERT_TRUE(guest.call_put(20000, 1));
  const Snapshot saved = *guest.snapshot();
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(*guest.call_get(20000), 1U);
    EXPECT_EQ(*guest.call_malloc(8), 1024U);
    EXPECT_EQ(*guest.call_grow(40), 2U);
    // These are among the snapshot's pages, in a hole, after its last page and past its size.
    for (const std::uint32_t address : {100U, 10000U, 60000U, kPage + 4, 41 * kPage}) {
      EXPECT_EQ(*guest.call_get(address), 0U);
      EXPECT_TRUE(guest.call_put(address, 5));
    }
    EXPECT_EQ(*guest.call_get(20000), 1U);
    EXPECT_TRUE(guest.call_put(20000, 2));
    EXPECT_TRUE(guest.call_use_once());
    EXPECT_FALSE(guest.call_use_once());
    ASSERT_TRUE(guest.restore(saved));
    EXPECT_EQ(guest.call_get(kPage).status(), SMELT_TRAP_MEMORY_BOUNDS);
  }
}

TYPED_TEST(Snapshots, NewInstancesShareNothingButTheirStart) {
  ASSERT_TRUE(this->guest_.call_grow(2));
  ASSERT_TRUE(this->guest_.call_put(2 * kPage, 7));
  ASSERT_TRUE(this->guest_.call_use_once());
  Snapshot saved = *this->guest_.snapshot();
  this->guest_ = {};
  const TypeParam first = *TypeParam::create_from(saved);
  const TypeParam second = *TypeParam::create_from(saved);
  EXPECT_EQ(TypeParam::create_from(saved, {}, {kPage, 0}).status(), SMELT_ERROR_RESOURCES);
  saved = {};
  EXPECT_TRUE(first.call_put(2 * kPage, 8));
  EXPECT_EQ(*second.call_get(2 * kPage), 7U);
  EXPECT_EQ(*second.call_malloc(8), 1024U);
  EXPECT_FALSE(second.call_use_once());
  EXPECT_EQ(*TypeParam::create()->call_get(32), 0U);
}

TYPED_TEST(Snapshots, ABufferFromBeforeIsNotFreedAfter) {
  const Snapshot saved = *this->guest_.snapshot();
  {
    const auto buffer = *this->guest_.string("old");
    ASSERT_TRUE(this->guest_.restore(saved));
  }
  EXPECT_EQ(*this->guest_.get_freed(), 0U);
}

TYPED_TEST(Snapshots, MisuseIsAnError) {
  const TypeParam& guest = this->guest_;
  const Snapshot saved = *guest.snapshot();
  EXPECT_EQ(guest.restore({}).status(), SMELT_ERROR_LINK);
  EXPECT_EQ(lenient_Instance::create_from(saved).status(), SMELT_ERROR_LINK);
  const TypeParam other = *TypeParam::create();
  const auto inside = *guest.callback([&](int) {
    return !guest.restore(saved) && !guest.snapshot() && other.restore(saved) ? 1 : 0;
  });
  EXPECT_EQ(*guest.call_apply(inside, 0), 1U);
}

TEST(SnapshotsOfTables, ReferencesLeadToTheNewInstance) {
  lenient_Instance first = *lenient_Instance::create();
  EXPECT_EQ(*first.call_call(0), 1U);
  const Snapshot saved = *first.snapshot();
  const lenient_Instance second = *lenient_Instance::create_from(saved);
  first = {};
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(*second.call_call(0), 2U);
    EXPECT_EQ(*second.call_append(1), 1U);
    EXPECT_EQ(*second.call_call(1), 3U);
    EXPECT_TRUE(second.call_spoil());
    EXPECT_EQ(second.call_call(0).status(), SMELT_TRAP_UNINITIALIZED_ELEMENT);
    ASSERT_TRUE(second.restore(saved));
    EXPECT_EQ(second.call_call(1).status(), SMELT_TRAP_UNDEFINED_ELEMENT);
  }
}

}  // namespace
