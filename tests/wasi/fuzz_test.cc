// Calls every WASI function with hostile arguments, under the address and undefined-behaviour
// sanitizers. SMELT_FUZZ_ROUNDS lengthens the run, and SMELT_FUZZ_SEED picks its first round.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>
#include <set>
#include <sstream>
#include <thread>
#include <utility>

#include "support/temp_dir.h"
#include "tests/wasi/guest.h"

namespace smelt {
namespace {

using namespace std::literals;
using Arguments = std::vector<std::uint64_t>;

// Stands for the error of a call that trapped on a pointer.
constexpr std::uint32_t kTrapped = WASI_ENOTCAPABLE + 1;

template <auto Function>
struct Caller;

// Calls a resolved import, which has the type of `Function`, and returns its error.
template <typename Result, typename... Parameters, Result (*Function)(void*, Parameters...)>
struct Caller<Function> {
  static std::uint32_t call(const smelt_func& func, const Arguments& arguments) {
    const auto code = reinterpret_cast<decltype(Function)>(func.code);
    auto invoke = [&]<std::size_t... I>(std::index_sequence<I...>) {
      return code(func.context, static_cast<Parameters>(arguments.at(I))...);
    };
    std::uint32_t error = WASI_OK;
    auto run = [&] {
      if constexpr (std::is_void_v<Result>) {
        invoke(std::index_sequence_for<Parameters...>());
      } else {
        error = invoke(std::index_sequence_for<Parameters...>());
      }
    };
    const auto body = [](void* self) { (*static_cast<decltype(run)*>(self))(); };
    const smelt_status status = smelt_protect(body, &run);
    if (status == SMELT_TRAP_MEMORY_BOUNDS) return kTrapped;
    return status == (std::is_void_v<Result> ? SMELT_EXITED : SMELT_OK) ? error : UINT32_MAX;
  }
};

struct Function {
  std::string_view module;
  std::string_view name;
  const char* parameters;
  std::uint32_t (*call)(const smelt_func&, const Arguments&);
};

constexpr std::array kFunctions = {
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) \
  Function{module, name, parameters, Caller<smelt_wasi_##function>::call},
#include "wasi/functions.def"
};

constexpr std::string_view kSecret = "7f3a-classified";

// Mostly plausible arguments, so that calls get far, with the extremes mixed in.
class Attacker {
 public:
  Attacker(Guest& guest, unsigned seed, fs::path outside, std::uint32_t region = 0)
      : guest_(guest), random_(seed), outside_(std::move(outside)), region_(region) {}

  const Function& choose() {
    for (;;) {
      const Function& function = kFunctions.at(below(kFunctions.size()));
      // Closing ends the fun early, and syncing is slow.
      const bool rare = function.name == "fd_close" || function.name == "fd_renumber" ||
                        function.name == "fd_fdstat_set_rights" || function.name.ends_with("sync");
      if (!rare || below(10) == 0) return function;
    }
  }

  std::uint32_t call(const Function& function) {
    Arguments arguments;
    std::istringstream names(function.parameters);
    next_ = region_ + kRegionSize / 2;
    for (std::string name; names >> name;) add(name, arguments);
    if (function.name == "poll_oneoff")
      prepare_poll(arguments, function.module == "wasi_unstable" ? WASI_PREVIEW_0 : WASI_PREVIEW_1);
    const bool accepts = function.name == "sock_accept";
    if (function.name.starts_with("sock_") && below(2) == 0) {
      arguments[0] = accepts ? kListener : connection_;
    }
    smelt_import import{};
    import.module = {function.module.data(), static_cast<std::uint32_t>(function.module.size())};
    import.name = {function.name.data(), static_cast<std::uint32_t>(function.name.size())};
    const std::uint32_t error =
        function.call(smelt_wasi_resolve(guest_.wasi(), &import).as.func, arguments);
    if (accepts && error == WASI_OK)
      connection_ = guest_.u32(static_cast<std::uint32_t>(arguments[2]));
    return error;
  }

