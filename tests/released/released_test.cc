// What users of release 0.1.0 have must go on working: their hosts, their build files, the paths
// that they name and the files that they saved.
//
// frozen/ holds hosts from the examples and tests of that release, commit 5540227, and its list of
// runtimes. The results file, the .out files and the lists of paths came from its smelt. Never edit
// them to make a test pass.
#include <map>

#include "support/text.h"
#include "tests/package/fixture.h"

namespace smelt {
namespace {

using testing::ContainsRegex;

class Released : public Outside {
 protected:
  // Leaves a copy of frozen/ in the directory, and today's smelt in prefix/ and on PATH.
  void SetUp() override {
    Outside::SetUp();
    if (IsSkipped()) return;
    sh(R"(cp -r "$SOURCE/tests/released/frozen/." .)");
    install("prefix");
    set_variable("PATH=" + path("prefix/bin:").native() + path("tools:/usr/bin:/bin").native());
  }

  void expect_paths(const std::string& list, const fs::path& directory) const {
    const std::string names = read(list);
    for (const std::string_view name : split(trim(names), '\n')) {
      EXPECT_TRUE(fs::exists(path(directory / name))) << name << " is gone";
    }
  }
};

TEST_F(Released, EveryInstalledPathRemains) { expect_paths("installed.txt", "prefix"); }

TEST_F(Released, AStandaloneTreeHasEveryPathAndBuilds) {
  sh("smelt translate --standalone tree hello.wat");
  expect_paths("standalone.txt", "tree");
  sh("make -C tree CFLAGS=-O0");
  EXPECT_TRUE(fs::exists(path("tree/libhello.a")));
}

TEST_F(Released, ACHostBuildsWithTheRuntimesSources) {
  EXPECT_EQ(sh(R"(rt=prefix/share/smelt/rt
                  smelt translate minimal/calc.wat -o calc.c
                  gcc -I. -I$rt/include minimal/host.c calc.c $rt/*.c -pthread -lm -o host
                  ./host)"),
            "3\n");
}

TEST_F(Released, ACHostBuildsWithPkgConfig) {
  set_variable("PKG_CONFIG_PATH=" + path("prefix/lib/pkgconfig").native());
  EXPECT_EQ(sh("make -C make >&2; make/fibonacci"), "2880067194370816120\n");
}

TEST_F(Released, ACHostLinksBuiltLibraries) {
  EXPECT_EQ(sh(R"(smelt build --lib=static library/one.wat
                  smelt build --lib=static library/two.wat
                  gcc -I. library/linked_host.c libone.a libtwo.a -pthread -lm -o host
                  ./host)"),
            "2\ntwo trapped\nout of bounds memory access\ncall stack exhausted\n");
}

TEST_F(Released, TheCAndCxxExamplesBuildWithCMake) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
    project(examples CXX)
    add_subdirectory(plugin)
    add_subdirectory(minimal))");
  sh("cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=Debug; cmake --build out");
  EXPECT_EQ(sh("out/minimal/host"), "3\n");
  EXPECT_EQ(sh("out/plugin/editor"), R"(notes: interrupted
notes: shouting
notes: done
contract: shouting
contract: the document is read-only
BUY MILK
FEED THE CAT
no changes
)");
}

TEST_F(Released, AProjectThatUsesAllOfTheCMakePackageBuilds) {
  sh(R"(cp hello.wat project
        cmake -S project -B out -G Ninja -DCMAKE_BUILD_TYPE=Debug
        cmake --build out)");
  EXPECT_EQ(sh("out/host"), "42 4369 0 7\nout of bounds memory access\ninterrupted\n");
  EXPECT_EQ(sh("out/hello"), kGreeting);
  EXPECT_EQ(sh("out/load 8"), "42\n");
}

TEST_F(Released, Wasm2cHostsPrintTheSame) {
  set_variable("RUNTIME=" + std::string(trim(sh("smelt wasm2c --runtime-dir"))));
  sh(R"(gcc -c -I"$RUNTIME" "$RUNTIME"/wasm-rt-{impl,mem-impl,exceptions-impl}.c)");
  const std::map<std::string, std::string> modules = {{"calls", "calls"},
                                                      {"exceptions", "thrower catcher"},
                                                      {"linked", "store user"},
                                                      {"provided", "user"}};
  for (const auto& [host, names] : modules) {
    set_variable("HOST=" + host);
    set_variable("MODULES=" + names);
    EXPECT_EQ(sh(R"(mkdir $HOST
                    for name in $MODULES; do smelt wasm2c wasm2c/$name.wat -o $HOST/$name.c; done
                    gcc -I"$RUNTIME" -I$HOST wasm2c/$HOST.c $HOST/*.c *.o -pthread -lm -o host
                    ./host)"),
              read("wasm2c/" + host + ".out"));
  }
}

TEST_F(Released, ItsResultsFileIsRead) {
  const std::string report = sh("smelt bench --load results.json");
  EXPECT_THAT(report, ContainsRegex("node +20.20.2 +178 "));
  EXPECT_THAT(report, ContainsRegex("smelt +~1.12 ms +960 µs +1.3 MiB"));
  EXPECT_THAT(report, ContainsRegex("hello +smelt +312 ms +318 ms +110.7 MiB +113.3 KiB"));
}

// In place of today's list, so that nothing can come from that.
TEST_F(Released, ItsListOfRuntimesIsRun) {
  sh("cp runtimes.ini prefix/share/smelt/bench");
  const std::string report =
      sh("smelt bench -n 1 --runtimes smelt,smelt-explicit "
         "--runtimes-file runtimes.ini --json new.json hello.wat");
  EXPECT_THAT(report, ContainsRegex("hello +smelt-explicit +[0-9]"));
  EXPECT_THAT(sh("smelt bench --load new.json --compare results.json"), HasSubstr("2026-12-26"));
}

}  // namespace
}  // namespace smelt
