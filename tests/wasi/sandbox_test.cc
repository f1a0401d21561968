// Path confinement, under each resolver and with the two compared.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <random>
#include <thread>

#include "support/temp_dir.h"
#include "tests/wasi/guest.h"

namespace smelt {
namespace {

using namespace std::literals;

// A granted directory full of links, beside one that must stay out of reach.
class World {
 public:
  explicit World(bool portable, smelt_wasi_access access = SMELT_WASI_READ_WRITE) {
    make_directories(inside / "dir/sub");
    make_directories(outside / "empty");
    write_file(outside / "secret", "secret");
    write_file(inside / "file", "file");
    write_file(inside / "dir/secret", "harmless");
    fs::create_symlink("file", inside / "to_file");
    fs::create_symlink("dir/sub/", inside / "to_sub");
    fs::create_symlink("../to_file", inside / "dir/chain");
    fs::create_symlink("missing", inside / "dangling");
    fs::create_symlink("loop", inside / "loop");
    fs::create_symlink("..", inside / "up");
    fs::create_symlink("../outside", inside / "out");
    fs::create_symlink("out", inside / "out_chain");
    fs::create_symlink("../outside/secret", inside / "to_secret");
    fs::create_symlink("../outside/new", inside / "to_new");
    fs::create_symlink(outside, inside / "absolute");
    guest.grant(inside, access);
    if (portable) smelt_wasi_use_portable_resolver(guest.wasi());
  }

  TempDir scratch;
  fs::path inside = scratch / "a/b/c/inside";
  fs::path outside = scratch / "a/b/c/outside";
  Guest guest;
};

class Sandbox : public testing::TestWithParam<bool>, public World {
 protected:
  Sandbox() : World(GetParam()) {}

  void TearDown() override {
    EXPECT_EQ(describe_tree(outside), before_);
    EXPECT_EQ(fs::last_write_time(outside / "secret"), written_);
  }