 private:
  // Results go in the first half of the region, and paths and lists in the second.
  static constexpr std::uint32_t kRegionSize = Guest::kSize / 2;
  static constexpr std::uint32_t kListener = kRoot + 2;  // after the two directories

  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(random_() % bound); }

  std::uint64_t extreme() {
    static constexpr std::array<std::uint64_t, 9> kEdges = {0,         Guest::kSize, 0x20000000,
                                                            0x5555556, INT32_MAX,    UINT32_MAX,
                                                            INT64_MAX, UINT64_MAX,   1ULL << 33};
    return below(5) == 0 ? random_() : kEdges.at(below(kEdges.size())) + below(5) - 2;
  }

  std::uint64_t number(std::size_t usual) { return below(12) == 0 ? extreme() : below(usual); }
  std::uint64_t pointer() {
    if (below(12) == 0) return extreme();
    return region_ + (below(12) == 0 ? below(4096) : below(512) * 8);
  }

  std::uint32_t reserve(std::size_t size) {
    return std::exchange(next_, next_ + static_cast<std::uint32_t>((size + 7) / 8 * 8));
  }

  // Even unconfined, these name only places in the scratch tree.
  std::string path() {
    static constexpr std::array kNames = {
        "dir"sv, "file"sv,     "new"sv,     "x"sv,      "."sv,    ".."sv,   "up"sv,     "out"sv,
        "dir"sv, "absolute"sv, "outside"sv, "secret"sv, "loop"sv, "a\0b"sv, "frozen"sv, "\xff"sv};
    if (below(60) == 0) return std::string(below(5000), 'x');
    if (below(3) == 0) return std::string(kNames.at(below(4)));
    static constexpr std::array kEscapes = {"out/secret", "../outside/new", "dir/secret",
                                            "up/frozen/file", "absolute/secret"};
    if (below(8) == 0) return kEscapes.at(below(kEscapes.size()));
    std::string text(below(30) == 0 ? outside_.string() : kNames.at(below(kNames.size())));
    for (int i = 0; i < 3 && below(2) == 0; i++) {
      text.append("/").append(kNames.at(below(kNames.size())));
    }
    return below(8) == 0 ? text + "/" : text;
  }

  void add(const std::string& name, Arguments& arguments) {
    if (name[0] == '$') {
      // The usual names are soon taken, and a link needs a free one.
      const bool fresh = name == "$new_path" && below(2) == 0;
      const std::string text = fresh ? "fresh" + std::to_string(below(1000)) : path();
      const std::uint32_t address = reserve(text.size());
      std::ranges::copy(text, guest_.at(address));
      arguments.push_back(below(30) == 0 ? UINT32_MAX - below(4) : address);
      arguments.push_back(below(30) == 0 ? UINT32_MAX - below(4) : text.size());
    } else if (name == "*vectors") {
      const std::uint32_t address = reserve(std::size_t{8} * WASI_IOVEC_SIZE);
      for (std::uint32_t i = 0; i < 8; i++) {
        wasi_store64(guest_.at(address + i * 8), (pointer() & UINT32_MAX) | number(99) << 32);
      }
      arguments.push_back(below(12) == 0 ? extreme() : address);
    } else if (name[0] == '*') {
      arguments.push_back(pointer());
    } else if (name.ends_with("fd") || name == "to") {
      arguments.push_back(below(2) == 0 ? kRoot : number(12));
    } else if (name == "size" || name == "%rights" || name == "%inheriting") {
      arguments.push_back(below(4) == 0 ? 0 : number(512));
    } else {
      arguments.push_back(number(name == "%lookup" || below(2) == 0 ? 2 : 9));
    }
  }

