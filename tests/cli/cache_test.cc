// The cache behind smelt run, and smelt cache.
#include <unistd.h>

#include <csignal>

#include "tests/cli/fixture.h"

namespace smelt {
namespace {

class Cache : public Cli {
 protected:
  void write_constant(int value) const {
    write("m.wat", "(func (export \"f\") (result i32) (i32.const " + std::to_string(value) + "))");
  }

  [[nodiscard]] fs::path program_entry() const {
    for (const fs::directory_entry& entry :
         fs::directory_iterator(path("cache/smelt/v1/entries"))) {
      if (entry.path().filename().native().starts_with("program")) return entry;
    }
    return {};
  }
};

TEST_F(Cache, AHitStartsNoCompiler) {
  write_compiler("test -e forbidden && exit 1");
  EXPECT_EQ(succeed({"run", "--cc", "./cc", "hello.wat"}), kGreeting);
  write("forbidden", "");
  EXPECT_EQ(succeed({"run", "--cc", "./cc", "hello.wat"}), kGreeting);

  write_compiler("echo replaced; exit 1");
  fail(1, {"run", "--cc", "./cc", "hello.wat"}, {"replaced"});
}

TEST_F(Cache, TheKeyCoversTheModuleAndTheSettings) {
  write_constant(1);
  EXPECT_EQ(succeed({"run", "--invoke", "f", "m.wat"}), "1\n");
  write_constant(2);
  for (const char* option : {"-j1", "-O0", "-g", "--bounds=explicit", "--unit-size=0"}) {
    EXPECT_EQ(succeed({"run", option, "--invoke", "f", "m.wat"}), "2\n");
  }
  EXPECT_EQ(cached("programs"), 6);
  EXPECT_THAT(smelt({"run", "--cflags=--no-such-flag", "m.wat"}).err, HasSubstr("no-such-flag"));
}

TEST_F(Cache, ParallelRunsLeaveOneEntry) {
  const ProcessResult result = shell("for i in 1 2 3 4; do \"$SMELT\" run hello.wat & done; wait");
  EXPECT_EQ(result.out, std::string(kGreeting) + kGreeting + kGreeting + kGreeting);
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(cached("programs"), 1);
  EXPECT_FALSE(has_scratch());
}

TEST_F(Cache, AKilledRunLeavesNoEntry) {
  write_compiler(R"(case "$*" in *" -c "*) kill -KILL $PPID; exit 1;; esac)");
  EXPECT_EQ(smelt({"run", "--cc", "./cc", "hello.wat"}).signal, SIGKILL);
  EXPECT_EQ(cached("programs") + cached("objects"), 0);
  EXPECT_TRUE(has_scratch());

  EXPECT_EQ(succeed({"run", "hello.wat"}), kGreeting);
  EXPECT_FALSE(has_scratch());
}

TEST_F(Cache, ADamagedEntryIsRebuilt) {
  write_compiler("test -e forbidden && exit 1");
  const Words command = {"run", "-O0", "--cc", "./cc", "hello.wat"};
  succeed(command);
  for (const std::string damage : {
           "truncate -s 1000 $ENTRY/product",
           // The same file, size and time, and it would still run.
           "cp -p $ENTRY/product old; sed s/Hello/Jello/ old >$ENTRY/product; touch -r old "
           "$ENTRY/product",
           "chmod a-x $ENTRY/product",
           "chmod -R a-x $ENTRY",
           "echo >>$ENTRY/key",
           "rm $ENTRY/product; mkfifo -m 700 $ENTRY/product",
           "rm -r $ENTRY; touch $ENTRY",
       }) {
    SCOPED_TRACE(damage);
    set_variable("ENTRY=" + fs::relative(program_entry(), path(".")).native());
    ASSERT_TRUE(shell("set -e; " + damage).ok());
    EXPECT_EQ(succeed(command), kGreeting);
    write("forbidden", "");
    EXPECT_EQ(succeed(command), kGreeting);
    fs::remove(path("forbidden"));
  }
}

TEST_F(Cache, ADamagedObjectIsRebuilt) {
  succeed({"build", "hello.wat"});
  ASSERT_TRUE(shell("sed -i s/Hello/Jello/ cache/smelt/v1/entries/object-*/product").ok());
  succeed({"build", "hello.wat"});
  EXPECT_EQ(run({"./hello"}).out, kGreeting);
}

TEST_F(Cache, ScratchThatIsInUseOrNotSmeltsIsKept) {
  write("tmp/smelt-master/notes", "");
  write_compiler(R"(case "$*" in *" -c "*) TMPDIR=$PWD/tmp "$SMELT" cache clear;; esac)");
  succeed({"build", "-j1", "--cc", "./cc", "hello.wat"});
  EXPECT_TRUE(fs::exists(path("tmp/smelt-master/notes")));
}

TEST_F(Cache, AnEntryForAnotherKeyIsNotTrusted) {
  write_constant(1);
  succeed({"run", "--invoke", "f", "m.wat"});
  const fs::path first = program_entry();
  fs::rename(first, path("saved"));
  write_constant(2);
  succeed({"run", "--invoke", "f", "m.wat"});
  // As if the two keys had the same hash.
  fs::rename(program_entry(), first);
  write_constant(1);
  EXPECT_EQ(succeed({"run", "--invoke", "f", "m.wat"}), "1\n");
}

TEST_F(Cache, IsPrivate) {
  make_directories(path("cache/smelt"));
  fs::permissions(path("cache/smelt"), fs::perms::all);
  succeed({"cache"});
  EXPECT_EQ(fs::status(path("cache/smelt")).permissions(), fs::perms::owner_all);
  if (chown(path("cache/smelt").c_str(), geteuid() + 1, getegid()) == 0) {
    fail(1, {"run", "hello.wat"}, {"belongs to another user"});
  }
}

TEST_F(Cache, TheCapEvictsAllButWhatIsAboutToRun) {
  set_variable("SMELT_CACHE_SIZE=1KiB");
  write_constant(1);
  succeed({"run", "--invoke", "f", "m.wat"});
  EXPECT_EQ(succeed({"run", "hello.wat"}), kGreeting);
  EXPECT_EQ(cached("programs"), 1);
  EXPECT_EQ(cached("objects"), 0);
}

TEST_F(Cache, CanBeShownAndCleared) {
  succeed({"run", "hello.wat"});
  EXPECT_THAT(succeed({"cache"}), HasSubstr(path("cache/smelt")));
  EXPECT_EQ(cached("programs"), 1);
  succeed({"cache", "clear"});
  EXPECT_EQ(cached("programs") + cached("objects"), 0);
}

TEST_F(Cache, OneThatCannotBeMadeIsDoneWithout) {
  write("cache", "a file in the way");
  const ProcessResult result = smelt({"run", "hello.wat"});
  EXPECT_EQ(result.out, kGreeting);
  EXPECT_THAT(result.err, HasSubstr("running without the cache: " + path("cache").native()));
  succeed({"build", "hello.wat"});
  EXPECT_EQ(run({"./hello"}).out, kGreeting);
  EXPECT_FALSE(has_scratch());
}

// These mount small file systems, which only their own shell sees.
class CacheDisk : public Cache {
 protected:
  void SetUp() override {
    make_directories(path("cache"));
    if (!shell("unshare -rm mount -t tmpfs none cache").ok()) {
      GTEST_SKIP() << "this user cannot mount a file system in a namespace";
    }
  }

