// The table of compiler flags.
#include "targets/flags.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/error.h"
#include "support/text.h"

namespace smelt::targets {
namespace {

constexpr unsigned bit(Family family) { return 1U << static_cast<unsigned>(family); }

constexpr unsigned kGcc = bit(Family::Gcc);
constexpr unsigned kZig = bit(Family::Zig);
constexpr unsigned kLlvm = bit(Family::Clang) | kZig;
constexpr unsigned kAll = kGcc | kLlvm;

#if defined(__x86_64__) || defined(__i386__)
constexpr std::string_view kNativeCpu = "-march=native";
#elif defined(__aarch64__) || defined(__powerpc64__)
constexpr std::string_view kNativeCpu = "-mcpu=native";
#else
constexpr std::string_view kNativeCpu;
#endif

struct Row {
  Purpose purpose;
  unsigned families;
  std::string_view flags;
};

constexpr std::array kRows = {
    Row{Purpose::Module, kAll, kNativeCpu},
    // A backtrace unwinds by these tables, and names inlined functions from the line tables.
    Row{Purpose::Module, kAll, "-fasynchronous-unwind-tables"},
    Row{Purpose::Module, kLlvm, "-gline-tables-only -gno-column-info"},
    Row{Purpose::Module, kGcc, "-g1"},
    Row{Purpose::Module, kAll, "-fno-stack-protector"},
    // Line tables have no variables to track, and only this way of tracking them sees that at once.
    Row{Purpose::Module, kLlvm, "-mllvm -experimental-debug-variable-locations=false"},
    // The producer has inlined already. Doing it again adds a third to the code and to the time, so
    // it is kept for helpers, for the smallest callees and for calls in loops.
    Row{Purpose::Module, kLlvm, "-mllvm -inline-threshold=10 -mllvm -hot-callsite-rel-freq=8"},
    Row{Purpose::Module, kLlvm, "-mllvm -locally-hot-callsite-threshold=100"},
#if defined(__x86_64__) || defined(__i386__)
    // A short loop that straddles two lines of the instruction cache is a tenth slower.
    Row{Purpose::Module, kAll, "-falign-loops=64"},
    // A select on a secret must stay a conditional move.
    Row{Purpose::Module, kLlvm, "-mllvm -x86-cmov-converter=false"},
#endif
    // zig turns its sanitizer on at -O0.
    Row{Purpose::Module, kZig, "-fno-sanitize=undefined"},

    // Every rounding happens, and sqrt is one instruction. -fno-fast-math resets the later two.
    Row{Purpose::Exactness, kAll, "-fno-fast-math -ffp-contract=off -fno-math-errno"},
    Row{Purpose::Exactness, kAll, "-DSMELT_FP_CONTRACT_OFF"},
    // Linear memory is read and written as every type.
    Row{Purpose::Exactness, kAll, "-fno-strict-aliasing"},
    // A large frame must not step over the stack's guard.
    Row{Purpose::Exactness, kAll, "-fstack-clash-protection"},
    // Unbounded recursion must exhaust the stack, not become a loop.
    Row{Purpose::Exactness, kAll, "-fno-optimize-sibling-calls"},

    // A module's producer has done the inlining that matters, but for the helpers. The rest of the
    // time goes to selecting and scheduling instructions.
    Row{Purpose::Quick, kLlvm, "-finline-hint-functions -mllvm -fast-isel"},
    Row{Purpose::Quick, kLlvm, "-mllvm -enable-misched=false -mllvm -enable-post-misched=false"},

    Row{Purpose::Debug, kAll, "-g"},
    Row{Purpose::Debug, kGcc, "-g2"},

    // The runtime is most of a small program's size, and little of any program's time.
    Row{Purpose::Runtime, kAll, "-std=gnu11 -Os -fasynchronous-unwind-tables"},
    Row{Purpose::Runtime, kAll, "-ffunction-sections -fdata-sections"},

    Row{Purpose::Link, kAll, "-pthread -Wl,--gc-sections -Wl,--as-needed -lm"},
    Row{Purpose::Link, kAll & ~kZig, "-static-libgcc"},
    Row{Purpose::Link, kZig, "-g -lunwind"},
};

// These also link start-up code that makes the processor flush denormals to zero.
constexpr std::array<std::string_view, 4> kInexactFlags = {
    "-Ofast", "-ffast-math", "-funsafe-math-optimizations", "-mdaz-ftz"};

}  // namespace

Words flags_for(Purpose purpose, Family family) {
  Words flags;
  for (const Row& row : kRows) {
    if (row.purpose == purpose && (row.families & bit(family)) != 0) {
      append(flags, split_words(row.flags));
    }
  }
  return flags;
}

void check_user_flags(const Words& flags) {
  const auto inexact = std::ranges::find_first_of(flags, kInexactFlags);
  if (inexact != flags.end()) {
    throw UsageError(*inexact + " cannot be used: WebAssembly's floating point is exact");
  }
}

}  // namespace smelt::targets
