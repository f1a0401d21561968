// The flags that smelt gives a C compiler, by purpose, by family of compiler and by target.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "targets/target.h"

namespace smelt::targets {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

enum class Family : std::uint8_t { Clang, Gcc, Zig };

enum class Purpose : std::uint8_t {
  Module,      // for generated C, before the user's flags
  Backtraces,  // the same, where smelt chooses the debug information
  Exactness,   // for all C, after the user's flags, which must not undo them
  Quick,       // added by -O1, which is for the soonest first run
  Debug,       // added by -g
  Runtime,     // for the runtime's sources, before the user's flags
  Program,     // for all the C of an executable
  Library,     // for all the C of a library
  Link,
  LinkProgram,
  LinkLibrary,
};

Words flags_for(Purpose purpose, Family family, const Target& target = host_target());

// Those that make a compiler compile, or link, for the machine's target and processor.
Words machine_flags(const Machine& machine, Family family);

// Those for the processor alone.
Words cpu_flags(const Cpu& cpu, Family family);

// What generated C needs for exactness and speed in another's build, which chooses the level of
// optimisation, the debug information and the processor.
Words embedding_flags(Family family, const Target& target);

// Those that give a shared library the name by which programs will look for it.
Words library_name_flags(const Target& target, const std::string& file_name);

// Throws UsageError for a flag that gives up exact arithmetic and that no later flag can undo.
void check_user_flags(const Words& flags);

}  // namespace smelt::targets