  // Expects run, build and wast to work after `setup`, and returns their messages.
  std::string expect_all_to_work(const std::string& setup) const {
    write("m.wast", R"((module (func (export "f"))) (assert_return (invoke "f")))");
    const ProcessResult result = run({"unshare", "-rm", "sh", "-ec", setup + R"(
        "$SMELT" run -O0 hello.wat
        "$SMELT" build -O0 hello.wat; ./hello
        "$SMELT" wast -O0 m.wast >/dev/null)"});
    EXPECT_TRUE(result.ok()) << setup << '\n' << result.err;
    EXPECT_EQ(result.out, std::string(kGreeting) + kGreeting);
    EXPECT_FALSE(has_scratch());
    return result.err;
  }
};

TEST_F(CacheDisk, Full) {
  for (const std::string limit : {"size=4k", "size=32k", "nr_inodes=7"}) {
    EXPECT_THAT(expect_all_to_work("mount -t tmpfs -o " + limit + " none cache"),
                HasSubstr("No space left"));
  }
}

TEST_F(CacheDisk, ReadOnly) {
  EXPECT_THAT(expect_all_to_work(R"(mount -t tmpfs none cache; "$SMELT" cache >/dev/null
                                    mount -o remount,ro cache)"),
              HasSubstr("Read-only"));
}

TEST_F(CacheDisk, CannotRunPrograms) {
  EXPECT_THAT(expect_all_to_work("mount -t tmpfs -o noexec none cache"), HasSubstr("cannot run"));
}

TEST_F(CacheDisk, StandsInForTheTemporaryDirectory) {
  for (const std::string option : {"size=4k", "noexec"}) {
    EXPECT_EQ(expect_all_to_work("mount -t tmpfs -o " + option + " none tmp"), "");
  }
}

}  // namespace
}  // namespace smelt
