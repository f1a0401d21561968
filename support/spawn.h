// Starting a child that does not outlive this process, however this process ends.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "support/descriptor.h"

namespace smelt {

// For the child, and for each process that it starts. Zero leaves a limit as it is.
struct ResourceLimits {
  std::uint64_t cpu_seconds = 0;
  std::uint64_t memory_bytes = 0;
};

struct SpawnRequest {
  std::vector<std::string> arguments;    // the first is looked for on PATH
  std::vector<std::string> environment;  // all of it
  std::string directory;                 // empty for this process's
  std::array<int, 3> streams;            // standard input, output and error; -1 for this process's
  bool own_group;
  ResourceLimits limits;
};

struct Child {
  pid_t pid;
  // Once these close, the kernel kills the child, and its process group if it has its own.
  std::array<Descriptor, 2> tether;
};

// The child starts with no signal blocked. In a group of its own it has none ignored either.
// Throws Error if it cannot be started.
Child spawn(SpawnRequest request);

}  // namespace smelt
