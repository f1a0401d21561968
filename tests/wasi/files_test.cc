// The calls on files, directories and descriptors.
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "support/temp_dir.h"
#include "tests/wasi/guest.h"

namespace smelt {
namespace {

struct Entry {
  std::string name;
  std::uint64_t next = 0;
  std::uint32_t type = 0;
};

class Files : public testing::Test, public Guest {
 protected:
  Files() {
    write_file(root_ / "file", "0123456789");
    make_directories(root_ / "dir");
    grant(root_.path());
  }

  // The entries that arrive whole in a buffer of `size` bytes.
  std::vector<Entry> list(std::uint32_t fd, std::uint64_t cookie, std::uint32_t size) {
    EXPECT_EQ(smelt_wasi_fd_readdir(wasi(), fd, kBuffer, size, cookie, kResult), WASI_OK);
    std::vector<Entry> entries;
    const std::uint32_t end = kBuffer + u32(kResult);
    for (std::uint32_t next = kBuffer; next + WASI_DIRENT_SIZE <= end;) {
      const std::uint32_t record = next;
      next += WASI_DIRENT_SIZE + u32(record + 16);
      if (next > end) break;
      entries.push_back({text(record + 24, u32(record + 16)), u64(record), u32(record + 20)});
    }
    return entries;
  }

