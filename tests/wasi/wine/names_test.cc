// What a path can mean on Windows and nowhere else.
#include <gtest/gtest.h>

#include "support/temp_dir.h"
#include "tests/wasi/guest.h"

namespace smelt {
namespace {

using namespace std::literals;

class WindowsNames : public testing::Test, public Guest {
 protected:
  WindowsNames() {
    make_directories(root_ / "inside/dir");
    write_file(root_ / "inside/file", "file");
    write_file(root_ / "secret", "secret");
    grant(root_ / "inside");
  }

  TempDir root_;
};

TEST_F(WindowsNames, DrivesBackslashesDevicesAndStreamsAreRefused) {
  const auto before = describe_tree(root_.path());
  const std::string secret = root_ / "secret";
  for (const std::string& path : {"Z:" + secret,
                                  "Z:secret"s,
                                  "C:"s,
                                  "dir/C:/windows"s,
                                  R"(..\secret)"s,
                                  R"(dir\..\..\secret)"s,
                                  R"(\??\Z:)" + secret,
                                  R"(\\.\NUL)"s,
                                  R"(\\localhost\share)"s,
                                  "NUL"s,
                                  "dir/con"s,
                                  "aux.txt"s,
                                  "nul .tar.gz"s,
                                  "COM1"s,
                                  "lpt9.log"s,
                                  "COM¹"s,
                                  "CONIN$"s,
                                  "conout$"s,
                                  "file:stream"s,
                                  "file::$DATA"s,
                                  "dir::$INDEX_ALLOCATION/x"s,
                                  "file."s,
                                  "file "s,
                                  ".. /secret"s,
                                  ".../secret"s,
                                  "f*"s,
                                  "fil?"s,
                                  "f<"s,
                                  "a\x01"s}) {
    const std::vector<std::uint32_t> errors = {
        try_open(path).error, try_open(path, WASI_OPEN_CREATE, kWrite).error,
        stat(path),           touch(path),
        mkdir(path),          rmdir(path),
        unlink(path),         readlink(path),
        link("file", path),   link(path, "new"),
        rename("file", path), rename(path, "new")};
    EXPECT_EQ(errors, std::vector<std::uint32_t>(errors.size(), WASI_EPERM)) << path;
  }
  EXPECT_EQ(describe_tree(root_.path()), before);
}

TEST_F(WindowsNames, OthersAreUtf8) {
  for (const char* name : {"console", "com10", "null.txt", ".hidden", "a b", "grün", "😀"}) {
    EXPECT_EQ(write(open(name, WASI_OPEN_CREATE, kWrite), "x"), WASI_OK);
    EXPECT_EQ(read_file(root_ / "inside" / name), "x");
  }
  EXPECT_EQ(try_open("\xff", WASI_OPEN_CREATE).error, WASI_EILSEQ);
  EXPECT_EQ(try_open(std::string(300, 'x')).error, WASI_ENAMETOOLONG);
}

TEST_F(WindowsNames, AreMadeMovedAndRemoved) {
  ASSERT_EQ(mkdir("dir/sub/"), WASI_OK);
  EXPECT_EQ(mkdir("dir/sub"), WASI_EEXIST);
  ASSERT_EQ(link("file", "dir/hard"), WASI_OK);
  ASSERT_EQ(rename("dir/", "moved"), WASI_OK);
  const std::uint32_t hard = open("moved/sub/../hard");
  EXPECT_EQ(read(hard), "file");
  EXPECT_EQ(smelt_wasi_fd_close(wasi(), hard), WASI_OK);
  EXPECT_EQ(symlink("file", "soft"), WASI_ENOTSUP);
  EXPECT_EQ(readlink("file"), WASI_EINVAL);
  EXPECT_EQ(rmdir("moved"), WASI_ENOTEMPTY);
  EXPECT_EQ(rmdir("file"), WASI_ENOTDIR);
  EXPECT_EQ(unlink("moved"), WASI_EISDIR);
  EXPECT_EQ(rename("moved", "file"), WASI_ENOTDIR);
  EXPECT_EQ(rename("file", "moved/sub"), WASI_EISDIR);
  EXPECT_NE(rename("moved", "moved/sub"), WASI_OK);  // and it loses nothing
  EXPECT_EQ(try_open(".", 0, kWrite, 0, open("moved/hard")).error, WASI_ENOTDIR);
  EXPECT_EQ(smelt_wasi_fd_close(wasi(), hard), WASI_OK);
  EXPECT_EQ(rmdir("moved/sub"), WASI_OK);
  EXPECT_EQ(unlink("file"), WASI_OK);
  EXPECT_FALSE(fs::exists(root_ / "inside/file"));
}

TEST_F(WindowsNames, AFinalLinkOfTheSystemBeneathWineLeadsNowhere) {
  fs::create_symlink("../secret", root_ / "inside/to_secret");
  fs::create_symlink("../new", root_ / "inside/to_new");
  EXPECT_EQ(try_open("to_secret").error, WASI_EPERM);
  EXPECT_EQ(try_open("to_secret", WASI_OPEN_TRUNCATE, kWrite).error, WASI_EPERM);
  EXPECT_EQ(link("to_secret", "hard"), WASI_EPERM);
  EXPECT_NE(try_open("to_new", WASI_OPEN_CREATE, kWrite).error, WASI_OK);
  EXPECT_EQ(read_file(root_ / "secret"), "secret");
  EXPECT_FALSE(fs::exists(root_ / "new"));
}

TEST_F(WindowsNames, ClocksRandomnessAndWaitingWork) {
  const auto now = [&](std::uint32_t clock) {
    EXPECT_EQ(smelt_wasi_clock_time_get(wasi(), clock, 0, kResult), WASI_OK);
    return u64(kResult);
  };
  EXPECT_NEAR(static_cast<double>(now(WASI_CLOCK_REALTIME)) / 1e9,
              static_cast<double>(std::time(nullptr)), 600);
  const std::uint64_t start = now(WASI_CLOCK_MONOTONIC);
  wasi_store32(at(kBuffer + 16), WASI_CLOCK_MONOTONIC);
  wasi_store64(at(kBuffer + 24), 30'000'000);
  ASSERT_EQ(smelt_wasi_poll_oneoff(wasi(), kBuffer, kBuffer + 64, 1, kResult), WASI_OK);
  EXPECT_GE(now(WASI_CLOCK_MONOTONIC) - start, 30'000'000U);
  ASSERT_EQ(smelt_wasi_random_get(wasi(), kBuffer + 128, 16), WASI_OK);
  EXPECT_NE(u64(kBuffer + 128), u64(kBuffer + 136));
}

}  // namespace
}  // namespace smelt
