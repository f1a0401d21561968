// Standard streams that the guest makes non-blocking. A call that waits here never returns.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "support/temp_dir.h"
#include "tests/wasi/guest.h"

namespace smelt {
namespace {

using Ends = std::array<int, 2>;  // for reading and for writing

Ends make_ends(const std::string& kind) {
  Ends ends{};
  if (kind == "pipe") {
    EXPECT_EQ(pipe(ends.data()), 0);
  } else if (kind == "socket") {
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  } else {
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY);
    EXPECT_EQ(grantpt(ends[0]) | unlockpt(ends[0]), 0);
    ends[1] = ::open(ptsname(ends[0]), O_RDWR | O_NOCTTY);
    termios settings{};
    EXPECT_EQ(tcgetattr(ends[1], &settings), 0);
    cfmakeraw(&settings);
    EXPECT_EQ(tcsetattr(ends[1], TCSANOW, &settings), 0);
    if (kind == "terminal_input") std::swap(ends[0], ends[1]);
  }
  return ends;
}

// The guest reads what it writes. The second parameter says whether the host can open more files.
class Streams : public testing::TestWithParam<std::tuple<std::string, bool>>, public Guest {
 protected:
  Streams() {
    for (std::uint32_t fd = 0; fd < 3; fd++) {
      smelt_wasi_set_stream(wasi(), fd, ends_.at(fd == 0 ? 0 : 1));
      EXPECT_EQ(smelt_wasi_fd_fdstat_set_flags(wasi(), fd, WASI_FD_NONBLOCK), WASI_OK);
    }
    EXPECT_EQ(getrlimit(RLIMIT_NOFILE, &limit_), 0);
    const rlimit none{3, limit_.rlim_max};
    if (!std::get<1>(GetParam())) setrlimit(RLIMIT_NOFILE, &none);
  }

  ~Streams() override {
    setrlimit(RLIMIT_NOFILE, &limit_);
    for (const int fd : ends_) {
      EXPECT_EQ(fcntl(fd, F_GETFL) & O_NONBLOCK, 0);
      close(fd);
    }
  }

  std::uint32_t try_read() {
    return smelt_wasi_fd_read(wasi(), 0, put_vectors({{kBuffer, 16}}), 1, kResult);
  }

  void await(std::uint8_t type, std::uint32_t fd) {
    const std::uint32_t record = kArena - WASI_SUBSCRIPTION_SIZE;
    wasi_store64(at(record + 8), type);
    wasi_store32(at(record + 16), fd);
    ASSERT_EQ(smelt_wasi_poll_oneoff(wasi(), record, kBuffer, 1, kResult), WASI_OK);
    ASSERT_EQ(u32(kBuffer + 8), type << 16U);
  }

  Ends ends_ = make_ends(std::get<0>(GetParam()));
  rlimit limit_{};
};

TEST_P(Streams, AReadGivesWhatIsThereOrEagain) {
  EXPECT_EQ(try_read(), WASI_EAGAIN);
  ASSERT_EQ(write(2, "x"), WASI_OK);
  await(WASI_EVENT_READ, 0);
  EXPECT_EQ(read(0), "x");
  EXPECT_EQ(try_read(), WASI_EAGAIN);
}

TEST_P(Streams, AWriteGivesEagainWhenFullAndLosesNothing) {
  std::string block(20'000, '\0');
  for (std::size_t i = 0; i < block.size(); i++) block[i] = static_cast<char>('a' + i % 23);
  const std::uint32_t bytes = put(block);
  const std::uint32_t parts = put_vectors({{bytes, 1}, {bytes + 1, 9}, {bytes + 10, 19'990}});
  std::string sent;
  std::uint32_t error = WASI_OK;
  while ((error = smelt_wasi_fd_write(wasi(), 1, parts, 3, kResult)) == WASI_OK) {
    sent += block.substr(0, u32(kResult));
  }
  EXPECT_EQ(error, WASI_EAGAIN);
  EXPECT_FALSE(sent.empty());

  std::string received;
  while (received.size() < sent.size()) {
    await(WASI_EVENT_READ, 0);
    received += read(0, 8192);
  }
  EXPECT_TRUE(received == sent);
  await(WASI_EVENT_WRITE, 1);
  EXPECT_EQ(write(1, "x"), WASI_OK);
}

INSTANTIATE_TEST_SUITE_P(Each, Streams,
                         testing::Combine(testing::Values("pipe", "socket", "terminal_input",
                                                          "terminal_output"),
                                          testing::Bool()));

TEST(NonBlocking, TheFlagIsReportedAndCanBeCleared) {
  Guest guest;
  for (const std::uint32_t flags : {std::uint32_t{WASI_FD_NONBLOCK}, 0U}) {
    ASSERT_EQ(smelt_wasi_fd_fdstat_set_flags(guest.wasi(), 1, flags), WASI_OK);
    ASSERT_EQ(smelt_wasi_fd_fdstat_get(guest.wasi(), 1, Guest::kResult), WASI_OK);
    EXPECT_EQ(guest.u32(Guest::kResult) >> 16, flags);
    EXPECT_NE(guest.u32(Guest::kResult + 8) & WASI_RIGHT_FD_FDSTAT_SET_FLAGS, 0U);
    ASSERT_EQ(smelt_wasi_fd_fdstat_get(guest.wasi(), 2, Guest::kResult), WASI_OK);
    EXPECT_EQ(guest.u32(Guest::kResult) >> 16, 0U);
  }
}

TEST(NonBlocking, AFileIsReadFromTheHostsPosition) {
  const TempDir directory;
  write_file(directory / "file", "0123456789");
  const int fd = open((directory / "file").c_str(), O_RDONLY);
  ASSERT_EQ(lseek(fd, 4, SEEK_SET), 4);
  Guest guest;
  smelt_wasi_set_stream(guest.wasi(), 0, fd);
  ASSERT_EQ(smelt_wasi_fd_fdstat_set_flags(guest.wasi(), 0, WASI_FD_NONBLOCK), WASI_OK);
  EXPECT_EQ(guest.read(0, 2), "45");
  EXPECT_EQ(lseek(fd, 0, SEEK_CUR), 6);
  close(fd);
}

TEST(NonBlocking, APipeEndsWhenTheHostClosesIt) {
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  for (const std::uint32_t fd : {0U, 1U}) {
    const Ends ends = make_ends("pipe");
    Guest guest;
    for (const std::uint32_t end : {0U, 1U}) {
      smelt_wasi_set_stream(guest.wasi(), end, ends.at(end));
      ASSERT_EQ(smelt_wasi_fd_fdstat_set_flags(guest.wasi(), end, WASI_FD_NONBLOCK), WASI_OK);
    }
    ASSERT_EQ(guest.write(1, "x"), WASI_OK);
    EXPECT_EQ(guest.read(0), "x");
    close(ends.at(1 - fd));
    if (fd == 0) {
      EXPECT_EQ(guest.read(0), "");
    } else {
      EXPECT_EQ(guest.write(1, "x"), WASI_EPIPE);
    }
    close(ends.at(fd));
  }
  std::signal(SIGPIPE, previous);
}

}  // namespace
}  // namespace smelt
