// Arguments, clocks, streams, polling, sockets, linking and tracing.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "support/temp_dir.h"
#include "tests/wasi/guest.h"

namespace smelt {
namespace {

using namespace std::literals;

class Process : public testing::Test, public Guest {
 protected:
  Process() { EXPECT_EQ(pipe(pipe_.data()), 0); }
  ~Process() override {
    for (const int fd : pipe_) close(fd);
  }

  void close_pipe(std::size_t end) { close(std::exchange(pipe_.at(end), -1)); }

  void subscribe(std::uint8_t type, std::uint32_t subject, std::uint64_t timeout = 0,
                 std::uint32_t flags = 0) {
    std::uint8_t* record = at(kSubscriptions + subscriptions_ * WASI_SUBSCRIPTION_SIZE);
    wasi_store64(record, ++subscriptions_);
    wasi_store64(record + 8, type);
    wasi_store32(record + 16, subject);
    wasi_store64(record + 24, timeout);
    wasi_store32(record + 40, flags);
  }

  // Which subscriptions fired, counting from 1. The events are at kBuffer.
  std::vector<std::uint64_t> poll() {
    const std::uint32_t count = std::exchange(subscriptions_, 0);
    EXPECT_EQ(smelt_wasi_poll_oneoff(wasi(), kSubscriptions, kBuffer, count, kResult), WASI_OK);
    std::vector<std::uint64_t> fired(u32(kResult));
    for (std::uint32_t i = 0; i < fired.size(); i++) fired[i] = u64(kBuffer + i * WASI_EVENT_SIZE);
    return fired;
  }

  std::uint64_t now(std::uint32_t clock) {
    EXPECT_EQ(smelt_wasi_clock_time_get(wasi(), clock, 1, kResult), WASI_OK);
    return u64(kResult);
  }

  smelt_extern resolve(std::string_view module, std::string_view name) {
    smelt_import import{};
    import.module = {module.data(), static_cast<std::uint32_t>(module.size())};
    import.name = {name.data(), static_cast<std::uint32_t>(name.size())};
    return smelt_wasi_resolve(wasi(), &import);
  }

