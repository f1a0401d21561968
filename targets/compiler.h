// Finding, probing and running the C compiler.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "support/file.h"
#include "support/process.h"
#include "targets/flags.h"
#include "targets/macros.h"
#include "targets/target.h"

namespace smelt::targets {

// The command that starts the compiler: `requested`, else SMELT_CC, else the one smelt was built
// with, else clang or cc on PATH. For a foreign machine the last three give way to SMELT_ZIG, else
// zig or TARGET-gcc on PATH. It may have several words, as "zig cc" has. Starts no process.
Words find_compiler(const std::string& requested, const Machine& machine = find_machine());

// The command that starts a program for the machine: `requested`, else none if it needs none, else
// QEMU on PATH. Throws Error if it is missing.
Words find_emulator(const std::string& requested, const Machine& machine);

// The command that `requested` stands for, or none if it is empty. Throws Error if it is missing.
Words find_launcher(const std::string& requested);

// Whether this is the compiler that smelt was built with.
bool is_default_compiler(const Words& command);

// Text that changes when a program in the command is replaced. Starts no process.
std::string command_fingerprint(const Words& command);

class Compiler {
 public:
  // Asks the compiler what it is. Throws Error unless it is clang, gcc or zig cc, and with the
  // machine's flags and the user's really compiles for the machine.
  Compiler(Words command, bool verbose, const Machine& machine = find_machine(),
           const Words& user_flags = {});

  [[nodiscard]] Family family() const { return family_; }
  [[nodiscard]] const Words& command() const { return command_; }

  // Those that generated C is compiled under.
  [[nodiscard]] const Macros& macros() const { return macros_; }

  // These must create `output`, and keep their temporary files beside it. If the compiler fails
  // they throw Error with the start of what it printed.
  void compile(const Words& flags, const fs::path& source, const fs::path& output,
               const ResourceLimits& limits = {}) const;
  void link(const Words& arguments, const fs::path& output) const;

  // Makes a static library with the compiler's own archiver, or else with ar.
  void archive(const Words& objects, const fs::path& output) const;

  // The flags in a form that means the same on any machine, for compile_through.
  [[nodiscard]] Words launcher_flags(const Words& flags) const;

  // Compiles in the source's directory, so that the launcher sees the same name every time.
  void compile_through(const Words& launcher, const Words& flags, const fs::path& source,
                       const fs::path& output) const;

 private:
  [[nodiscard]] std::optional<fs::path> find_tool(const std::string& name) const;
  void produce(Words arguments, const fs::path& output, const Words& launcher = {},
               ProcessOptions options = {}) const;

  Words command_;
  bool verbose_;
  Family family_ = Family::Clang;
  Macros macros_;
  Words link_configuration_;

  mutable std::mutex plans_mutex_;
  mutable std::map<Words, std::string> plans_;  // what -### prints for these flags
};

}  // namespace smelt::targets
