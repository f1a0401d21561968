// Each way of getting smelt runs a module and builds the examples.
#include "support/text.h"
#include "tests/package/fixture.h"

namespace smelt {
namespace {

constexpr const char* kSandboxOutput = R"(3a2b: aaabb
999999999x: the library crashed: out of bounds memory access
rle: a count has no letter
7: the library crashed: unreachable
1o1k: ok
)";

constexpr const char* kPluginOutput = R"(notes: interrupted
notes: shouting
notes: done
contract: shouting
contract: the document is read-only
BUY MILK
FEED THE CAT
no changes
)";

class Package : public Outside {
 protected:
  void SetUp() override {
    if (!environment_variable("SMELT_ZIG")) GTEST_SKIP() << "SMELT_ZIG is not set";
    Outside::SetUp();
  }

  // Takes a copy of the examples, and puts the prefix's smelt on PATH.
  void use(const std::string& prefix, const std::string& examples) {
    sh("cp -r " + join_words(Words{examples}) + " examples; rm -rf examples/*/build");
    set_variable("PATH=" + path(prefix + "/bin:").native() + path("tools:/usr/bin:/bin").native());
    set_variable("PKG_CONFIG_PATH=" + path(prefix + "/lib/pkgconfig").native());
    EXPECT_EQ(sh("smelt run examples/hello.wat"), kGreeting);
  }

  void build_each_example() const {
    sh(R"(for name in minimal sandbox plugin; do
            cmake -S examples/$name -B out/$name
            cmake --build out/$name
          done)");
  }

  // As one project, which compiles the runtime only once.
  void build_examples_together() const {
    write("examples/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
      project(examples CXX)
      add_subdirectory(sandbox)
      add_subdirectory(plugin)
      add_subdirectory(minimal))");
    sh(R"(cmake -S examples -B out; cmake --build out)");
  }

  void run_examples() const {
    EXPECT_EQ(sh("out/minimal/host"), "3\n");
    EXPECT_EQ(sh("out/sandbox/sandbox"), kSandboxOutput);
    EXPECT_EQ(sh("out/plugin/editor"), kPluginOutput);
    EXPECT_EQ(sh("make -C examples/make >&2; examples/make/fibonacci"), "2880067194370816120\n");
  }

  void pack(const std::string& generator) const {
    sh("'" SMELT_CPACK "' --config \"$BUILD/CPackConfig.cmake\" -B \"$PWD/made\" -G " + generator);
  }

  void check_package(const std::string& prefix) {
    for (const std::string name :
         {"CLI11", "fmt", "glibc", "libstdc++", "nlohmann-json", "SIMDe", "wabt", "xxHash"}) {
      EXPECT_FALSE(fs::is_empty(path(prefix) / "share/doc/smelt/licenses" / name)) << name;
    }
    EXPECT_EQ(sh("find " + prefix + " -xtype l -o -lname '/*'"), "");
    use(prefix, prefix + "/share/doc/smelt/examples");
    // What it runs and reads is in the package or belongs to the system.
    EXPECT_THAT(sh("smelt build -v examples/hello.wat 2>&1"),
                testing::AllOf(testing::StartsWith("/usr/bin/"), Not(HasSubstr(SMELT_SOURCE_DIR)),
                               Not(HasSubstr(SMELT_BINARY_DIR))));
    EXPECT_EQ(sh("./hello"), kGreeting);
    write("empty.wat", R"((func (export "_start")))");
    EXPECT_THAT(sh("smelt bench --runtimes smelt -n 1 --cache bench-cache empty.wat"),
                HasSubstr("smelt"));
    EXPECT_TRUE(fs::exists(fs::path(trim(sh("smelt wasm2c --runtime-dir"))) / "wasm-rt.h"));
    build_examples_together();
    run_examples();
  }
};

TEST_F(Package, AnInstalledPrefixCanBeMoved) {
  install("moved prefix");
  use("moved prefix", "moved prefix/share/doc/smelt/examples");
  build_each_example();
  run_examples();
}

TEST_F(Package, TheTarballWorks) {
  pack("TGZ");
  sh("mkdir unpacked; tar -xzf made/smelt-*.tar.gz -C unpacked --strip-components=1");
  check_package("unpacked");
}

TEST_F(Package, TheDebianPackageWorks) {
  if (!find_program("dpkg-deb")) GTEST_SKIP() << "dpkg-deb is not installed";
  pack("DEB");
  EXPECT_EQ(sh("dpkg-deb --field made/*.deb Package"), "smelt\n");
  EXPECT_EQ(sh("dpkg-deb --contents made/*.deb | cut -d' ' -f2 | sort -u"), "root/root\n");
  sh("dpkg-deb --extract made/*.deb root; gzip -t root/usr/share/man/man1/smelt.1.gz");
  check_package("root/usr");
}

// This sees what is committed, and builds it from nothing.
TEST_F(Package, ACloneWorks) {
  if (!environment_variable("SMELT_TEST_FULL")) GTEST_SKIP() << "a clone is built only by --full";
  if (!fs::exists(SMELT_SOURCE_DIR "/.git")) GTEST_SKIP() << "this is not a git checkout";
  sh("git clone --quiet \"file://$SOURCE\" clone");
  const ProcessResult built =
      run_process({path("clone/dev"), "build", "smelt"}, {.environment = {"SMELT_BUILD_DIR"}});
  ASSERT_TRUE(built.ok()) << built.err;
  use("clone/build", "clone/examples");
  build_each_example();
  run_examples();
}

}  // namespace
}  // namespace smelt