  static constexpr std::uint32_t kSubscriptions = 8192;
  std::array<int, 2> pipe_{};
  std::uint32_t subscriptions_ = 0;
};

using Fired = std::vector<std::uint64_t>;

TEST_F(Process, StartsWithNothing) {
  ASSERT_EQ(smelt_wasi_environ_sizes_get(wasi(), kResult, kResult + 4), WASI_OK);
  EXPECT_EQ(u64(kResult), 0U);
  EXPECT_EQ(smelt_wasi_fd_prestat_get(wasi(), kRoot, kResult), WASI_EBADF);
  EXPECT_EQ(read(0), "");
  EXPECT_EQ(write(1, "lost"), WASI_OK);
  EXPECT_EQ(u32(kResult), 4U);
  EXPECT_EQ(smelt_wasi_thread_spawn(wasi(), 0), UINT32_MAX);
  smelt_wasi_set_memory(wasi(), nullptr);
  EXPECT_EQ(smelt_wasi_random_get(wasi(), 0, 1), WASI_OUT_OF_BOUNDS);
}

TEST_F(Process, PassesArguments) {
  for (const char* argument : {"app", "", "é b"}) smelt_wasi_add_argument(wasi(), argument);
  ASSERT_EQ(smelt_wasi_args_sizes_get(wasi(), kResult, kResult + 4), WASI_OK);
  EXPECT_EQ(u32(kResult), 3U);
  EXPECT_EQ(u32(kResult + 4), 10U);
  ASSERT_EQ(smelt_wasi_args_get(wasi(), kResult, kBuffer), WASI_OK);
  EXPECT_EQ(text(kBuffer, 10), "app\0\0é b\0"s);
  EXPECT_EQ(u32(kResult + 8), kBuffer + 5);
  EXPECT_EQ(smelt_wasi_args_get(wasi(), kResult, kSize - 9), WASI_OUT_OF_BOUNDS);
}

TEST_F(Process, KeepsAVariablesLastValue) {
  smelt_wasi_set_variable(wasi(), "AB", "1");
  smelt_wasi_set_variable(wasi(), "A", "2");
  smelt_wasi_set_variable(wasi(), "AB", "x=y");
  EXPECT_EQ(smelt_wasi_set_variable(wasi(), "A=", ""), EINVAL);
  ASSERT_EQ(smelt_wasi_environ_sizes_get(wasi(), kResult, kResult + 4), WASI_OK);
  EXPECT_EQ(u32(kResult), 2U);
  ASSERT_EQ(smelt_wasi_environ_get(wasi(), kResult + 8, kBuffer), WASI_OK);
  EXPECT_EQ(text(kBuffer, u32(kResult + 4)), "A=2\0AB=x=y\0"s);
}

TEST_F(Process, ReadsClocks) {
  const auto host = std::chrono::system_clock::now().time_since_epoch();
  EXPECT_GE(now(WASI_CLOCK_REALTIME), static_cast<std::uint64_t>(host / 1ns));
  for (std::uint32_t clock = 0; clock < 4; clock++) {
    ASSERT_EQ(smelt_wasi_clock_res_get(wasi(), clock, kResult), WASI_OK);
    EXPECT_GT(u64(kResult), 0U);
  }
  EXPECT_EQ(smelt_wasi_clock_time_get(wasi(), 4, 0, kResult), WASI_EINVAL);
}

TEST_F(Process, FillsExactlyTheRandomBuffer) {
  ASSERT_EQ(smelt_wasi_random_get(wasi(), kBuffer, 4096), WASI_OK);
  EXPECT_NE(text(kBuffer + 4064, 32), std::string(32, '\0'));
  EXPECT_EQ(u64(kBuffer + 4096), 0U);
}

TEST_F(Process, ExitsYieldsAndSendsNoSignal) {
  EXPECT_EQ(smelt_protect([](void* context) { smelt_wasi_proc_exit(context, 42); }, wasi()),
            SMELT_EXITED);
  EXPECT_EQ(smelt_wasi_exit_code(wasi()), 42U);
  EXPECT_EQ(smelt_wasi_sched_yield(wasi()), WASI_OK);
  EXPECT_EQ(smelt_wasi_proc_raise(wasi(), 9), WASI_ENOTSUP);
}

TEST_F(Process, RedirectsStreamsToCallbacks) {
  std::string output;
  const auto collect = [](void* user, void* bytes, std::size_t size) {
    static_cast<std::string*>(user)->append(static_cast<char*>(bytes), size);
    return static_cast<std::ptrdiff_t>(size);
  };
  const auto refuse = [](void*, void*, std::size_t) -> std::ptrdiff_t { return -ENOSPC; };
  ASSERT_EQ(smelt_wasi_set_stream_callback(wasi(), 1, collect, &output), 0);
  ASSERT_EQ(smelt_wasi_set_stream_callback(wasi(), 2, refuse, nullptr), 0);
  const std::uint32_t parts = put_vectors({{put("ab"), 2}, {put("c"), 1}});
  ASSERT_EQ(smelt_wasi_fd_write(wasi(), 1, parts, 2, kResult), WASI_OK);
  EXPECT_EQ(output, "abc");
  EXPECT_EQ(write(2, "x"), WASI_ENOSPC);
}

TEST_F(Process, AStreamGivesNoHoldOnWhatIsBehindIt) {
  const TempDir directory;
  write_file(directory / "file", "private");
  const int fd = ::open(directory.path().c_str(), O_RDONLY);
  ASSERT_EQ(smelt_wasi_set_stream(wasi(), 0, fd), 0);
  EXPECT_EQ(try_open("file", 0, kRead, 0, 0).error, WASI_ENOTDIR);
  EXPECT_EQ(smelt_wasi_fd_readdir(wasi(), 0, kBuffer, 99, 0, kResult), WASI_ENOTDIR);
  EXPECT_EQ(smelt_wasi_fd_seek(wasi(), 0, 0, WASI_SEEK_SET, kResult), WASI_ESPIPE);
  EXPECT_EQ(smelt_wasi_fd_fdstat_set_flags(wasi(), 0, WASI_FD_APPEND), WASI_ENOTSUP);
  EXPECT_EQ(smelt_wasi_fd_filestat_set_size(wasi(), 0, 0), WASI_EBADF);
  EXPECT_EQ(smelt_wasi_fd_close(wasi(), 0), WASI_OK);
  EXPECT_EQ(close(fd), 0);
}

TEST_F(Process, ReportsAClosedPipe) {
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  smelt_wasi_set_stream(wasi(), 1, pipe_[1]);
  close_pipe(0);
  EXPECT_EQ(write(1, "x"), WASI_EPIPE);
  std::signal(SIGPIPE, previous);
}

TEST_F(Process, AReadOutlastsSignalsAndANonBlockingHostStream) {
  struct sigaction interrupt{};
  struct sigaction previous{};
  interrupt.sa_handler = [](int) {};
  sigaction(SIGUSR1, &interrupt, &previous);
  smelt_wasi_set_stream(wasi(), 0, pipe_[0]);
  for (const int flags : {0, O_NONBLOCK}) {
    fcntl(pipe_[0], F_SETFL, flags);
    const std::jthread writer([this, reader = pthread_self()] {
      for (int i = 0; i < 10; i++) {
        std::this_thread::sleep_for(1ms);
        pthread_kill(reader, SIGUSR1);
      }
      EXPECT_EQ(::write(pipe_[1], "late", 4), 4);
    });
    EXPECT_EQ(read(0), "late");
  }
  sigaction(SIGUSR1, &previous, nullptr);
}

TEST_F(Process, PollSleepsUntilTheFirstClock) {
  const std::uint64_t start = now(WASI_CLOCK_MONOTONIC);
  subscribe(WASI_EVENT_CLOCK, WASI_CLOCK_MONOTONIC, UINT64_MAX);
  subscribe(WASI_EVENT_CLOCK, WASI_CLOCK_MONOTONIC, 2'000'000);
  EXPECT_EQ(poll(), Fired{2});
  EXPECT_GE(now(WASI_CLOCK_MONOTONIC), start + 2'000'000);

  const std::uint64_t deadline = now(WASI_CLOCK_REALTIME) + 2'000'000;
  subscribe(WASI_EVENT_CLOCK, WASI_CLOCK_REALTIME, deadline, WASI_CLOCK_ABSOLUTE);
  EXPECT_EQ(poll(), Fired{1});
  EXPECT_GE(now(WASI_CLOCK_REALTIME), deadline);
  EXPECT_EQ(smelt_wasi_poll_oneoff(wasi(), kSubscriptions, kBuffer, 0, kResult), WASI_EINVAL);
}

TEST_F(Process, PollReportsReadinessHangUpsAndBadDescriptors) {
  smelt_wasi_set_stream(wasi(), 0, pipe_[0]);
  subscribe(WASI_EVENT_READ, 0);
  subscribe(WASI_EVENT_WRITE, 1);
  subscribe(WASI_EVENT_READ, 99);
  EXPECT_EQ(poll(), (Fired{2, 3}));
  EXPECT_EQ(u32(kBuffer + WASI_EVENT_SIZE + 8), WASI_EBADF | WASI_EVENT_READ << 16U);

  ASSERT_EQ(::write(pipe_[1], "abc", 3), 3);
  close_pipe(1);
  subscribe(WASI_EVENT_READ, 0);
  EXPECT_EQ(poll(), Fired{1});
  EXPECT_EQ(u64(kBuffer + 16), 3U);
  EXPECT_EQ(u32(kBuffer + 24), WASI_EVENT_HANGUP);
}

TEST_F(Process, PollFindsAStoredFileReadyHoweverItWasOpened) {
  const TempDir directory;
  write_file(directory / "file", "0123456789");
  grant(directory.path());
  const std::pair<std::uint32_t, std::uint64_t> files[] = {{open("file", 0, kRead), 10},
                                                           {open("file", 0, kWrite), 0},
                                                           {open("file", 0, 0), 0},
                                                           {kRoot, 0}};
  for (const auto& [fd, readable] : files) {
    subscribe(WASI_EVENT_READ, fd);
    subscribe(WASI_EVENT_WRITE, fd);
    EXPECT_EQ(poll(), (Fired{1, 2}));
    EXPECT_EQ(u32(kBuffer + 8), WASI_EVENT_READ << 16U) << fd;
    EXPECT_EQ(u64(kBuffer + 16), readable) << fd;
    EXPECT_EQ(u32(kBuffer + WASI_EVENT_SIZE + 8), WASI_EVENT_WRITE << 16U) << fd;
  }

  const std::uint32_t fd = open("file");
  ASSERT_EQ(smelt_wasi_fd_fdstat_set_rights(wasi(), fd, kRead, 0), WASI_OK);
  subscribe(WASI_EVENT_READ, fd);
  EXPECT_EQ(poll(), Fired{1});
  EXPECT_EQ(u32(kBuffer + 8), WASI_ENOTCAPABLE | WASI_EVENT_READ << 16U);
}

TEST_F(Process, PollCountsWhatIsLeftOfAFile) {
  constexpr std::uint64_t kLarge = 5ULL << 30;
  const TempDir directory;
  write_file(directory / "sparse", "");
  fs::resize_file(directory / "sparse", kLarge);
  grant(directory.path());
  const std::uint32_t fd = open("sparse");
  for (const std::uint64_t position : {std::uint64_t{3}, kLarge, kLarge + 3}) {
    ASSERT_EQ(smelt_wasi_fd_seek(wasi(), fd, position, WASI_SEEK_SET, kResult), WASI_OK);
    subscribe(WASI_EVENT_READ, fd);
    EXPECT_EQ(poll(), Fired{1});
    EXPECT_EQ(u64(kBuffer + 16), position < kLarge ? kLarge - position : 0);
  }
}

TEST_F(Process, PollTakesMoreSubscriptionsThanTheHostHasDescriptors) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  smelt_wasi_set_stream(wasi(), 0, ends[0]);
  smelt_wasi_set_stream(wasi(), 1, ends[0]);
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
  const rlimit low{32, limit.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &low), 0);
  for (int i = 0; i < 99; i++) subscribe(WASI_EVENT_READ, 0);
  subscribe(WASI_EVENT_WRITE, 1);
  EXPECT_EQ(poll(), Fired{100});
  setrlimit(RLIMIT_NOFILE, &limit);
  for (const int fd : ends) close(fd);
}

