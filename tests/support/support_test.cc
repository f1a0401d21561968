// Files, text, jobs and processes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <csignal>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/file.h"
#include "support/includes.h"
#include "support/jobs.h"
#include "support/process.h"
#include "support/temp_dir.h"
#include "support/text.h"

namespace smelt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Text, WordsSurviveQuoting) {
  const std::vector<std::string> words = {"plain", "", "two words", "it's", "\"$x\"\\", "é\n"};
  EXPECT_EQ(split_words(join_words(words)), words);
  EXPECT_THAT(split_words(R"( -DA="b c"  d\ e )"), ElementsAre("-DA=b c", "d e"));
  EXPECT_THAT(split_words(R"("a\b" 'a\b' a\)"), ElementsAre("ab", R"(a\b)", R"(a\)"));
  EXPECT_THROW(split_words("'open"), UsageError);
}

TEST(Text, Sizes) {
  EXPECT_EQ(parse_size("12"), 12U);
  EXPECT_EQ(parse_size("64MiB"), 64U << 20);
  EXPECT_EQ(parse_size("2 kB"), 2000U);
  EXPECT_EQ(parse_size("3t\n"), 3ULL << 40);
  EXPECT_EQ(parse_size("1.5G"), 3U << 29);
  for (const char* bad : {"", "-1", "1x", "MiB", "99999999999T"}) EXPECT_FALSE(parse_size(bad));
  EXPECT_EQ(format_size(1536), "1.5 KiB");
}

TEST(Includes, AreFoundInEitherFormAtTheStartOfALine) {
  EXPECT_THAT(included_names("#include <a/b.h>\n  # include \"c.def\"  // d\n// #include <e.h>\n"
                             "#include MACRO\n#define F \"f.h\"\n#include<g.h>"),
              ElementsAre("a/b.h", "c.def", "g.h"));
}

TEST(Text, ControlCharactersAreEscaped) {
  EXPECT_EQ(printable("a\x1b[2J\xc2\x9bé"), "a\\1b[2J\\c2\\9bé");
}

TEST(File, PendingContentsAppearOnlyOnCommit) {
  const TempDir directory;
  write_file(directory / "f", "old");
  {
    PendingFiles abandoned;
    abandoned.add(directory / "f", "new");
    EXPECT_THROW(abandoned.add(directory / "absent/g", "new"), Error);
  }
  EXPECT_EQ(read_file(directory / "f"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(directory.path()), {}), 1);
  write_file_atomically(directory / "f", "new");
  EXPECT_EQ(read_file(directory / "f"), "new");
}

TEST(File, AnAtomicWriteFollowsALink) {
  const TempDir directory;
  write_file(directory / "target", "old");
  fs::create_symlink("target", directory / "link");
  write_file_atomically(directory / "link", "new");
  EXPECT_EQ(read_file(directory / "target"), "new");
}

TEST(File, ReadingStopsAtTheLimit) {
  EXPECT_THAT([] { read_file("/dev/zero", 1024); }, ThrowsMessage<Error>(HasSubstr("1.0 KiB")));
}

TEST(Jobs, EachRunsOnce) {
  std::vector<std::atomic<int>> runs(100);
  run_jobs(runs.size(), 4, [&](std::size_t i) { ++runs[i]; });
  for (const std::atomic<int>& count : runs) EXPECT_EQ(count, 1);
}

TEST(Jobs, AFailureStopsTheRest) {
  int started = 0;
  const auto job = [&](std::size_t i) {
    ++started;
    if (i == 2) throw Error("third");
  };
  EXPECT_THROW(run_jobs(100, 1, job), Error);
  EXPECT_EQ(started, 3);
}

TEST(Process, CapturesBothStreamsAndTheStatus) {
  const ProcessResult result =
      run_process({"sh", "-c", "head -c 300000 /dev/zero >&2; echo \"$X\"; exit 3"},
                  {.environment = {"X=set"}});
  EXPECT_EQ(result.out, "set\n");
  EXPECT_EQ(result.err.size(), 300000U);
  EXPECT_EQ(result.ending(), "exited with status 3");
}

TEST(Process, ReportsSignalsAndMissingPrograms) {
  EXPECT_EQ(run_process({"sh", "-c", "kill -TERM $$"}).signal, SIGTERM);
  EXPECT_THAT([] { run_process({"/no/such/program"}); },
              ThrowsMessage<Error>(HasSubstr("/no/such/program: cannot run")));
}

TEST(Process, ATimeOutEndsAnEndlessWriter) {
  const ProcessResult result =
      run_process({"yes"}, {.capture_limit = 10, .timeout = Seconds(0.05)});
  EXPECT_TRUE(result.timed_out);
  EXPECT_LE(result.out.size(), 10U);
}

TEST(Process, NoDescendantOutlivesTheChild) {
  const TempDir directory;
  const ProcessOptions options = {.directory = directory.path(), .timeout = Seconds(60)};
  ASSERT_TRUE(run_process({"sh", "-c", "exec 9>lock; flock 9; sleep 600 &"}, options).ok());
  EXPECT_TRUE(run_process({"flock", "lock", "true"}, options).ok());
}

}  // namespace
}  // namespace smelt
