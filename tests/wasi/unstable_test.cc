// Preview 0, imported as wasi_unstable. The numbers here are those of its witx files.
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "support/temp_dir.h"
#include "tests/wasi/guest.h"

namespace smelt {
namespace {

class Unstable : public testing::Test, public Guest {
 protected:
  Unstable() {
    write_file(root_ / "file", "0123456789");
    grant(root_.path());
  }

  smelt_extern resolve(std::string_view name) {
    constexpr std::string_view kModule = "wasi_unstable";
    smelt_import import{};
    import.module = {kModule.data(), kModule.size()};
    import.name = {name.data(), static_cast<std::uint32_t>(name.size())};
    return smelt_wasi_resolve(wasi(), &import);
  }

  // Calls the import of that name, which has the type of `Function`.
  template <auto Function>
  std::uint32_t call(std::string_view name, auto... arguments) {
    const smelt_func func = resolve(name).as.func;
    return reinterpret_cast<decltype(Function)>(func.code)(func.context, arguments...);
  }

  TempDir root_;
};

TEST_F(Unstable, HasAllButAccept) {
  int count = 0;
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) \
  count += static_cast<int>(std::string_view(module) == "wasi_unstable");
#include "wasi/functions.def"
  EXPECT_EQ(count, 45);
  EXPECT_EQ(resolve("fd_write").kind, SMELT_FUNC);
  EXPECT_EQ(resolve("sock_accept").kind, SMELT_MISSING);
}

TEST_F(Unstable, SeeksFromTheCurrentPositionTheEndAndTheStart) {
  const std::uint32_t fd = open("file");
  const auto seek = [&](std::int64_t offset, std::uint32_t whence) {
    return call<smelt_wasi_fd_seek>("fd_seek", fd, static_cast<std::uint64_t>(offset), whence,
                                    kResult);
  };
  ASSERT_EQ(seek(-3, 1), WASI_OK);
  EXPECT_EQ(u64(kResult), 7U);
  ASSERT_EQ(seek(4, 2), WASI_OK);
  EXPECT_EQ(u64(kResult), 4U);
  ASSERT_EQ(seek(1, 0), WASI_OK);
  EXPECT_EQ(u64(kResult), 5U);
  EXPECT_EQ(seek(0, 3), WASI_EINVAL);
}

TEST_F(Unstable, AFilestatHas56Bytes) {
  fs::create_hard_link(root_ / "file", root_ / "other");
  const std::uint32_t fd = open("file");
  ASSERT_EQ(smelt_wasi_fd_filestat_set_times(wasi(), fd, 5'000'000'000, 7'000'000'000,
                                             WASI_SET_ACCESSED | WASI_SET_MODIFIED),
            WASI_OK);
  ASSERT_EQ(smelt_wasi_fd_filestat_get(wasi(), fd, kResult), WASI_OK);
  constexpr std::uint32_t kLast = kSize - 56;
  ASSERT_EQ(call<smelt_wasi_fd_filestat_get>("fd_filestat_get", fd, kLast), WASI_OK);
  EXPECT_EQ(text(kLast, 16), text(kResult, 16));
  EXPECT_EQ(u32(kLast + 16), WASI_TYPE_REGULAR_FILE);
  EXPECT_EQ(u32(kLast + 20), 2U);
  EXPECT_EQ(u64(kLast + 24), 10U);
  EXPECT_EQ(u64(kLast + 32), 5'000'000'000U);
  EXPECT_EQ(u64(kLast + 40), 7'000'000'000U);
  EXPECT_EQ(u64(kLast + 48), u64(kResult + 56));

  ASSERT_EQ(
      call<smelt_wasi_path_filestat_get>("path_filestat_get", kRoot, 0U, put("file"), 4U, kBuffer),
      WASI_OK);
  EXPECT_EQ(text(kBuffer, 56), text(kLast, 56));
  EXPECT_EQ(u64(kBuffer + 56), 0U);
}

TEST_F(Unstable, ASubscriptionHas56Bytes) {
  constexpr std::uint32_t kList = kSize - 3 * 56;
  const auto subscribe = [&](std::uint32_t index, std::uint8_t type, std::uint64_t first,
                             std::uint64_t timeout, std::uint32_t flags) {
    std::uint8_t* record = at(kList + index * 56);
    wasi_store64(record, 100 + index);
    wasi_store64(record + 8, type);
    wasi_store64(record + 16, first);  // a descriptor, or a clock's identifier
    wasi_store32(record + 24, WASI_CLOCK_REALTIME);
    wasi_store64(record + 32, timeout);
    wasi_store64(record + 40, 999);  // the precision
    wasi_store32(record + 48, flags);
  };
  constexpr std::uint64_t kYear = 365ULL * 86400 * 1'000'000'000;
  subscribe(0, WASI_EVENT_CLOCK, 77, kYear, 0);
  subscribe(1, WASI_EVENT_CLOCK, 78, kYear, WASI_CLOCK_ABSOLUTE);  // long past
  subscribe(2, WASI_EVENT_READ, open("file"), 0, 0);
  ASSERT_EQ(call<smelt_wasi_poll_oneoff>("poll_oneoff", kList, kBuffer, 3U, kResult), WASI_OK);
  ASSERT_EQ(u32(kResult), 2U);
  EXPECT_EQ(u64(kBuffer), 101U);
  EXPECT_EQ(u64(kBuffer + 32), 102U);
  EXPECT_EQ(u64(kBuffer + 32 + 16), 10U);
  EXPECT_EQ(smelt_wasi_unstable_poll_oneoff(wasi(), kList + 8, kBuffer, 3, kResult),
            WASI_OUT_OF_BOUNDS);
}

}  // namespace
}  // namespace smelt
