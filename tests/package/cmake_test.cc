// find_package(smelt) and its functions, on the project in project/ and on small ones.
#include <fmt/format.h>

#include "tests/package/fixture.h"

namespace smelt {
namespace {

using namespace std::string_view_literals;

// (func (export "f") (result i32) (i32.const 7))
constexpr std::string_view kSeven =
    "\0asm\1\0\0\0\1\5\1\x60\0\1\x7f\3\2\1\0\7\5\1\1f\0\0\x0a\6\1\4\0\x41\7\x0b"sv;

class CMake : public Outside {
 protected:
  void check_project(const std::string& options) const {
    install("the prefix");
    sh(R"(cp -r "$SOURCE/tests/package/project" "the source"; cp hello.wat "the source")");
    write("the source/seven.wasm", kSeven);
    sh(R"(cmake -S "the source" -B "the build" -DCMAKE_PREFIX_PATH="$PWD/the prefix" \
          -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -Werror=dev )" +
       options);
    EXPECT_EQ(translations(), 5);
    EXPECT_EQ(sh("'the build/host'"), "42 4369 0 7\nout of bounds memory access\ninterrupted\n");
    EXPECT_THAT(sh("readelf -d 'the build/libshared.so'"), HasSubstr("NODELETE"));
    EXPECT_EQ(sh("'the build/hello'"), kGreeting);
    EXPECT_EQ(sh("'the build/load' 8"), "42\n");
    EXPECT_EQ(shell("'the build/load' 65533").exit_code, 134);
    EXPECT_THAT(sh("grep 'command.*split-up-2.c' 'the build/compile_commands.json'"),
                testing::ContainsRegex("-ffp-contract=fast.* -O3 .*-ffp-contract=off"));
    EXPECT_EQ(sh("grep -c 'command.*rt/trap.c' 'the build/compile_commands.json'"), "1\n");
    EXPECT_THAT(sh("grep 'command.*rt/trap.c' 'the build/compile_commands.json'"),
                Not(HasSubstr("-fno-stack-protector")));

    EXPECT_THAT(sh("cmake 'the build' >&2; cmake --build 'the build'"),
                testing::AllOf(Not(HasSubstr("Translating")), Not(HasSubstr("Building"))));
    sh("sed -i s/Hello/Howdy/ 'the source/hello.wat'");
    EXPECT_EQ(translations(), 1);
    EXPECT_EQ(sh("'the build/hello'"), "Howdy, world!\n");
    sh("touch 'the prefix/bin/smelt'");
    EXPECT_EQ(translations("--target hello"), 1);
  }

  // Builds, and returns how many modules that translated.
  [[nodiscard]] int translations(const std::string& options = "") const {
    return std::stoi(sh("cmake --build 'the build' " + options +
                        " >log || { cat log; exit 1; }; grep -c Translating log"));
  }

  // Configures a project of these lines, against the build tree.
  [[nodiscard]] ProcessResult configure(const std::string& lines,
                                        const std::string& options = "") const {
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(user C)\n" + lines);
    return shell(R"(cmake -B out -Dsmelt_DIR="$BUILD/share/cmake/smelt" )" + options);
  }

  void configure_cross(const std::string& processor, const std::string& triple) const {
    write("toolchain.cmake", fmt::format(R"(set(CMAKE_SYSTEM_NAME Linux)
      set(CMAKE_SYSTEM_PROCESSOR {})
      set(CMAKE_C_COMPILER $ENV{{SMELT_ZIG}} cc --target={})
      set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
      set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
      set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY))",
                                         processor, triple));
    const ProcessResult result = configure(R"(find_package(smelt REQUIRED)
      set(module $ENV{SOURCE}/tests/package/project/numbers.wat)
      smelt_add_module(numbers ${module})
      smelt_add_executable(load ${module} RUN_OPTIONS --invoke load))",
                                           "-G Ninja --toolchain toolchain.cmake");
    EXPECT_TRUE(result.ok()) << result.out << result.err;
  }

  // zig takes minutes to build a C library for each target.
  void run_cross(const std::string& processor, const std::string& triple,
                 const std::string& emulator) const {
    if (!environment_variable("SMELT_TEST_FULL")) GTEST_SKIP() << "only --full links for others";
    if (!environment_variable("SMELT_ZIG")) GTEST_SKIP() << "SMELT_ZIG is not set";
    if (!find_program(emulator)) GTEST_SKIP() << emulator << " is not installed";
    configure_cross(processor, triple);
    sh("cmake --build out --target load");
    EXPECT_EQ(sh(emulator + " out/load 8"), "42\n");
    const ProcessResult trap = shell(emulator + " out/load 65533");
    EXPECT_EQ(trap.exit_code, 134);
    EXPECT_THAT(trap.err, HasSubstr("out of bounds memory access"));
  }
};