  TempDir root_;
};

TEST(Abi, ErrorNumbersAreTheSpecifications) {
  EXPECT_EQ(WASI_EBADF, 8);
  EXPECT_EQ(WASI_EFAULT, 21);
  EXPECT_EQ(WASI_ENOENT, 44);
  EXPECT_EQ(WASI_EPERM, 63);
  EXPECT_EQ(WASI_ENOTCAPABLE, 76);
}

TEST_F(Files, DescribesTheGrant) {
  ASSERT_EQ(smelt_wasi_fd_prestat_get(wasi(), kRoot, kResult), WASI_OK);
  EXPECT_EQ(u32(kResult + 4), 8U);
  ASSERT_EQ(smelt_wasi_fd_prestat_dir_name(wasi(), kRoot, kBuffer, 8), WASI_OK);
  EXPECT_EQ(text(kBuffer, 8), "/granted");
  EXPECT_EQ(smelt_wasi_fd_prestat_dir_name(wasi(), kRoot, kBuffer, 7), WASI_ENAMETOOLONG);
  EXPECT_EQ(smelt_wasi_fd_prestat_get(wasi(), open("dir"), kResult), WASI_EBADF);
}

TEST_F(Files, ScattersAndGathers) {
  const std::uint32_t fd = open("new", WASI_OPEN_CREATE, kRead | kWrite);
  const std::uint32_t parts = put_vectors({{put("ab"), 2}, {UINT32_MAX, 0}, {put("cde"), 3}});
  ASSERT_EQ(smelt_wasi_fd_write(wasi(), fd, parts, 3, kResult), WASI_OK);
  EXPECT_EQ(u32(kResult), 5U);
  ASSERT_EQ(smelt_wasi_fd_pwrite(wasi(), fd, parts, 3, 4, kResult), WASI_OK);
  EXPECT_EQ(read_file(root_ / "new"), "abcdabcde");
  const std::uint32_t into = put_vectors({{kBuffer + 10, 3}, {kBuffer, 10}});
  ASSERT_EQ(smelt_wasi_fd_pread(wasi(), fd, into, 2, 1, kResult), WASI_OK);
  EXPECT_EQ(u32(kResult), 8U);
  EXPECT_EQ(text(kBuffer + 10, 3) + text(kBuffer, 5), "bcdabcde");
  EXPECT_EQ(read(fd), "bcde");  // the positioned calls left the offset alone
}

TEST_F(Files, TooManyVectorsMakeAShortWrite) {
  const std::uint32_t fd = open("new", WASI_OPEN_CREATE, kWrite);
  const std::uint32_t parts = put_vectors({1500, {put("x"), 1}});
  ASSERT_EQ(smelt_wasi_fd_write(wasi(), fd, parts, 1500, kResult), WASI_OK);
  EXPECT_EQ(read_file(root_ / "new"), std::string(u32(kResult), 'x'));
  EXPECT_GT(u32(kResult), 0U);
}

TEST_F(Files, APointerThatIsNotFollowedMayBeBad) {
  const std::uint32_t fd = open("file", 0, kWrite);
  constexpr std::uint32_t kWild = 0xaaaaaaaa;
  EXPECT_EQ(smelt_wasi_fd_write(wasi(), fd, kWild, 0, kResult), WASI_OK);
  EXPECT_EQ(smelt_wasi_fd_write(wasi(), fd, put_vectors({{kWild, 0}}), 1, kResult), WASI_OK);
  EXPECT_EQ(smelt_wasi_random_get(wasi(), kWild, 0), WASI_OK);
  EXPECT_EQ(smelt_wasi_fd_filestat_get(wasi(), 99, kSize), WASI_EBADF);
  EXPECT_EQ(smelt_wasi_path_filestat_get(wasi(), kRoot, 0, put("none"), 4, kSize), WASI_ENOENT);
}

TEST_F(Files, ResultsNeedTheAlignmentOfTheirType) {
  const std::uint32_t fd = open("file");
  EXPECT_EQ(smelt_wasi_fd_tell(wasi(), fd, 4), WASI_MISALIGNED);
  EXPECT_EQ(smelt_wasi_fd_fdstat_get(wasi(), fd, 4), WASI_MISALIGNED);
  EXPECT_EQ(smelt_wasi_fd_filestat_get(wasi(), fd, 4), WASI_MISALIGNED);
  EXPECT_EQ(smelt_wasi_clock_time_get(wasi(), 0, 0, 4), WASI_MISALIGNED);
  EXPECT_EQ(smelt_wasi_poll_oneoff(wasi(), kBuffer + 4, 8, 1, kResult), WASI_MISALIGNED);
  EXPECT_EQ(smelt_wasi_fd_prestat_get(wasi(), kRoot, 2), WASI_MISALIGNED);
  EXPECT_EQ(smelt_wasi_fd_prestat_get(wasi(), kRoot, 4), WASI_OK);
  EXPECT_EQ(smelt_wasi_fd_readdir(wasi(), kRoot, kBuffer + 1, 99, 0, 4), WASI_OK);
}

TEST_F(Files, ABadPointerFailsBeforeAnyEffect) {
  const std::uint32_t fd = open("file", 0, kWrite);
  const std::uint32_t good = put_vectors({{kBuffer, 1}});
  EXPECT_EQ(smelt_wasi_fd_write(wasi(), fd, good, 1, kSize), WASI_OUT_OF_BOUNDS);
  EXPECT_EQ(smelt_wasi_fd_write(wasi(), fd, good, 1, kResult + 2), WASI_MISALIGNED);
  EXPECT_EQ(smelt_wasi_fd_write(wasi(), fd, good + 1, 1, kResult), WASI_MISALIGNED);
  EXPECT_EQ(smelt_wasi_fd_write(wasi(), fd, good, 0x20000001, kResult), WASI_OUT_OF_BOUNDS);
  for (const std::uint32_t address : {kSize - 1, UINT32_MAX}) {
    const std::uint32_t vectors = put_vectors({{kBuffer, 1}, {address, 2}});
    EXPECT_EQ(smelt_wasi_fd_write(wasi(), fd, vectors, 2, kResult), WASI_OUT_OF_BOUNDS);
  }
  EXPECT_EQ(smelt_wasi_path_open(wasi(), kRoot, 0, put("new"), 3, WASI_OPEN_CREATE, 0, 0, 0, kSize),
            WASI_OUT_OF_BOUNDS);
  EXPECT_EQ(read_file(root_ / "file"), "0123456789");
  EXPECT_FALSE(fs::exists(root_ / "new"));
}

TEST_F(Files, Seeks) {
  const std::uint32_t fd = open("file");
  ASSERT_EQ(smelt_wasi_fd_seek(wasi(), fd, -3ULL, WASI_SEEK_END, kResult), WASI_OK);
  EXPECT_EQ(read(fd, 1), "7");
  ASSERT_EQ(smelt_wasi_fd_tell(wasi(), fd, kResult), WASI_OK);
  EXPECT_EQ(u64(kResult), 8U);
  EXPECT_EQ(smelt_wasi_fd_seek(wasi(), fd, -9ULL, WASI_SEEK_CUR, kResult), WASI_EINVAL);
  EXPECT_EQ(smelt_wasi_fd_seek(wasi(), fd, 0, 3, kResult), WASI_EINVAL);
  EXPECT_EQ(smelt_wasi_fd_seek(wasi(), open("dir"), 0, WASI_SEEK_SET, kResult), WASI_EBADF);
}

TEST_F(Files, ReachesBeyondFourGibibytes) {
  constexpr std::uint64_t kFar = 5ULL << 30;
  const std::uint32_t fd = open("file", 0, kRead | kWrite);
  ASSERT_EQ(smelt_wasi_fd_pwrite(wasi(), fd, put_vectors({{put("far"), 3}}), 1, kFar, kResult), 0U);
  ASSERT_EQ(smelt_wasi_fd_filestat_get(wasi(), fd, kResult), WASI_OK);
  EXPECT_EQ(u64(kResult + 32), kFar + 3);
  ASSERT_EQ(smelt_wasi_fd_seek(wasi(), fd, kFar + 1, WASI_SEEK_SET, kResult), WASI_OK);
  EXPECT_EQ(u64(kResult), kFar + 1);
  EXPECT_EQ(read(fd), "ar");
}

TEST_F(Files, ResizesAdvisesAndSyncs) {
  const std::uint32_t fd = open("file", 0, kWrite);
  ASSERT_EQ(smelt_wasi_fd_filestat_set_size(wasi(), fd, 4), WASI_OK);
  EXPECT_EQ(read_file(root_ / "file"), "0123");
  ASSERT_EQ(smelt_wasi_fd_allocate(wasi(), fd, 10, 90), WASI_OK);
  EXPECT_EQ(fs::file_size(root_ / "file"), 100U);
  EXPECT_EQ(smelt_wasi_fd_advise(wasi(), fd, 0, 100, 1), WASI_OK);
  EXPECT_EQ(smelt_wasi_fd_advise(wasi(), fd, 0, 100, 6), WASI_EINVAL);
  EXPECT_EQ(smelt_wasi_fd_sync(wasi(), fd), WASI_OK);
  EXPECT_EQ(smelt_wasi_fd_datasync(wasi(), fd), WASI_OK);
  EXPECT_EQ(smelt_wasi_fd_sync(wasi(), 99), WASI_EBADF);
}

TEST_F(Files, SetsAndReportsTimes) {
  const std::uint32_t fd = open("file");
  ASSERT_EQ(smelt_wasi_fd_filestat_set_times(wasi(), fd, 5'000'000'000, 0, WASI_SET_ACCESSED), 0U);
  ASSERT_EQ(touch("file"), WASI_OK);
  ASSERT_EQ(stat("file"), WASI_OK);
  struct stat host{};
  ASSERT_EQ(::stat((root_ / "file").c_str(), &host), 0);
  EXPECT_EQ(u64(kResult + 8), host.st_ino);
  EXPECT_EQ(u64(kResult + 16), WASI_TYPE_REGULAR_FILE);
  EXPECT_EQ(u64(kResult + 24), 1U);
  EXPECT_EQ(u64(kResult + 40), 5'000'000'000U);
  EXPECT_EQ(u64(kResult + 48), 7'000'000'000U);
  const std::uint32_t both = WASI_SET_MODIFIED | WASI_SET_MODIFIED_NOW;
  EXPECT_EQ(smelt_wasi_fd_filestat_set_times(wasi(), fd, 0, 0, both), WASI_EINVAL);
}

TEST_F(Files, HonoursOpenFlags) {
  EXPECT_EQ(try_open("missing").error, WASI_ENOENT);
  EXPECT_EQ(try_open("file", WASI_OPEN_CREATE | WASI_OPEN_EXCLUSIVE).error, WASI_EEXIST);
  EXPECT_EQ(try_open("file", WASI_OPEN_DIRECTORY).error, WASI_ENOTDIR);
  EXPECT_EQ(try_open("new", WASI_OPEN_DIRECTORY | WASI_OPEN_CREATE).error, WASI_EINVAL);
  EXPECT_EQ(try_open("dir", 0, kWrite).error, WASI_EISDIR);
  EXPECT_EQ(try_open("x", 0, kRead, 0, open("file")).error, WASI_ENOTDIR);
  EXPECT_EQ(write(open("file"), "x"), WASI_EBADF);
  EXPECT_EQ(write(open("file", WASI_OPEN_TRUNCATE, kWrite), "x"), WASI_OK);
  EXPECT_EQ(read_file(root_ / "file"), "x");
}

TEST_F(Files, TurnsAppendingOnAndOff) {
  const std::uint32_t fd = try_open("file", 0, kWrite, 0, kRoot, WASI_FD_APPEND).fd;
  ASSERT_EQ(smelt_wasi_fd_fdstat_get(wasi(), fd, kResult), WASI_OK);
  EXPECT_EQ(u32(kResult), WASI_TYPE_REGULAR_FILE | WASI_FD_APPEND << 16U);
  ASSERT_EQ(write(fd, "a"), WASI_OK);
  ASSERT_EQ(smelt_wasi_fd_fdstat_set_flags(wasi(), fd, 0), WASI_OK);
  ASSERT_EQ(smelt_wasi_fd_seek(wasi(), fd, 0, WASI_SEEK_SET, kResult), WASI_OK);
  ASSERT_EQ(write(fd, "b"), WASI_OK);
  EXPECT_EQ(read_file(root_ / "file"), "b123456789a");
  EXPECT_EQ(smelt_wasi_fd_fdstat_set_flags(wasi(), fd, WASI_FD_SYNC), WASI_EINVAL);
}

TEST_F(Files, DroppedRightsStayDropped) {
  ASSERT_EQ(smelt_wasi_fd_fdstat_get(wasi(), kRoot, kResult), WASI_OK);
  const std::uint64_t base = u64(kResult + 8);
  const std::uint64_t inheriting = u64(kResult + 16);
  const std::uint64_t kept = ~(kWrite | WASI_RIGHT_PATH_UNLINK_FILE);
  ASSERT_EQ(smelt_wasi_fd_fdstat_set_rights(wasi(), kRoot, base & kept, inheriting & kept), 0U);
  EXPECT_EQ(smelt_wasi_fd_fdstat_set_rights(wasi(), kRoot, base, inheriting), WASI_ENOTCAPABLE);
  EXPECT_EQ(unlink("file"), WASI_ENOTCAPABLE);
  EXPECT_EQ(try_open("file", 0, kWrite).error, WASI_ENOTCAPABLE);
  EXPECT_EQ(smelt_wasi_path_unlink_file(wasi(), open("."), put("file"), 4), WASI_ENOTCAPABLE);
  EXPECT_EQ(read(open("file")), "0123456789");
}

TEST_F(Files, RenumbersAndCloses) {
  const int before = count_host_descriptors();
  const std::uint32_t from = open("file");
  const std::uint32_t to = open("dir");
  EXPECT_EQ(smelt_wasi_fd_renumber(wasi(), from, 99), WASI_EBADF);
  ASSERT_EQ(smelt_wasi_fd_renumber(wasi(), from, from), WASI_OK);
  ASSERT_EQ(smelt_wasi_fd_renumber(wasi(), from, to), WASI_OK);
  EXPECT_EQ(read(to, 2), "01");
  EXPECT_EQ(smelt_wasi_fd_close(wasi(), from), WASI_EBADF);
  EXPECT_EQ(smelt_wasi_fd_close(wasi(), to), WASI_OK);
  EXPECT_EQ(count_host_descriptors(), before);
  EXPECT_EQ(open("file"), from);
}

TEST_F(Files, LimitsDescriptors) {
  smelt_wasi_limit_descriptors(wasi(), 5);
  const std::uint32_t fd = open("file");
  EXPECT_EQ(try_open("new", WASI_OPEN_CREATE).error, WASI_EMFILE);
  EXPECT_FALSE(fs::exists(root_ / "new"));
  ASSERT_EQ(smelt_wasi_fd_close(wasi(), fd), WASI_OK);
  EXPECT_EQ(try_open("file").error, WASI_OK);
}

TEST_F(Files, MakesMovesAndRemovesNames) {
  ASSERT_EQ(mkdir("dir/sub/"), WASI_OK);
  ASSERT_EQ(link("file", "dir/hard"), WASI_OK);
  ASSERT_EQ(symlink("../hard", "dir/sub/soft"), WASI_OK);
  ASSERT_EQ(rename("dir/", "moved"), WASI_OK);
  ASSERT_EQ(readlink("moved/sub/soft"), WASI_OK);
  EXPECT_EQ(text(kBuffer, u32(kResult)), "../hard");
  EXPECT_EQ(read(open("moved/sub/soft")), "0123456789");
  ASSERT_EQ(stat("moved/sub/soft", 0), WASI_OK);
  EXPECT_EQ(u64(kResult + 16), WASI_TYPE_SYMBOLIC_LINK);
  EXPECT_EQ(readlink("file"), WASI_EINVAL);
  EXPECT_EQ(rmdir("moved/sub"), WASI_ENOTEMPTY);
  EXPECT_EQ(unlink("file/"), WASI_ENOTDIR);
  EXPECT_EQ(rename("file", "other/"), WASI_ENOTDIR);
  EXPECT_EQ(unlink("moved/sub/soft"), WASI_OK);
  EXPECT_EQ(rmdir("moved/sub"), WASI_OK);
  const std::map<std::string, std::string> expected = {{"file", "2 names for 0123456789"},
                                                       {"moved", "directory"},
                                                       {"moved/hard", "2 names for 0123456789"}};
  EXPECT_EQ(describe_tree(root_.path()), expected);
}

TEST_F(Files, ListsFromAnyCookie) {
  const std::vector<Entry> all = list(kRoot, 0, 4096);
  std::map<std::string, std::uint32_t> types;
  for (const Entry& entry : all) types[entry.name] = entry.type;
  const std::map<std::string, std::uint32_t> expected = {{".", WASI_TYPE_DIRECTORY},
                                                         {"..", WASI_TYPE_DIRECTORY},
                                                         {"dir", WASI_TYPE_DIRECTORY},
                                                         {"file", WASI_TYPE_REGULAR_FILE}};
  ASSERT_EQ(types, expected);
  EXPECT_EQ(list(kRoot, all[2].next, 4096).at(0).name, all[3].name);
  EXPECT_EQ(list(kRoot, all[0].next, 4096).at(0).name, all[1].name);
  EXPECT_TRUE(list(kRoot, all[3].next, 4096).empty());
  EXPECT_TRUE(list(kRoot, UINT64_MAX, 4096).empty());
  EXPECT_TRUE(list(kRoot, 0, 10).empty());
  EXPECT_EQ(u32(kResult), 10U);  // a full buffer tells the guest that there is more
  EXPECT_EQ(smelt_wasi_fd_readdir(wasi(), open("file"), kBuffer, 99, 0, kResult), WASI_ENOTDIR);
}

TEST_F(Files, MissesNoEntryWhileTheyAreDeleted) {
  for (int i = 0; i < 2000; i++) write_file(root_ / "dir" / std::to_string(i), "");
  const std::uint32_t fd = open("dir", WASI_OPEN_DIRECTORY);
  std::uint64_t cookie = 0;
  for (auto entries = list(fd, 0, 100); !entries.empty(); entries = list(fd, cookie, 100)) {
    for (const Entry& entry : entries) {
      ASSERT_TRUE(entry.name[0] == '.' || unlink("dir/" + entry.name) == WASI_OK);
      cookie = entry.next;
    }
  }
  EXPECT_EQ(rmdir("dir"), WASI_OK);
}

}  // namespace
}  // namespace smelt