  // The first subscription is due at once, so that the call cannot block.
  void prepare_poll(Arguments& arguments, wasi_preview preview) {
    const std::uint32_t size = wasi_subscription_size(preview);
    const std::uint32_t list = reserve(std::size_t{9} * size);
    std::memset(guest_.at(list), 0, size);
    for (std::uint32_t i = 1; i < 9; i++) {
      std::uint8_t* record = guest_.at(list + i * size);
      wasi_store64(record + 8, number(3));
      wasi_store64(record + 16, number(below(2) == 0 ? 2 : 12));
      if (preview == WASI_PREVIEW_0) wasi_store64(record + 24, number(2));
      wasi_store64(record + size - 24, extreme());
      wasi_store64(record + size - 8, number(2));
    }
    arguments[0] = below(12) == 0 ? UINT32_MAX - below(99) : list;
  }

  Guest& guest_;
  std::mt19937_64 random_;
  fs::path outside_;
  std::uint32_t region_;
  std::uint32_t next_ = 0;
  std::uint32_t connection_ = kListener;  // the latest that was accepted
};

// The scratch tree: a writable grant, a read-only one, and a watched directory beside them.
class Target {
 public:
  Target() {
    for (const fs::path& grant : {base_ / "inside", base_ / "frozen"}) {
      make_directories(grant / "dir");
      write_file(grant / "file", "file");
      fs::create_symlink("..", grant / "up");
      fs::create_symlink("../outside", grant / "out");
      fs::create_symlink("../../outside/secret", grant / "dir/secret");
      fs::create_symlink("loop", grant / "loop");
      fs::create_symlink(outside(), grant / "absolute");
    }
    make_directories(outside());
    write_file(outside() / "secret", kSecret);
    write_file(outside() / kSecret, "");
    constexpr std::uint32_t kChanges = IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE;
    watch(outside(), IN_ALL_EVENTS);
    watch(outside() / "secret", IN_ALL_EVENTS);
    watch(base_, IN_CREATE | IN_DELETE | IN_MOVE);
    for (const char* name : {"frozen", "frozen/dir", "frozen/file"}) watch(base_ / name, kChanges);
  }
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target() {
    for (const int fd : {watcher_, client_, sink_}) close(fd);
  }

  [[nodiscard]] fs::path outside() const { return base_ / "outside"; }

  void admit(Guest& guest, unsigned seed) {
    guest.grant(base_ / "inside");
    guest.grant(base_ / "frozen", SMELT_WASI_READ_ONLY);
    std::uint16_t port = 0;
    const int listener = listen_on_loopback(&port);
    const timeval moment{0, 1};  // accepted sockets inherit these, so no call blocks for long
    setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &moment, sizeof moment);
    setsockopt(listener, SOL_SOCKET, SO_SNDTIMEO, &moment, sizeof moment);
    client_ = connect_to_loopback(port);
    EXPECT_EQ(write(client_, "hello", 5), 5);
    smelt_wasi_add_listener(guest.wasi(), listener);
    smelt_wasi_add_argument(guest.wasi(), "fuzz");
    smelt_wasi_set_variable(guest.wasi(), "NAME", "value");
    smelt_wasi_set_stream(guest.wasi(), 2, sink_);
    smelt_wasi_limit_descriptors(guest.wasi(), 12);
    if (seed % 2 == 0) smelt_wasi_use_portable_resolver(guest.wasi());
    if (seed % 3 == 0) smelt_wasi_trace(guest.wasi(), sink_);
  }

  [[nodiscard]] bool touched() const {
    std::array<char, 4096> events{};
    return read(watcher_, events.data(), events.size()) > 0;
  }

  // Whether the secret's text, or the inode of something outside, has reached the guest.
  [[nodiscard]] bool leaked_to(Guest& guest) const {
    const auto holds = [&](const void* bytes, std::size_t size) {
      return memmem(guest.at(0), Guest::kSize, bytes, size) != nullptr;
    };
    for (const fs::path& path : {base_, outside(), outside() / "secret"}) {
      struct stat status{};
      EXPECT_EQ(stat(path.c_str(), &status), 0);
      std::array<std::uint8_t, 16> identity{};
      wasi_store64(identity.data(), status.st_dev);
      wasi_store64(identity.data() + 8, status.st_ino);
      if (holds(identity.data(), identity.size())) return true;
    }
    return holds(kSecret.data(), kSecret.size());
  }

