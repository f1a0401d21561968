// End-to-end tests run the smelt executable in a directory of their own, with a cache of their own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/file.h"
#include "support/process.h"
#include "support/temp_dir.h"

namespace smelt {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

inline constexpr const char* kGreeting = "Hello, world!\n";

class Cli : public testing::Test {
 protected:
  // Leaves hello.wat in the directory.
  Cli();

  [[nodiscard]] fs::path path(const fs::path& name) const { return directory_ / name; }
  void write(const fs::path& name, std::string_view bytes) const;
  [[nodiscard]] std::string read(const fs::path& name) const { return read_file(path(name)); }

  // Writes a shell script that can be run as ./NAME.
  void write_script(const fs::path& name, const std::string& body) const;

  // Writes ./cc, which does `before` and then is the compiler that smelt was built with.
  void write_compiler(const std::string& before) const;

  [[nodiscard]] ProcessResult run(const Words& command) const;
  [[nodiscard]] ProcessResult smelt(Words arguments) const;

  // Runs shell commands, in which $SMELT is the executable.
  [[nodiscard]] ProcessResult shell(const std::string& commands) const;

  // Expects success, and returns standard output.
  std::string succeed(const Words& arguments) const;

  // Expects this exit status and one message, which has each of the parts.
  void fail(int status, const Words& arguments, const Words& parts) const;

  void set_variable(const std::string& assignment) { options_.environment.push_back(assignment); }
  void set_input(const fs::path& name) { options_.input = path(name); }

  // Whether anything is left in TMPDIR or in the cache's scratch directory.
  [[nodiscard]] bool has_scratch() const;

  // A number from `smelt cache`: "programs" or "objects".
  [[nodiscard]] int cached(const std::string& what) const;

 private:
  TempDir directory_;
  ProcessOptions options_;
};

}  // namespace smelt
