// The helpers of the tests from outside.
#include "tests/package/fixture.h"

#include "support/text.h"

namespace smelt {

Outside::Outside() {
  make_directories(path("tools"));
  fs::create_symlink(SMELT_CMAKE, path("tools/cmake"));
  if (const auto ninja = find_program("ninja")) fs::create_symlink(*ninja, path("tools/ninja"));
  set_variable("PATH=" + path("tools").native() + ":/usr/bin:/bin");
  set_variable("SOURCE=" SMELT_SOURCE_DIR);
  set_variable("BUILD=" SMELT_BINARY_DIR);
  set_variable("CMAKE_BUILD_PARALLEL_LEVEL=2");
  for (const char* name : {"CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "MAKEFLAGS",
                           "CMAKE_BUILD_TYPE", "CMAKE_GENERATOR", "CMAKE_PREFIX_PATH"}) {
    set_variable(name);
  }
}

void Outside::SetUp() {
  for (const std::string name : {"gcc", "g++", "make", "ninja", "pkg-config"}) {
    if (!shell("command -v " + name).ok()) GTEST_SKIP() << name << " is not installed";
  }
}

std::string Outside::sh(const std::string& commands) const {
  const ProcessResult result = shell("set -euo pipefail\n" + commands);
  EXPECT_TRUE(result.ok()) << commands << '\n' << result.out << result.err;
  return result.out;
}

void Outside::install(const std::string& prefix) const {
  sh("cmake --install \"$BUILD\" --prefix \"$PWD/installed\"; mv installed " +
     join_words(Words{prefix}));
}

}  // namespace smelt