 private:
  std::map<std::string, std::string> before_ = describe_tree(outside);
  fs::file_time_type written_ = fs::last_write_time(outside / "secret");
};

INSTANTIATE_TEST_SUITE_P(Resolvers, Sandbox, testing::Bool(),
                         [](const auto& test) { return test.param ? "Walk" : "Kernel"; });

TEST_P(Sandbox, NoCallPassesThroughAWayOut) {
  const int descriptors = count_host_descriptors();
  for (const std::string& way :
       {"../outside"s, "dir/../../outside"s, "dir//./sub/../../../outside"s, "out"s, "out_chain"s,
        "up/outside"s, "absolute"s, "to_sub/../../../outside"s, outside.string()}) {
    SCOPED_TRACE(way);
    const std::string secret = way + "/secret";
    const std::string fresh = way + "/new";
    const std::vector<std::uint32_t> errors = {
        guest.try_open(secret).error,
        guest.try_open(fresh, WASI_OPEN_CREATE, kWrite).error,
        guest.try_open(way, WASI_OPEN_DIRECTORY).error,
        guest.try_open(way + "/", 0, kRead, 0).error,
        guest.stat(secret, 0),
        guest.stat(way),
        guest.stat(way + "/", 0),
        guest.stat(way + "/.", 0),
        guest.touch(secret),
        guest.touch(way + "/", 0),
        guest.readlink(secret),
        guest.readlink(way + "/"),
        guest.mkdir(fresh),
        guest.rmdir(way + "/empty"),
        guest.unlink(secret),
        guest.symlink("x", fresh),
        guest.link(secret, "stolen"),
        guest.link("file", fresh),
        guest.rename(secret, "stolen"),
        guest.rename("file", secret),
    };
    EXPECT_EQ(errors, std::vector<std::uint32_t>(errors.size(), WASI_EPERM));
  }
  EXPECT_EQ(count_host_descriptors(), descriptors);
}

TEST_P(Sandbox, TheParentIsOutsideEvenOnTheWayBackIn) {
  for (const char* path : {"..", "../", "dir/../..", "../inside/file", "up/inside/file"}) {
    EXPECT_EQ(guest.try_open(path).error, WASI_EPERM) << path;
    EXPECT_EQ(guest.stat(path, 0), WASI_EPERM) << path;
  }
  EXPECT_EQ(guest.try_open("../file", 0, kRead, kFollow, guest.open("dir")).error, WASI_EPERM);
}

TEST_P(Sandbox, AFinalLinkIsNotFollowedOut) {
  EXPECT_EQ(guest.try_open("to_secret").error, WASI_EPERM);
  EXPECT_EQ(guest.try_open("to_secret", 0, kRead, 0).error, WASI_ELOOP);
  EXPECT_EQ(guest.try_open("to_new", WASI_OPEN_CREATE, kWrite).error, WASI_EPERM);
  EXPECT_EQ(guest.stat("to_secret"), WASI_EPERM);
  EXPECT_EQ(guest.touch("to_secret"), WASI_EPERM);
  EXPECT_EQ(guest.link("to_secret", "hard", kFollow), WASI_EPERM);
  EXPECT_EQ(guest.readlink("absolute"), WASI_EPERM);
  EXPECT_EQ(guest.rmdir("out/"), WASI_ENOTDIR);
  EXPECT_EQ(guest.rename("out/", "moved"), WASI_ENOTDIR);
  EXPECT_EQ(guest.mkdir("to_new/"), WASI_EEXIST);
  // These act on the link itself.
  EXPECT_EQ(guest.touch("to_secret", 0), WASI_OK);
  EXPECT_EQ(guest.link("to_secret", "hard"), WASI_OK);
  EXPECT_EQ(guest.try_open("hard").error, WASI_EPERM);
  EXPECT_EQ(guest.unlink("to_secret"), WASI_OK);
}

TEST_P(Sandbox, TheGuestsOwnLinksLeadNowhere) {
  EXPECT_EQ(guest.symlink(outside.string(), "mine"), WASI_EPERM);
  ASSERT_EQ(guest.symlink("../outside/secret", "dir/mine"), WASI_OK);
  EXPECT_EQ(guest.try_open("dir/mine").error, WASI_ENOENT);
  ASSERT_EQ(guest.rename("dir/mine", "mine"), WASI_OK);
  EXPECT_EQ(guest.try_open("mine").error, WASI_EPERM);
}

TEST_P(Sandbox, LinksThatStayInsideWork) {
  for (const char* path : {"dir/chain", "to_sub/../chain", "to_sub/../../file", "./dir/..//file"}) {
    EXPECT_EQ(guest.read(guest.open(path)), "file") << path;
    ASSERT_EQ(guest.stat(path), WASI_OK) << path;
    EXPECT_EQ(guest.u64(Guest::kResult + 32), 4U);
  }
  EXPECT_EQ(guest.write(guest.open("dangling", WASI_OPEN_CREATE, kWrite), "made"), WASI_OK);
  EXPECT_EQ(read_file(inside / "missing"), "made");
  EXPECT_EQ(guest.try_open("to_file/").error, WASI_ENOTDIR);
}

TEST_P(Sandbox, RefusesLoopsAndMalformedPaths) {
  EXPECT_EQ(guest.try_open("loop").error, WASI_ELOOP);
  EXPECT_EQ(guest.stat("loop"), WASI_ELOOP);
  EXPECT_EQ(guest.mkdir("loop/x"), WASI_ELOOP);
  EXPECT_EQ(guest.try_open("").error, WASI_ENOENT);
  EXPECT_EQ(guest.try_open("file\0/../x"sv).error, WASI_EINVAL);
  EXPECT_EQ(guest.symlink("file\0"sv, "x"), WASI_EINVAL);
  for (const std::size_t length : {300U, 4095U, 4096U, 9000U}) {
    EXPECT_EQ(guest.try_open(std::string(length, 'x')).error, WASI_ENAMETOOLONG);
  }
}

TEST_P(Sandbox, ADirectorySwappedForALinkDuringTheCallLeadsNowhere) {
  const std::jthread swapper([this](const std::stop_token& stop) {
    const fs::path directory = inside / "dir";
    const fs::path link = inside / "out";
    while (!stop.stop_requested()) {
      ASSERT_EQ(renameat2(AT_FDCWD, directory.c_str(), AT_FDCWD, link.c_str(), RENAME_EXCHANGE), 0);
    }
  });
  int reached = 0;
  int refused = 0;
  for (int round = 0; round < 5'000'000 && (reached < 1000 || refused < 1000); round++) {
    guest.touch("dir/secret");
    const Opened opened = guest.try_open(round % 2 == 0 ? "dir/secret" : "dir/sub/../secret");
    if (opened.error != WASI_OK) {
      refused++;
      continue;
    }
    reached++;
    ASSERT_EQ(guest.read(opened.fd), "harmless");
    smelt_wasi_fd_close(guest.wasi(), opened.fd);
  }
  EXPECT_GT(reached, 0);
  EXPECT_GT(refused, 0);
}

TEST_P(Sandbox, AReadOnlyGrantCannotBeChanged) {
  World world(GetParam(), SMELT_WASI_READ_ONLY);
  Guest& reader = world.guest;
  reader.grant(inside);
  const std::uint32_t writable = kRoot + 1;
  const auto before = describe_tree(world.inside);
  const std::uint32_t file = reader.open("file");
  const std::uint32_t directory = reader.open("dir", WASI_OPEN_DIRECTORY);
  const std::vector<std::uint32_t> errors = {
      reader.try_open("file", 0, kWrite).error,
      reader.try_open("file", WASI_OPEN_TRUNCATE).error,
      reader.try_open("new", WASI_OPEN_CREATE).error,
      reader.try_open("secret", 0, kWrite, 0, directory).error,
      reader.touch("file"),
      reader.mkdir("new"),
      reader.rmdir("dir/sub"),
      reader.unlink("file"),
      reader.symlink("file", "new"),
      reader.link("file", "alias", 0, writable),
      reader.rename("file", "taken", writable),
      smelt_wasi_path_rename(reader.wasi(), writable, reader.put("file"), 4, kRoot,
                             reader.put("file"), 4),
      smelt_wasi_fd_filestat_set_size(reader.wasi(), file, 0),
      smelt_wasi_fd_allocate(reader.wasi(), file, 0, 99),
      smelt_wasi_fd_filestat_set_times(reader.wasi(), file, 0, 0, WASI_SET_MODIFIED),
  };
  EXPECT_EQ(errors, std::vector<std::uint32_t>(errors.size(), WASI_EPERM));
  EXPECT_EQ(reader.read(file), "file");
  EXPECT_EQ(describe_tree(world.inside), before);
}

// A guest may make a call with only the runtime's reserve left. Linking by the walk goes deepest.
TEST_P(Sandbox, ACallNeedsLittleStack) {
  constexpr std::uint64_t kUnused = 0xa5a5a5a5a5a5a5a5;
  std::vector<std::uint64_t> stack(1U << 17, kUnused);
  struct Call {
    Guest* guest;
    const char* top;
  } call{&guest, nullptr};
  const auto body = [](void* argument) -> void* {
    Call& self = *static_cast<Call*>(argument);
    self.top = static_cast<const char*>(__builtin_frame_address(0));
    EXPECT_EQ(self.guest->link("to_sub/../chain", "to_sub/new", kFollow), WASI_OK);
    EXPECT_EQ(self.guest->write(1, "x"), WASI_OK);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstack(&attributes, stack.data(), stack.size() * sizeof kUnused), 0);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, body, &call), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  const auto deepest = std::ranges::find_if(stack, [](auto word) { return word != kUnused; });
  EXPECT_LT(call.top - reinterpret_cast<const char*>(&*deepest), 40 << 10);
}

std::string random_path(std::mt19937& random) {
  static constexpr std::array kNames = {"dir",  "sub", "file", "to_file", "to_sub",   "chain",
                                        "loop", "up",  "out",  "new",     "dangling", "absolute",
                                        ".",    "..",  "dir",  "x"};
  std::string path = kNames.at(random() % kNames.size());
  for (int i = 0; i < 3 && random() % 2 == 0; i++) {
    path += (random() % 8 == 0 ? "//"s : "/"s) + kNames.at(random() % kNames.size());
  }
  return random() % 6 == 0 ? path + "/" : path;
}

// One call's error, and for a successful open the kind and size of what it reached.
std::array<std::uint64_t, 3> random_call(Guest& guest, std::mt19937& random) {
  const std::string path = random_path(random);
  const std::string other = random_path(random);
  const auto lookup = static_cast<std::uint32_t>(random() % 2);
  switch (random() % 16) {
    case 0: return {guest.mkdir(path)};
    case 1: return {guest.rmdir(path)};
    case 2: return {guest.unlink(path)};
    case 3: return {guest.symlink(other, path)};
    case 4: return {guest.link(path, other, lookup)};
    case 5: return {guest.rename(path, other)};
    case 6: return {guest.readlink(path)};
    case 7: return {guest.stat(path, lookup)};
    default: break;
  }
  static constexpr std::array<std::uint32_t, 6> kFlags = {
      0, 0, 0, WASI_OPEN_DIRECTORY, WASI_OPEN_CREATE, WASI_OPEN_CREATE | WASI_OPEN_EXCLUSIVE};
  const std::uint32_t oflags = kFlags.at(random() % kFlags.size());
  const Opened opened = guest.try_open(path, oflags, random() % 4 == 0 ? kWrite : kRead, lookup);
  if (opened.error != WASI_OK) return {opened.error};
  smelt_wasi_fd_filestat_get(guest.wasi(), opened.fd, Guest::kResult);
  smelt_wasi_fd_close(guest.wasi(), opened.fd);
  return {WASI_OK, guest.u64(Guest::kResult + 16), guest.u64(Guest::kResult + 32)};
}

TEST(Resolvers, AgreeOnRandomCalls) {
  const int rounds = std::stoi(environment_variable("SMELT_FUZZ_ROUNDS").value_or("40"));
  for (int seed = 0; seed < rounds; seed++) {
    World kernel(false);
    World walk(true);
    std::mt19937 kernel_random(seed);
    std::mt19937 walk_random(seed);
    for (int step = 0; step < 500; step++) {
      std::mt19937 preview = walk_random;
      ASSERT_EQ(random_call(kernel.guest, kernel_random), random_call(walk.guest, walk_random))
          << "seed " << seed << ", step " << step << ", path " << random_path(preview);
    }
    auto expected = describe_tree(kernel.inside);
    for (auto& [name, description] : expected) {
      if (description == "link to " + kernel.outside.string()) {
        description = "link to " + walk.outside.string();
      }
    }
    ASSERT_EQ(describe_tree(walk.inside), expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace smelt
