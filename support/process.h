// Running a child process from an argument list. No shell is involved.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/spawn.h"

namespace smelt {

using Seconds = std::chrono::duration<double>;

enum class Stream : std::uint8_t { Capture, Inherit, Discard };

struct ProcessOptions {
  // Changes to this process's environment: "NAME=VALUE" sets a variable and "NAME" removes it.
  std::vector<std::string> environment;
  std::filesystem::path directory;            // empty for this process's
  std::filesystem::path input = "/dev/null";  // empty for this process's standard input
  Stream out = Stream::Capture;
  Stream err = Stream::Capture;
  std::size_t capture_limit = std::size_t{256} << 20;  // bytes of each stream; the rest is dropped
  std::optional<Seconds> timeout;
  ResourceLimits limits;
  // The child leads a process group, all of which is killed when it ends or times out, or when
  // this process is interrupted or killed. A child that reads the terminal must stay in this
  // process's group instead.
  bool own_group = true;
};

struct ProcessResult {
  int exit_code = -1;  // -1 if a signal ended it
  int signal = 0;
  bool timed_out = false;
  std::string out;
  std::string err;
  Seconds wall_time{};
  Seconds cpu_time{};  // user and system, with the children that it waited for
  // In bytes. Linux counts this process's own peak as the child's starting point.
  std::uint64_t peak_memory = 0;

  [[nodiscard]] bool ok() const { return exit_code == 0; }

  // "exited with status 3", "was killed by signal 11 (Segmentation fault)", "timed out".
  [[nodiscard]] std::string ending() const;
};

// Runs `arguments[0]`, found on PATH, to its end. Throws Error if it cannot be started, and
// Interrupted after Ctrl-C. Any thread may call it.
ProcessResult run_process(const std::vector<std::string>& arguments,
                          const ProcessOptions& options = {});

}  // namespace smelt