TEST_F(CMake, WorksWithNinjaAndSmeltsCompiler) {
  check_project("-G Ninja -DCMAKE_C_COMPILER='" SMELT_C_COMPILER
                "' -DCMAKE_CXX_COMPILER='" SMELT_CXX_COMPILER "'");
}

TEST_F(CMake, WorksWithMakeAndGcc) {
  check_project("-G 'Unix Makefiles' -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++");
}

TEST_F(CMake, EachConfigurationHasItsOwnTranslation) {
  write("Debug.wat", read("hello.wat"));
  sh("sed s/Hello/Howdy/ hello.wat >Other.wat");
  ASSERT_TRUE(configure(R"(find_package(smelt REQUIRED)
                           smelt_add_executable(hello ${CMAKE_SOURCE_DIR}/$<CONFIG>.wat))",
                        "-G 'Ninja Multi-Config' '-DCMAKE_CONFIGURATION_TYPES=Debug;Other'")
                  .ok());
  sh("cmake --build out --config Debug; cmake --build out --config Other");
  EXPECT_EQ(sh("out/Debug/hello; out/Other/hello"), "Hello, world!\nHowdy, world!\n");
}

TEST_F(CMake, ANewProfileIsANewTranslation) {
  write("m.wat", R"((func $one (export "one")) (func $two (export "two")))");
  succeed({"profile", "--invoke", "one", "m.wat"});
  ASSERT_TRUE(configure(R"(find_package(smelt REQUIRED)
                           smelt_add_module(m m.wat PROFILE m.profile))",
                        "-G Ninja")
                  .ok());
  sh("cmake --build out --target m");
  EXPECT_THAT(read("out/m.smelt/m.c"), HasSubstr("SMELT_UNOPTIMIZED void fn_two"));
  succeed({"profile", "--invoke", "two", "m.wat"});
  sh("cmake --build out --target m");
  EXPECT_THAT(read("out/m.smelt/m.c"), HasSubstr("SMELT_UNOPTIMIZED void fn_one"));
}

TEST_F(CMake, A32BitToolchainGetsExplicitBounds) {
  if (!environment_variable("SMELT_TEST_FULL")) GTEST_SKIP() << "only --full links for others";
  if (!environment_variable("SMELT_ZIG")) GTEST_SKIP() << "SMELT_ZIG is not set";
  configure_cross("armv7l", "arm-linux-musleabihf");
  sh("cmake --build out --target numbers");
  EXPECT_THAT(sh("readelf -h out/libnumbers.a"), testing::ContainsRegex("Machine: +ARM"));
  succeed({"translate", SMELT_SOURCE_DIR "/tests/package/project/numbers.wat", "--bounds=explicit",
           "-o", "numbers.c"});
  EXPECT_EQ(read("out/numbers.smelt/numbers.c"), read("numbers.c"));
}

TEST_F(CMake, AProgramForArmRuns) { run_cross("armv7l", "arm-linux-musleabihf", "qemu-arm"); }

TEST_F(CMake, AProgramForAarch64Runs) {
  run_cross("aarch64", "aarch64-linux-musl", "qemu-aarch64");
}

TEST_F(CMake, MistakesAreNamed) {
  const auto refuses = [this](const std::string& lines, const std::string& part) {
    const ProcessResult result = configure(lines);
    EXPECT_FALSE(result.ok()) << lines;
    EXPECT_THAT(result.err, HasSubstr(part));
  };
  const std::string found = "find_package(smelt REQUIRED)\n";
  refuses("find_package(smelt 99 REQUIRED)", "requested version");
  refuses("set(CMAKE_SYSTEM_PROCESSOR \"\")\n" + found, "must set CMAKE_SYSTEM_PROCESSOR");
  refuses(found + "smelt_add_module(m hello.wat FAST)", "unknown arguments for m: FAST");
  refuses(found + "smelt_add_module(m hello.wat UNITS 0)", "UNITS is a number");
  refuses(found + "smelt_add_module(m hello.wat NAME)", "NAME needs a value");
  refuses(found + "smelt_add_module(m hello.wat BOUNDS none)", "guard or explicit");
  refuses(found + "smelt_add_module(m EXPORTS f)", "needs a module's file, or SOURCES");
  refuses(found + "smelt_add_module(m hello.wat EXPORTS f)", "unknown arguments for m: EXPORTS");
  refuses(found + "add_custom_target(t)\nsmelt_add_module(m t)", "the target t has no file");
  EXPECT_THAT(configure("set(CMAKE_C_FLAGS -Ofast)\n" + found).err, HasSubstr("has -Ofast"));

  write("bad.wat", "(module (func i32.add))");
  ASSERT_TRUE(configure(found + "smelt_add_module(m bad.wat)").ok());
  EXPECT_THAT(shell("make -C out m/fast 2>&1").out, HasSubstr("bad.wat:"));
}

}  // namespace
}  // namespace smelt