TEST_F(Process, ServesAConnection) {
  std::uint16_t port = 0;
  ASSERT_EQ(smelt_wasi_add_listener(wasi(), listen_on_loopback(&port)), 0);
  ASSERT_EQ(smelt_wasi_fd_fdstat_set_flags(wasi(), 3, WASI_FD_NONBLOCK), WASI_OK);
  EXPECT_EQ(smelt_wasi_sock_accept(wasi(), 3, 0, kResult), WASI_EAGAIN);

  const int client = connect_to_loopback(port);
  ASSERT_EQ(::write(client, "ping", 4), 4);
  subscribe(WASI_EVENT_READ, 3);
  ASSERT_EQ(poll(), Fired{1});
  ASSERT_EQ(smelt_wasi_sock_accept(wasi(), 3, 0, kResult), WASI_OK);
  const std::uint32_t fd = u32(kResult);
  const std::uint32_t into = put_vectors({{kBuffer, 2}});
  ASSERT_EQ(smelt_wasi_sock_recv(wasi(), fd, into, 1, WASI_RECEIVE_PEEK, kResult, kResult + 4), 0U);
  EXPECT_EQ(text(kBuffer, u32(kResult)), "pi");
  EXPECT_EQ(read(fd), "ping");
  const std::uint32_t reply = put_vectors({{put("pong"), 4}});
  ASSERT_EQ(smelt_wasi_sock_send(wasi(), fd, reply, 1, 0, kResult), WASI_OK);
  ASSERT_EQ(smelt_wasi_sock_shutdown(wasi(), fd, WASI_SHUT_WRITE), WASI_OK);
  EXPECT_EQ(write(fd, "x"), WASI_EPIPE);

  std::string received(8, '\0');
  EXPECT_EQ(::read(client, received.data(), 8), 4);
  EXPECT_EQ(::read(client, received.data(), 8), 0);
  EXPECT_STREQ(received.c_str(), "pong");
  close(client);
  EXPECT_EQ(smelt_wasi_sock_shutdown(wasi(), 1, WASI_SHUT_READ), WASI_ENOTSOCK);
  EXPECT_EQ(smelt_wasi_sock_send(wasi(), 1, reply, 1, 0, kResult), WASI_ENOTSOCK);
}

