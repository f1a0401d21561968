// Libraries that CMake compiles from their sources, and smelt as part of another project.
#include <algorithm>
#include <string>

#include "support/text.h"
#include "tests/package/fixture.h"

namespace smelt {
namespace {

class Sources : public Outside {
 protected:
  void SetUp() override {
    Outside::SetUp();
    if (!environment_variable("SMELT_ZIG")) GTEST_SKIP() << "SMELT_ZIG is not set";
  }

  void build(const std::string& source, const std::string& options = "-G Ninja") const {
    sh("cmake -S " + source + R"( -B out -Dsmelt_DIR="$BUILD/share/cmake/smelt" )" + options +
       " >&2; cmake --build out >&2");
  }

  // A C host, with a guest of C and C++. `smelt_lines` makes smelt's functions known.
  void write_project(const std::string& smelt_lines) const {
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.25)\nproject(user C)\n" + smelt_lines + R"(
      smelt_add_module(guest CALLBACKS SOURCES sum.c "more/sum.cc" EXPORTS sum
        INCLUDE_DIRECTORIES "the headers" DEFINITIONS "WORD=\"a b\"" COMPILE_OPTIONS -DEXTRA=100)
      smelt_add_module(unused $ENV{SOURCE}/examples/minimal/calc.wat)
      add_executable(host host.c)
      target_link_libraries(host PRIVATE guest))");
    sh("mkdir more 'the headers'");
    write("the headers/step.h", "#define STEP 1000\n");
    write("more/sum.cc", "extern \"C\" int extra() { return EXTRA + sizeof WORD; }\n");
    write("sum.c", R"(#include "step.h"
      int extra(void);
      void sum(const short* class, int count, int (*each)(int), int* total) {
        for (*total = STEP + extra(); count--;) *total += each(*class++);
      })");
    write("host.c", R"(#include <stdio.h>
      #include "guest.h"
      static uint32_t square(void* context, uint32_t value) { return (void)context, value * value; }
      int main(void) {
        guest_instance* guest;
        if (guest_create(NULL, NULL, &guest)) return 1;
        SMELT_SCOPED smelt_buffer numbers = {0};
        SMELT_SCOPED smelt_buffer out = {0};
        smelt_callback each;
        if (smelt_buffer_create(guest_guest(guest), (int16_t[]){2, 0}, 2, 2, &numbers) ||
            smelt_buffer_create(guest_guest(guest), NULL, 1, 4, &out) ||
            guest_callback_i_i(guest, square, NULL, &each)) return 2;
        SMELT_SPAN(int16_t) given = {.bytes = numbers.span};
        SMELT_SPAN(int32_t) taken = {.bytes = out.span};
        int32_t total = 0;
        if (SMELT_SET(given, 1, 3) || !SMELT_SET(given, 2, 3) ||
            guest_call_sum(guest, numbers.span.address, 2, each.pointer, out.span.address) ||
            SMELT_GET(taken, 0, &total)) return 3;
        printf("%d\n", total);
        guest_destroy(guest);
      })");
  }

  void check_project(const std::string& options) const {
    build(".", options);
    EXPECT_EQ(sh("out/host"), "1117\n");
    EXPECT_THAT(read("out/guest.smelt/guest.h"),
                HasSubstr("uint32_t class_, uint32_t count, uint32_t each, uint32_t total"));
    EXPECT_THAT(sh("cmake --build out"), Not(HasSubstr("WebAssembly")));
    write("the headers/step.h", "#define STEP 2000\n");
    EXPECT_THAT(sh("cmake --build out"), Not(HasSubstr("sum.cc")));
    EXPECT_EQ(sh("out/host"), "2117\n");
  }

  void check_example(const std::string& host) const {
    EXPECT_LT(std::ranges::count(read_file(SMELT_SOURCE_DIR "/examples/" + host), '\n'), 60);
    build("\"$SOURCE/examples/" + fs::path(host).parent_path().native() + '"');
  }
};

TEST_F(Sources, AHeaderThatChangesRebuildsTheGuest) {
  write_project("find_package(smelt REQUIRED)");
  check_project("-G Ninja");
  sh("rm -r out; sed -i s/2000/1000/ 'the headers/step.h'");
  check_project("-G 'Unix Makefiles'");
}

TEST_F(Sources, FetchContentGivesTheSameFunctions) {
  if (!environment_variable("SMELT_TEST_FULL")) GTEST_SKIP() << "only --full builds smelt again";
  write_project(R"(include(FetchContent)
    FetchContent_Declare(smelt GIT_REPOSITORY file://$ENV{SOURCE} GIT_TAG HEAD)
    FetchContent_MakeAvailable(smelt))");
  check_project("-G Ninja -DCMAKE_C_COMPILER='" SMELT_C_COMPILER
                "' -DCMAKE_CXX_COMPILER='" SMELT_CXX_COMPILER
                "' -DCMAKE_PREFIX_PATH=\"$(dirname '" SMELT_C_COMPILER "')/..\"");
}

TEST_F(Sources, TheImageDecoderGoesOnAfterAFileThatMakesItTrap) {
  if (!fs::exists("/usr/include/stb/stb_image.h")) GTEST_SKIP() << "libstb-dev is not installed";
  check_example("image/describe.cc");
  // A JPEG with more Huffman codes than stb_image 2.27 has room for.
  using namespace std::string_literals;
  write("bad.jpg", "\xff\xd8\xff\xc0\0\x0b\x08\0\x08\0\x08\1\1\x11\0\xff\xc4\3\x10"s +
                       std::string(14, 0) + "\xff\xff\xff" + std::string(765, '\x7f') +
                       "\xff\xda\0\x08\1\1\0\0\x3f\0UUUUUUUU\xff\xd9"s);
  write("good.pgm", "P5 2 1 255\n\x10\x30");
  const bool has_the_bug =
      read_file("/usr/include/stb/stb_image.h").starts_with("/* stb_image - v2.27");
  EXPECT_THAT(
      sh("out/describe bad.jpg good.pgm"),
      testing::AllOf(testing::StartsWith(has_the_bug ? "bad.jpg: the decoder trapped: out of bounds"
                                                     : "bad.jpg: "),
                     testing::EndsWith("\ngood.pgm: 2 by 1, brightness 32\n")));
}

TEST_F(Sources, SqliteCallsBack) {
  if (!environment_variable("SMELT_TEST_FULL")) GTEST_SKIP() << "only --full fetches SQLite";
  check_example("sql/query.cc");
  EXPECT_EQ(sh(R"-(out/query "select shout('hello'), 6 * 7, null" selec)-"),
            "HELLO|42|NULL\nerror: near \"selec\": syntax error\n");
}

}  // namespace
}  // namespace smelt
