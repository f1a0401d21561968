// Modules of several units: order, reuse, interruption, progress and launchers.
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>

#include "support/descriptor.h"
#include "support/temp_dir.h"
#include "support/text.h"
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

class Units : public Cli {
 protected:
  Units() { write_module(1); }

  // Four functions, each a unit and each larger than the last. f3 returns 460 * step + 7.
  void write_module(int step) const {
    std::string text = R"((memory 1) (data (i32.const 0) "\07"))";
    for (int i = 0; i < 4; ++i) {
      text += fmt::format("(func (export \"f{}\") (result i32) (i32.load (i32.const 0))", i);
      for (int k = 0; k < 100 + 120 * i; ++k) {
        text += fmt::format(" (i32.add (i32.load (i32.const {}))) (i32.add (i32.const {}))",
                            4 + 4 * k, i == 3 ? step : 1);
      }
      text += ')';
    }
    write("m.wat", text);
  }

  static Words command(const Words& options = {}) {
    Words words = {"build", "-v", "-j1", "-O0", "--unit-size=100", "--invoke", "f3", "m.wat"};
    words.insert(words.end(), options.begin(), options.end());
    return words;
  }

  // Builds ./m, and returns the names of the units that were compiled, in order.
  Words build(const Words& options = {}) const {
    const ProcessResult result = smelt(command(options));
    EXPECT_TRUE(result.ok()) << result.err;
    Words names;
    for (const std::string_view line : split(result.err, '\n')) {
      if (line.find(" -c ") == std::string_view::npos || !line.ends_with(".c.o")) continue;
      names.push_back(fs::path(line).stem());
    }
    return names;
  }
};

int free_loopback_port() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

TEST_F(Units, TheLargestIsFirstAndAChangeRebuildsOnlyItsOwn) {
  const Words all = build();
  ASSERT_GE(all.size(), 6U);
  EXPECT_EQ(Words(all.begin(), all.begin() + 3), (Words{"module-4.c", "module-3.c", "module-2.c"}));
  write_module(2);
  EXPECT_EQ(build(), Words{"module-4.c"});
  EXPECT_EQ(run({"./m"}).out, "927\n");
}

TEST_F(Units, AnInterruptKeepsTheFinishedOnes) {
  write_compiler(R"(case "$*" in *module-2.c*) echo "$*" >>log; kill -INT $PPID; sleep 600;;
                                 *module-*) echo "$*" >>log;; esac)");
  for (int attempt = 0; attempt < 2; ++attempt) {
    write("log", "");
    Words words = command({"--cc", "./cc"});
    words.insert(words.begin(), {"env", "--default-signal=INT", SMELT_EXECUTABLE});
    EXPECT_EQ(run(words).signal, SIGINT);
    EXPECT_EQ(split(trim(read("log")), '\n').size(), attempt == 0 ? 3U : 1U);
    EXPECT_EQ(cached("objects"), 2);
    EXPECT_FALSE(fs::exists(path("m")));
    EXPECT_FALSE(has_scratch());
  }
}

TEST_F(Units, ATerminalGetsAProgressBar) {
  set_variable("SMELT_QUIET");
  if (!find_program("script")) GTEST_SKIP() << "script is not installed";
  const std::string screen = shell(R"(TERM=xterm script -qec '"$SMELT" build hello.wat' log)").out;
  EXPECT_THAT(screen, HasSubstr("Compiling [========================] 100%  0:00 left  (--quick"));
  EXPECT_TRUE(screen.ends_with("\r\x1b[K"));
}

TEST_F(Units, BuiltProgramsCanTrapOnUnknownImports) {
  write("m.wat", R"((import "env" "gone" (func $f)) (func (export "_start") (call $f)))");
  succeed({"build", "-O1", "--trap-unknown-imports", "m.wat"});
  const ProcessResult result = run({"./m"});
  EXPECT_EQ(result.exit_code, 134);
  EXPECT_THAT(result.err, HasSubstr("gone"));
}

