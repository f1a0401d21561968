// The machines of targets.def, and how a user names one.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smelt::targets {

enum class Architecture : std::uint8_t {
#define SMELT_ARCHITECTURE(id, names, bits, macros) id,
#include "targets/targets.def"
};

enum class System : std::uint8_t {
#define SMELT_SYSTEM(id, macros) id,
#include "targets/targets.def"
};

// The tables hold sets of enumerators as masks.
template <typename Enum>
constexpr unsigned bit(Enum value) {
  return 1U << static_cast<unsigned>(value);
}

inline constexpr unsigned kLinux = bit(System::Gnu) | bit(System::Musl);
inline constexpr unsigned kAnySystem = ~0U;
inline constexpr unsigned kNotMacos = ~bit(System::Macos);

// The name of the target, and of the processor, that smelt is running on.
inline constexpr std::string_view kNative = "native";

struct Cpu {
  std::string_view name;
  Architecture architecture;
  unsigned systems;
  std::string_view flags;
  std::string_view zig_flags;
};

struct Target {
  std::string_view name;
  Architecture architecture;
  System system;
  std::string_view clang_triple;
  int tier;

  [[nodiscard]] std::string_view architecture_name() const;

  // Whether it stands for whatever machine the compiler's own flags choose.
  [[nodiscard]] bool is_generic() const { return architecture == Architecture::Any; }

  // The program that runs its executables on another machine, or nothing.
  [[nodiscard]] std::string usual_emulator() const;

  [[nodiscard]] std::string_view executable_extension() const;
  [[nodiscard]] std::string_view shared_library_extension() const;

  // Guard pages need 8 GiB of addresses for each memory.
  [[nodiscard]] bool has_guard_pages() const;

  // What a compiler's predefined macros must say, as targets.def spells it.
  [[nodiscard]] std::string_view architecture_macros() const;
  [[nodiscard]] std::string_view system_macros() const;

  // The baseline comes first.
  [[nodiscard]] std::vector<const Cpu*> cpus() const;
};

std::span<const Target> all_targets();

// Throws Error if smelt is running on a machine that it cannot compile for.
const Target& host_target();

// Takes `native`, a target's name, or another usual spelling of its triple. Linux with no word on
// the C library means musl, as it does to zig. Throws UsageError, with the list, for anything else.
const Target& find_target(std::string_view name);

// What a program is compiled for.
struct Machine {
  const Target* target;
  const Cpu* cpu;
  bool is_native;  // no target was named, so the compiler keeps its own C library

  // Whether the compiler that serves for `native` cannot be expected to serve for this.
  [[nodiscard]] bool is_foreign() const { return target != &host_target(); }

  // Whether this machine cannot start the program by itself.
  [[nodiscard]] bool needs_emulator() const;

  // The same target, with the processor that all its machines have.
  [[nodiscard]] Machine baseline() const { return {target, target->cpus().front(), is_native}; }

  [[nodiscard]] std::string description() const;
};

// An empty `cpu` is this processor for `native`, and the baseline for any other target.
Machine find_machine(std::string_view target = kNative, std::string_view cpu = {});

}  // namespace smelt::targets
