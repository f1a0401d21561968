// The table of compiler flags.
#include "targets/flags.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/error.h"
#include "support/text.h"

namespace smelt::targets {
namespace {

constexpr unsigned kGcc = bit(Family::Gcc);
constexpr unsigned kClang = bit(Family::Clang);
constexpr unsigned kZig = bit(Family::Zig);
constexpr unsigned kLlvm = kClang | kZig;
constexpr unsigned kAll = kGcc | kLlvm;

constexpr unsigned kX86 = bit(Architecture::X86_64);
constexpr unsigned kX86Of32Bits = bit(Architecture::X86);
constexpr unsigned kRiscv = bit(Architecture::Riscv64);
constexpr unsigned kArm = bit(Architecture::Arm);
constexpr unsigned kAnyArchitecture = ~0U;

constexpr unsigned kMacos = bit(System::Macos);
constexpr unsigned kWindows = bit(System::Windows);
constexpr unsigned kFreestanding = bit(System::None);
constexpr unsigned kElf = kLinux | bit(System::Freebsd);

struct Row {
  Purpose purpose;
  unsigned families;
  std::string_view flags;
  unsigned architectures = kAnyArchitecture;
  unsigned systems = kAnySystem;
};

constexpr std::array kRows = {
    // A backtrace unwinds by these tables, and names inlined functions from the line tables.
    Row{Purpose::Backtraces, kAll, "-fasynchronous-unwind-tables", kAnyArchitecture,
        ~kFreestanding},
    Row{Purpose::Backtraces, kLlvm, "-gline-tables-only -gno-column-info"},
    Row{Purpose::Backtraces, kGcc, "-g1"},
    // Line tables have no variables to track, and only this way of tracking them sees that at once.
    Row{Purpose::Backtraces, kLlvm, "-mllvm -experimental-debug-variable-locations=false"},

    Row{Purpose::Module, kAll, "-fno-stack-protector"},
    // The producer has inlined already. Doing it again adds a third to the code and to the time, so
    // it is kept for helpers, for the smallest callees and for calls in loops.
    Row{Purpose::Module, kLlvm, "-mllvm -inline-threshold=10 -mllvm -hot-callsite-rel-freq=8"},
    Row{Purpose::Module, kLlvm, "-mllvm -locally-hot-callsite-threshold=100"},
    // A short loop that straddles two lines of the instruction cache is a tenth slower.
    Row{Purpose::Module, kAll, "-falign-loops=64", kX86},
    // A select on a secret must stay a conditional move.
    Row{Purpose::Module, kLlvm, "-mllvm -x86-cmov-converter=false", kX86 | kX86Of32Bits},
    // zig turns its sanitizer on at -O0.
    Row{Purpose::Module, kZig, "-fno-sanitize=undefined"},

    // Every rounding happens, and sqrt is one instruction. -fno-fast-math resets the later two.
    Row{Purpose::Exactness, kAll, "-fno-fast-math -ffp-contract=off -fno-math-errno"},
    Row{Purpose::Exactness, kAll, "-DSMELT_FP_CONTRACT_OFF"},
    // Linear memory is read and written as every type.
    Row{Purpose::Exactness, kAll, "-fno-strict-aliasing"},
    // A large frame must not step over the stack's guard.
    Row{Purpose::Exactness, kGcc, "-fstack-clash-protection", kAnyArchitecture, kElf | kMacos},
    Row{Purpose::Exactness, kLlvm, "-fstack-clash-protection", ~kArm, kLinux},
    // NEON flushes denormals to zero.
    Row{Purpose::Exactness, kGcc | kClang, "-mfpu=vfpv3-d16", kArm},
    // Otherwise each access is made byte by byte, which is slow and tears in shared memory.
    Row{Purpose::Exactness, kGcc, "-mno-strict-align", kRiscv},
    // Before clang 19 there is no flag for that. Those that lack the feature ignore it.
    Row{Purpose::Exactness, kClang, "-Xclang -target-feature -Xclang +unaligned-scalar-mem",
        kRiscv},
    // x87 keeps excess precision, and changes signalling NaNs.
    Row{Purpose::Exactness, kGcc | kClang, "-msse2 -mfpmath=sse", kX86Of32Bits},
    // gcc spills AVX registers as if it had aligned the stack for them, which it cannot do there.
    Row{Purpose::Exactness, kGcc, "-Wa,-muse-unaligned-vector-move", kX86, kWindows},
    Row{Purpose::Exactness, kAll,
        "-DSMELT_FREESTANDING -ffreestanding -ffunction-sections -fdata-sections", kAnyArchitecture,
        kFreestanding},
    // Unbounded recursion must exhaust the stack, not become a loop.
    Row{Purpose::Exactness, kAll, "-fno-optimize-sibling-calls"},

    // A module's producer has done the inlining that matters, but for the helpers. The rest of the
    // time goes to selecting and scheduling instructions.
    Row{Purpose::Quick, kLlvm, "-finline-hint-functions -mllvm -fast-isel"},
    Row{Purpose::Quick, kLlvm, "-mllvm -enable-misched=false -mllvm -enable-post-misched=false"},

    Row{Purpose::Debug, kAll, "-g"},
    Row{Purpose::Debug, kLlvm, "-gcolumn-info"},
    Row{Purpose::Debug, kGcc, "-g2"},

    Row{Purpose::Runtime, kAll, "-std=gnu11"},
    Row{Purpose::Runtime, kAll, "-fasynchronous-unwind-tables", kAnyArchitecture, ~kFreestanding},
    Row{Purpose::Runtime, kAll, "-ffunction-sections -fdata-sections"},

    // zig makes position-independent code, but an executable's thread-local data is never loaded
    // late.
    Row{Purpose::Program, kZig, "-DSMELT_STATIC_TLS"},
    Row{Purpose::Library, kAll, "-fPIC", kAnyArchitecture, ~kFreestanding},
    // Otherwise gcc inlines no function that the library exports.
    Row{Purpose::Library, kGcc, "-fno-semantic-interposition"},

    Row{Purpose::Link, kAll, "-pthread -Wl,--gc-sections -Wl,--as-needed -lm", kAnyArchitecture,
        kElf | bit(System::Any)},
    Row{Purpose::Link, kAll, "-Wl,--gc-sections -lws2_32 -lntdll", kAnyArchitecture, kWindows},
    Row{Purpose::Link, kAll, "-Wl,-dead_strip", kAnyArchitecture, kMacos},
    Row{Purpose::Link, kAll & ~kZig, "-static-libgcc", kAnyArchitecture, kLinux | kWindows},
    Row{Purpose::Link, kZig, "-g -fno-sanitize=undefined"},
    Row{Purpose::Link, kZig, "-lunwind", kAnyArchitecture, kElf | bit(System::Any)},
    Row{Purpose::LinkProgram, kAll, "-static", kAnyArchitecture, bit(System::Musl)},
    // The executable chooses the size of its first thread's stack.
    Row{Purpose::LinkProgram, kAll, "-Wl,--stack,16777216", kAnyArchitecture, kWindows},
    Row{Purpose::LinkLibrary, kAll, "-shared"},
    Row{Purpose::LinkLibrary, kAll, "-Wl,--export-all-symbols", kAnyArchitecture, kWindows},
    // The fault handler, and a destructor for each thread, stay installed after dlclose.
    Row{Purpose::LinkLibrary, kAll, "-Wl,-z,nodelete", kAnyArchitecture, kElf},
};

// These also link start-up code that makes the processor flush denormals to zero.
constexpr std::array<std::string_view, 4> kInexactFlags = {
    "-Ofast", "-ffast-math", "-funsafe-math-optimizations", "-mdaz-ftz"};

}  // namespace

Words flags_for(Purpose purpose, Family family, const Target& target) {
  Words flags;
  for (const Row& row : kRows) {
    if (row.purpose == purpose && (row.families & bit(family)) != 0 &&
        (row.architectures & bit(target.architecture)) != 0 &&
        (row.systems & bit(target.system)) != 0) {
      append(flags, split_words(row.flags));
    }
  }
  return flags;
}

Words cpu_flags(const Cpu& cpu, Family family) {
  return split_words(family == Family::Zig ? cpu.zig_flags : cpu.flags);
}

// A gcc has one target, and a clang's own may come with a configuration that another name loses.
Words machine_flags(const Machine& machine, Family family) {
  Words flags;
  if (machine.target->is_generic()) return flags;
  if (family == Family::Zig && !machine.is_native) {
    flags = {"-target", std::string(machine.target->name)};
  } else if (family == Family::Clang && machine.is_foreign()) {
    flags = {"--target=" + std::string(machine.target->clang_triple)};
  }
  append(flags, cpu_flags(*machine.cpu, family));
  return flags;
}

Words embedding_flags(Family family, const Target& target) {
  Words flags = flags_for(Purpose::Module, family, target);
  append(flags, flags_for(Purpose::Exactness, family, target));
  return flags;
}

// -Wl would split the name at a comma.
Words library_name_flags(const Target& target, const std::string& file_name) {
  if (target.system == System::Macos) return {"-install_name", "@rpath/" + file_name};
  if (target.system == System::Windows) return {};
  return {"-Xlinker", "-soname", "-Xlinker", file_name};
}

void check_user_flags(const Words& flags) {
  const auto inexact = std::ranges::find_first_of(flags, kInexactFlags);
  if (inexact != flags.end()) {
    throw UsageError(*inexact + " cannot be used: WebAssembly's floating point is exact");
  }
}

}  // namespace smelt::targets
