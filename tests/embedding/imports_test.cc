// Imports that a host leaves out, and the cap on all of an instance's memory.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>

#include "lenient.h"
#include "strict.h"

namespace {

TEST(Imports, AFailedLinkListsAllThatIsMissing) {
  EXPECT_THAT(strict_Instance::create().trap().message(),
              testing::StartsWith("unknown import \"env\" \"first\"\n"
                                  "unknown import \"env\" \"invoke_d\"\n"
                                  "This module needs the JavaScript"));
}

TEST(Imports, WhatIsLeftOverCanTrapWhenCalled) {
  EXPECT_EQ(lenient_Instance::create()->call_first().trap().message(),
            "called the unresolved import env.first");
  const lenient_Imports imports = {.import_env_first = [](lenient_Handle, std::uint32_t) {}};
  EXPECT_TRUE(lenient_Instance::create(imports)->call_first());
}

TEST(Imports, EmscriptensSystemCallsFailWithoutATrap) {
  EXPECT_EQ(static_cast<std::int32_t>(*lenient_Instance::create()->call_unlink()), -52);
}

TEST(TotalLimit, CoversAllMemoriesAndTables) {
  constexpr std::uint64_t kPage = 65536;
  EXPECT_EQ(lenient_Instance::create({}, {}, 2 * kPage).status(), SMELT_ERROR_RESOURCES);
  const lenient_Instance guest = *lenient_Instance::create({}, {}, 3 * kPage + 10 * sizeof(void*));
  const smelt::Snapshot start = *guest.snapshot();
  EXPECT_EQ(*guest.call_grow_one(), 1U);
  EXPECT_EQ(*guest.call_grow_two(), UINT32_MAX);
  EXPECT_EQ(*guest.call_append(10), UINT32_MAX);
  EXPECT_EQ(*guest.call_append(9), 1U);
  ASSERT_TRUE(guest.restore(start));
  EXPECT_EQ(*guest.call_grow_two(), 1U);
  EXPECT_EQ(*guest.call_append(9), 1U);
  EXPECT_EQ(*guest.call_append(1), UINT32_MAX);
}

}  // namespace
