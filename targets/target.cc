// Looks names up in targets.def.
#include "targets/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "support/error.h"
#include "support/text.h"

namespace smelt::targets {
namespace {

struct ArchitectureRow {
  std::string_view names;
  int bits;
  std::string_view macros;
};

constexpr ArchitectureRow kArchitectures[] = {
#define SMELT_ARCHITECTURE(id, names, bits, macros) {names, bits, macros},
#include "targets/targets.def"
};

constexpr std::string_view kSystemMacros[] = {
#define SMELT_SYSTEM(id, macros) macros,
#include "targets/targets.def"
};

constexpr Target kTargets[] = {
#define SMELT_TARGET(name, architecture, system, triple, tier) \
  {name, Architecture::architecture, System::system, triple, tier},
#include "targets/targets.def"
};

constexpr Cpu kCpus[] = {
#define SMELT_CPU(name, architecture, systems, flags, zig_flags) \
  {name, Architecture::architecture, systems, flags, zig_flags},
#include "targets/targets.def"
};

#if defined(__x86_64__) && defined(__LP64__)
constexpr std::optional kHostArchitecture = Architecture::X86_64;
#elif defined(__AARCH64EL__) && defined(__LP64__)
constexpr std::optional kHostArchitecture = Architecture::Aarch64;
#elif defined(__riscv) && __riscv_xlen == 64
constexpr std::optional kHostArchitecture = Architecture::Riscv64;
#elif defined(__ARMEL__) && defined(__ARM_PCS_VFP)
constexpr std::optional kHostArchitecture = Architecture::Arm;
#else
constexpr std::optional<Architecture> kHostArchitecture;
#endif

#if defined(__APPLE__)
constexpr System kHostSystem = System::Macos;
#elif defined(__GLIBC__)
constexpr System kHostSystem = System::Gnu;
#else
constexpr System kHostSystem = System::Musl;
#endif

const ArchitectureRow& row_of(Architecture architecture) {
  return kArchitectures[static_cast<std::size_t>(architecture)];
}

// The part of a triple after the architecture, without its vendor.
bool names_system(std::string_view text, const Target& target) {
  for (const std::string_view vendor : {"unknown-", "pc-", "apple-", "ibm-", "w64-"}) {
    if (text.starts_with(vendor)) text.remove_prefix(vendor.size());
  }
  return text == target.name.substr(target.name.find('-') + 1) ||
         (target.system == System::Musl && text == "linux") ||
         (target.system == System::Macos && (text == "darwin" || text == "macosx")) ||
         (target.system == System::Windows && (text == "windows" || text == "mingw32"));
}

bool names_target(std::string_view text, const Target& target) {
  if (target.is_generic()) return text == target.name;
  return std::ranges::any_of(split(row_of(target.architecture).names, ' '), [&](auto name) {
    return text.starts_with(std::string(name) + '-') &&
           names_system(text.substr(name.size() + 1), target);
  });
}

}  // namespace

std::string_view Target::architecture_name() const { return name.substr(0, name.find('-')); }

std::string Target::usual_emulator() const {
  if (system == System::Windows) return "wine";
  if ((bit(system) & kLinux) == 0) return {};
  if (architecture == Architecture::X86) return "qemu-i386";
  if (architecture == Architecture::Powerpc64le) return "qemu-ppc64le";
  return fmt::format("qemu-{}", architecture_name());
}

std::string_view Target::executable_extension() const {
  return system == System::Windows ? ".exe" : "";
}

std::string_view Target::shared_library_extension() const {
  if (system == System::Windows) return ".dll";
  return system == System::Macos ? ".dylib" : ".so";
}

bool Target::has_guard_pages() const { return row_of(architecture).bits == 64; }

std::string_view Target::architecture_macros() const { return row_of(architecture).macros; }

std::string_view Target::system_macros() const {
  return kSystemMacros[static_cast<std::size_t>(system)];
}

std::vector<const Cpu*> Target::cpus() const {
  std::vector<const Cpu*> found;
  for (const Cpu& cpu : kCpus) {
    if (cpu.architecture != architecture || (cpu.systems & bit(system)) == 0) continue;
    if (cpu.name != kNative || architecture == kHostArchitecture) found.push_back(&cpu);
  }
  return found;
}

std::span<const Target> all_targets() { return kTargets; }

const Target& host_target() {
  for (const Target& target : kTargets) {
    if (target.architecture == kHostArchitecture && target.system == kHostSystem) return target;
  }
  throw Error("smelt does not support this machine; `smelt targets` lists those that it does");
}

const Target& find_target(std::string_view name) {
  if (name == kNative) return host_target();
  std::string lower(name);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::string list(kNative);
  for (const Target& target : kTargets) {
    if (names_target(lower, target)) return target;
    list += fmt::format("\n  {}", target.name);
  }
  throw UsageError(fmt::format(
      "the target '{}' is not supported by name. For a machine that is not one of these, "
      "use `portable`, or `freestanding` if it has no operating system:\n  {}",
      printable(name), list));
}

bool Machine::needs_emulator() const {
  const bool is_same_kernel =
      target->system == kHostSystem || ((bit(target->system) | bit(kHostSystem)) & ~kLinux) == 0;
  return target->architecture != kHostArchitecture || !is_same_kernel;
}

std::string Machine::description() const {
  return fmt::format("{} {}", is_native ? kNative : target->name, cpu->name);
}

Machine find_machine(std::string_view target_name, std::string_view cpu_name) {
  const Target& target = find_target(target_name);
  const bool is_native = target_name == kNative;
  const std::vector<const Cpu*> cpus = target.cpus();
  const std::string_view wanted = cpu_name.empty() && is_native ? kNative : cpu_name;
  std::string list;
  for (const Cpu* cpu : cpus) {
    if (cpu->name == wanted) return {&target, cpu, is_native};
    list += fmt::format("\n  {}", cpu->name);
  }
  if (cpu_name.empty() || cpu_name == "baseline") return {&target, cpus.front(), is_native};
  throw UsageError(fmt::format("{} has no processor '{}'. It has:\n  baseline{}", target.name,
                               printable(cpu_name), list));
}

}  // namespace smelt::targets