TEST_F(Process, ResolvesImportsByTheirWholeNames) {
  EXPECT_STREQ(resolve("wasi_snapshot_preview1", "fd_seek").as.func.signature, "iIii:i");
  EXPECT_EQ(resolve("wasi", "thread-spawn").kind, SMELT_FUNC);
  EXPECT_EQ(resolve("env", "fd_seek").kind, SMELT_MISSING);
  EXPECT_EQ(resolve("wasi_snapshot_preview1", "fd_seek\0x"sv).kind, SMELT_MISSING);
}

TEST_F(Process, ABadPointerTrapsAndLeavesNothingHeld) {
  const TempDir directory;
  make_directories(directory / "a/b");
  const int descriptors = count_host_descriptors();
  grant(directory.path());
  smelt_wasi_trace(wasi(), pipe_[1]);
  const smelt_func func = resolve("wasi_snapshot_preview1", "path_filestat_get").as.func;
  std::uint32_t result = kSize;
  auto call = [&] {
    const auto code = reinterpret_cast<decltype(&smelt_wasi_path_filestat_get)>(func.code);
    code(func.context, kRoot, 0, put("a/b"), 3, result);
  };
  const auto body = [](void* self) { (*static_cast<decltype(call)*>(self))(); };
  EXPECT_EQ(smelt_protect(body, &call), SMELT_TRAP_MEMORY_BOUNDS);
  EXPECT_STREQ(smelt_last_message(), "out of bounds memory access by path_filestat_get");
  result = 4;
  EXPECT_EQ(smelt_protect(body, &call), SMELT_TRAP_MEMORY_BOUNDS);
  EXPECT_STREQ(smelt_last_message(), "misaligned memory access by path_filestat_get");
  EXPECT_EQ(smelt_wasi_fd_close(wasi(), kRoot), WASI_OK);
  EXPECT_EQ(count_host_descriptors(), descriptors);
  smelt_wasi_set_stream(wasi(), 0, pipe_[0]);
  EXPECT_TRUE(read(0).ends_with("result=0x4) = trap\n"));
}

