// A fixture for tests that compile for other machines.
#pragma once

#include <string>

#include "tests/cli/fixture.h"

namespace smelt {

inline constexpr const char* kNoArm64Glibc = "libc6-arm64-cross is not installed";

class Cross : public Cli {
 protected:
  void SetUp() override {
    const auto zig = environment_variable("SMELT_ZIG");
    if (!zig) GTEST_SKIP() << "SMELT_ZIG does not name zig";
    zig_ = *zig;
    set_variable("ZIG_GLOBAL_CACHE_DIR=" SMELT_BINARY_DIR "/tests/zig-cache");
    for (const char* emulator : {"qemu-aarch64", "qemu-arm", "qemu-riscv64", "qemu-x86_64"}) {
      if (!find_program(emulator)) GTEST_SKIP() << "qemu-user is not installed";
    }
  }

  // Lets QEMU start programs for aarch64-linux-gnu. False if their C library is not installed.
  bool use_arm64_glibc() {
    set_variable("QEMU_LD_PREFIX=/usr/aarch64-linux-gnu");
    return fs::exists("/usr/aarch64-linux-gnu/lib/libc.so.6");
  }

  [[nodiscard]] ProcessResult zig_cc(const Words& arguments) const {
    Words command = {zig_, "cc"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run(command);
  }

 private:
  std::string zig_;
};

}  // namespace smelt
