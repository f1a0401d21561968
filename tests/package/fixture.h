// Tests of smelt as other projects see it, from a directory outside the checkout.
#pragma once

#include <string>

#include "tests/cli/fixture.h"

namespace smelt {

class Outside : public Cli {
 protected:
  // Commands see the system's programs, with cmake and ninja, and none of the other pinned tools.
  Outside();

  // Skips the test where the system has no gcc, g++, make or pkg-config.
  void SetUp() override;

  // Expects the shell commands to succeed, and returns their standard output.
  std::string sh(const std::string& commands) const;

  // Installs smelt somewhere, and moves it to `prefix`.
  void install(const std::string& prefix) const;
};

}  // namespace smelt
