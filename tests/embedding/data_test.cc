// Pointers, spans and buffers. The guest's memory moves as it grows.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "lenient.h"
#include "moving.h"

namespace {

using smelt::Buffer;
using smelt::Pointer;
using std::uint32_t;

class Data : public testing::Test {
 protected:
  moving_Instance guest_ = *moving_Instance::create();
};

TEST_F(Data, CopiesGoInAndOutWhileTheMemoryGrows) {
  const std::vector<std::int16_t> numbers = {1, -2, 3};
  const Buffer<std::int16_t> copy = *guest_.copy(numbers);
  const Buffer<char> text = *guest_.string("a text");
  ASSERT_NE(*guest_.call_grow(90), UINT32_MAX);
  EXPECT_EQ(*copy.vector(), numbers);
  EXPECT_EQ(*text.pointer().string(), "a text");
  EXPECT_TRUE(copy.assign(std::array<std::int16_t, 2>{7, 8}));
  EXPECT_EQ(*guest_.call_get(copy), 0x80007U);
  EXPECT_EQ(*copy.pointer().at(2).read(), 3);
}

TEST_F(Data, AnOutParameterStartsAsZeroAndMayBeAPointer) {
  ASSERT_TRUE(guest_.call_put(1024, 99));
  const auto out = *guest_.buffer<Pointer<char>>(2);
  EXPECT_EQ(out.raw().size, 8U);
  EXPECT_FALSE(*out.read());
  ASSERT_TRUE(guest_.call_put(out, 16));
  EXPECT_EQ(*out.read()->string(), "greeting");
  EXPECT_TRUE(out.write(1, out.read()->at(5)));
  EXPECT_EQ(*guest_.call_get(out.pointer().at(1)), 21U);
}

TEST_F(Data, ABufferIsFreedOnceUnlessItIsReleased) {
  uint32_t address = 0;
  {
    Buffer<char> first = *guest_.buffer<char>(8);
    address = first;
    const Buffer<char> second = std::move(first);
    EXPECT_EQ(*guest_.get_freed(), 0U);
  }
  EXPECT_EQ(*guest_.get_freed(), address);
  guest_.buffer<char>(8)->release();
  EXPECT_EQ(*guest_.get_freed(), address);
  (void)guest_.adopt<char>(500, 1);
  EXPECT_EQ(*guest_.get_freed(), 500U);
}

TEST_F(Data, AFailedAllocationIsAnError) {
  EXPECT_EQ(guest_.buffer<char>(70000).status(), SMELT_ERROR_RESOURCES);
  EXPECT_EQ(guest_.buffer<char>((1ULL << 32) + 1).status(), SMELT_ERROR_RESOURCES);
  EXPECT_EQ(guest_.buffer<double>((1ULL << 61) + 1).status(), SMELT_ERROR_RESOURCES);
  EXPECT_EQ(guest_.buffer<char>(13).status(), SMELT_TRAP_MEMORY_BOUNDS);
  EXPECT_THAT(lenient_Instance::create()->buffer<char>().trap().message(),
              testing::HasSubstr("export malloc and free"));
}

TEST_F(Data, WhatIsOutOfRangeIsAnError) {
  constexpr smelt_status kOutside = SMELT_TRAP_MEMORY_BOUNDS;
  const auto pointer = guest_.pointer<uint32_t>(65532);
  EXPECT_TRUE(pointer.write(0x01010101));
  EXPECT_EQ(pointer.as<uint32_t>(1).read().status(), kOutside);
  EXPECT_EQ(pointer.as<char>().string().status(), kOutside);
  EXPECT_EQ(pointer.at(1ULL << 62).read().status(), kOutside);
  EXPECT_EQ(pointer.span(UINT64_MAX).vector().status(), kOutside);
  EXPECT_EQ(guest_.pointer<char>(16).span(2).read(2).status(), kOutside);
  EXPECT_EQ(guest_.pointer<char>(16).span(2).assign(std::string("abc")).status(), kOutside);
  EXPECT_EQ(guest_.call_get(guest_.pointer<char>((1ULL << 32) + 16)).status(), kOutside);
  EXPECT_EQ(guest_.pointer<char>(0).at(16).read().status(), SMELT_TRAP_NULL_REFERENCE);
}

TEST_F(Data, TheyMayOutliveTheInstance) {
  const Buffer<char> text = *guest_.string("gone");
  guest_ = {};
  guest_ = *moving_Instance::create();
  EXPECT_EQ(*guest_.pointer<char>(16).string(), "greeting");
  EXPECT_EQ(text.string().status(), SMELT_TRAP_NULL_REFERENCE);
}

}  // namespace