TEST_F(Units, SimdeIsCompiledOnce) {
  for (const int value : {7, 15}) {
    write("m.wat", fmt::format(R"((func (export "f") (result i32) (i8x16.extract_lane_u 0
                                    (i8x16.popcnt (i8x16.splat (i32.const {}))))))",
                               value));
    const ProcessResult result = smelt({"run", "-v", "--invoke", "f", "m.wat"});
    EXPECT_EQ(result.out, value == 7 ? "3\n" : "4\n") << result.err;
    if (result.err.find("clang") == std::string::npos) GTEST_SKIP() << "the compiler is not clang";
    EXPECT_THAT(result.err, HasSubstr("-include-pch"));
    EXPECT_EQ(result.err.find("c-header") != std::string::npos, value == 7);
  }
}

TEST_F(Units, ALauncherSeesNoNativeCpuAndNoData) {
  write_script("launch", fmt::format(R"(echo "$*" >>'{}'; exec "$@")", path("log").native()));
  build({"--launcher", "./launch"});
  EXPECT_EQ(run({"./m"}).out, "467\n");
  EXPECT_THAT(read("log"), HasSubstr(" -c module-4.c "));
  EXPECT_THAT(read("log"), Not(HasSubstr("module-0.c")));
  EXPECT_THAT(read("log"), Not(HasSubstr("=native")));
  fail(1, {"build", "--launcher", "no-such-launcher", "m.wat"}, {"launcher 'no-such-launcher'"});
}

TEST_F(Units, SccacheSeesNoScratchDirectoryButInTheOutput) {
  write_script("sccache", fmt::format(R"(echo "$*" | sed 's/ -o .*//' >>'{}'; exec "$@")",
                                      path("log").native()));
  build({"--launcher", "./sccache"});
  if (read("log").find("clang") == std::string::npos) GTEST_SKIP() << "the compiler is not clang";
  EXPECT_EQ(run({"./m"}).out, "467\n");
  EXPECT_THAT(read("log") + read("m"), Not(HasSubstr("/scratch/")));
}

TEST_F(Units, CcacheServesASecondCache) {
  if (!find_program("ccache")) GTEST_SKIP() << "ccache is not installed";
  set_variable("CCACHE_DIR=" + path("ccache").native());
  build({"--launcher", "ccache"});
  succeed({"cache", "clear"});
  ASSERT_TRUE(run({"ccache", "--zero-stats"}).ok());
  const std::size_t launched = build({"--launcher", "ccache"}).size() - 1;  // all but the data's
  EXPECT_EQ(run({"./m"}).out, "467\n");
  const std::string counts = run({"ccache", "--print-stats"}).out;
  EXPECT_THAT(counts, HasSubstr("\ncache_miss\t0\n"));
  EXPECT_THAT(counts, HasSubstr(fmt::format("\ndirect_cache_hit\t{}\n", launched)));
}

// With gcc, since a server started by root runs as a user who may not be able to reach clang.
TEST_F(Units, DistccCompilesOnLoopback) {
  for (const char* name : {"distcc", "distccd", "gcc"}) {
    if (!find_program(name)) GTEST_SKIP() << name << " is not installed";
  }
  const TempDir server("/tmp");
  fs::permissions(server.path(), fs::perms::all);
  write_file(server / "compilers", find_program("gcc")->native() + '\n');
  const ProcessResult result = shell(fmt::format(
      R"(DISTCC_CMDLIST={0}/compilers TMPDIR={0} distccd --daemon --no-detach --log-stderr \
           --log-level info --listen 127.0.0.1 --allow 127.0.0.1 --port {1} --jobs 1 2>log &
         trap "kill $!" EXIT
         until grep -q listening log; do kill -0 $! || exit 1; sleep 0.05; done
         DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:{1} DISTCC_FALLBACK=0 "$SMELT" {2})",
      server.path().native(), free_loopback_port(),
      join_words(command({"--cc", "gcc", "--cflags=-O0", "--launcher", "distcc"}))));
  ASSERT_TRUE(result.ok()) << result.err << read("log");
  EXPECT_EQ(run({"./m"}).out, "467\n");
  EXPECT_THAT(read("log"), testing::ContainsRegex("COMPILE_OK[^\n]*module-4.c"));
}

}  // namespace
}  // namespace smelt