 private:
  void watch(const fs::path& path, std::uint32_t events) const {
    EXPECT_GE(inotify_add_watch(watcher_, path.c_str(), events), 0);
  }

  TempDir scratch_;
  fs::path base_ = scratch_ / "a/b/c/d/e/f/g/h";
  int watcher_ = inotify_init1(IN_NONBLOCK);
  int sink_ = open("/dev/null", O_WRONLY);
  int client_ = -1;
};

class Fuzz : public testing::Test {
 protected:
  // A hostile length must not fill the disk.
  Fuzz() {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{16 << 20, 16 << 20};
    EXPECT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  }

  static unsigned setting(const char* name, const char* fallback) {
    return static_cast<unsigned>(std::stoul(environment_variable(name).value_or(fallback)));
  }

  unsigned first_ = setting("SMELT_FUZZ_SEED", "0");
  unsigned rounds_ = setting("SMELT_FUZZ_ROUNDS", "40");
};

TEST_F(Fuzz, TheWatchNoticesARead) {
  const Target target;
  Guest guest;
  guest.grant(target.outside());
  EXPECT_FALSE(target.leaked_to(guest));
  EXPECT_EQ(guest.read(guest.open("secret")), kSecret);
  EXPECT_TRUE(target.touched());
  EXPECT_TRUE(target.leaked_to(guest));
}

TEST_F(Fuzz, HostileCallsStayInside) {
  const int descriptors = count_host_descriptors();
  std::set<std::string_view> succeeded = {"proc_raise", "thread-spawn"};  // they never do here
  std::set<std::string_view> trapped;
  for (unsigned seed = first_; seed < first_ + rounds_; seed++) {
    {
      Target target;
      Guest guest;
      target.admit(guest, seed);
      Attacker attacker(guest, seed, target.outside());
      for (int step = 0; step < 2000; step++) {
        const Function& function = attacker.choose();
        const std::uint32_t error = attacker.call(function);
        if (error == WASI_OK) succeeded.insert(function.name);
        if (error == kTrapped) trapped.insert(function.name);
        const bool reads = function.name.find("read") != std::string_view::npos ||
                           function.name.ends_with("filestat_get");
        ASSERT_TRUE(error <= kTrapped || function.name == "thread-spawn");
        ASSERT_NE(error, WASI_EFAULT) << function.name;
        ASSERT_FALSE(target.touched() || (reads && error == WASI_OK && target.leaked_to(guest)))
            << "seed " << seed << ", step " << step << ", " << function.name;
      }
    }
    ASSERT_EQ(count_host_descriptors(), descriptors) << "seed " << seed;
  }
  if (rounds_ < 40) return;
  for (const Function& function : kFunctions) {
    EXPECT_TRUE(succeeded.contains(function.name)) << function.name << " never got to work";
    const bool follows_pointers =
        std::strpbrk(function.parameters, "*$") != nullptr && function.name != "thread-spawn";
    EXPECT_EQ(trapped.contains(function.name), follows_pointers) << function.name;
  }
}

// Two threads share the descriptors, and one may overwrite the other's arguments during a call.
TEST_F(Fuzz, RacingCallsStayInside) {
  const int descriptors = count_host_descriptors();
  for (unsigned seed = first_; seed < first_ + rounds_ / 4; seed++) {
    {
      Target target;
      Guest guest;
      target.admit(guest, seed);
      const auto attack = [&](std::uint32_t half) {
        Attacker attacker(guest, seed * 2 + half, target.outside(), half * Guest::kSize / 2);
        for (int step = 0; step < 2000; step++) {
          const Function& function = attacker.choose();
          // Overwritten subscriptions could wait for ever.
          if (function.name != "poll_oneoff") attacker.call(function);
        }
      };
      std::thread other(attack, 1);
      attack(0);
      other.join();
      ASSERT_FALSE(target.touched() || target.leaked_to(guest)) << "seed " << seed;
    }
    ASSERT_EQ(count_host_descriptors(), descriptors) << "seed " << seed;
  }
}

}  // namespace
}  // namespace smelt