TEST_F(Process, LongPathsCannotPushTheResultOutOfTheTrace) {
  smelt_wasi_trace(wasi(), pipe_[1]);
  const smelt_func func = resolve("wasi_snapshot_preview1", "path_link").as.func;
  const auto call = reinterpret_cast<decltype(&smelt_wasi_path_link)>(func.code);
  const std::uint32_t path = put(std::string(999, '\x1b'));
  call(func.context, UINT32_MAX, UINT32_MAX, path, 999, UINT32_MAX, path, 999);
  smelt_wasi_set_stream(wasi(), 0, pipe_[0]);
  EXPECT_TRUE(read(0, 4096).ends_with(") = EBADF\n"));
}

TEST_F(Process, TracesACallWithItsPathEscaped) {
  smelt_wasi_trace(wasi(), pipe_[1]);
  const smelt_func func = resolve("wasi_snapshot_preview1", "path_filestat_get").as.func;
  const auto call = reinterpret_cast<decltype(&smelt_wasi_path_filestat_get)>(func.code);
  EXPECT_EQ(call(func.context, 7, 1, put("a\x1b\""), 3, 16), WASI_EBADF);
  smelt_wasi_set_stream(wasi(), 0, pipe_[0]);
  EXPECT_EQ(read(0),
            R"(wasi: path_filestat_get(fd=7, lookup=0x1, path="a\x1b\"", result=0x10) = EBADF)"
            "\n");
}

}  // namespace
}  // namespace smelt
