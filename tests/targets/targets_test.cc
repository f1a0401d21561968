// --target, --cpu and smelt targets.
#include <fmt/format.h>

#include "support/text.h"
#include "targets/flags.h"
#include "targets/macros.h"
#include "targets/target.h"
#include "tests/targets/cross.h"

namespace smelt {
namespace {

using testing::ContainsRegex;

constexpr const char* kScript = SMELT_SOURCE_DIR "/tests/targets/machines.wast";
constexpr const char* kStore = R"((memory 1)
  (func $put (export "put") (param i32 i64) (i64.store (local.get 0) (local.get 1))))";

class Targets : public Cli {};

TEST(TargetNames, UsualSpellingsAreUnderstood) {
  const std::pair<const char*, const char*> spellings[] = {
      {"aarch64-unknown-linux-gnu", "aarch64-linux-gnu"},
      {"AMD64-Linux", "x86_64-linux-musl"},
      {"x86_64-pc-linux-gnu", "x86_64-linux-gnu"},
      {"x86_64-w64-mingw32", "x86_64-windows-gnu"},
      {"ppc64le-linux", "powerpc64le-linux-musl"},
      {"i686-linux", "x86-linux-musl"},
      {"arm64-apple-darwin", "aarch64-macos"},
      {"armv7l-linux", "arm-linux-musleabihf"},
      {"armv7-unknown-linux-gnueabihf", "arm-linux-gnueabihf"},
      {"riscv64gc-unknown-linux-musl", "riscv64-linux-musl"}};
  for (const auto& [given, name] : spellings) EXPECT_EQ(targets::find_target(given).name, name);
}

TEST_F(Targets, AreListed) {
  const std::string list = succeed({"targets"});
  for (const targets::Target& target : targets::all_targets()) {
    EXPECT_THAT(list, HasSubstr(fmt::format("\n{} ", target.name)));
  }
  EXPECT_THAT(list, ContainsRegex("arm-linux-musleabihf +2 +explicit +armv7-a"));
  EXPECT_THAT(succeed({"targets", "--target", "arm64-macos"}), Not(HasSubstr("linux")));
}

TEST_F(Targets, FlagsDependOnTheTarget) {
  const auto flags = [&](const char* family, const char* target) {
    return succeed({"targets", "--cflags", family, "--target", target});
  };
  EXPECT_THAT(flags("clang", "x86_64-linux"), HasSubstr("-x86-cmov-converter=false"));
  EXPECT_THAT(flags("clang", "aarch64-linux"), Not(HasSubstr("x86")));
  EXPECT_THAT(flags("gcc", "x86_64-linux"), Not(HasSubstr("-mllvm")));
  EXPECT_THAT(flags("gcc", "arm-linux"), HasSubstr("-mfpu=vfpv3-d16"));
  EXPECT_THAT(flags("gcc", "native"), HasSubstr("-ffp-contract=off"));
  EXPECT_THAT(flags("gcc", "native"), Not(HasSubstr("native")));
}

TEST_F(Targets, OthersAreRefused) {
  for (const char* target : {"i386-linux-gnu", "sparc64-linux", "aarch64_be-linux", "x86-windows",
                             "x86_64-linux-gnux32", "arm-linux-gnueabi", "aarch64", ""}) {
    fail(2, {"build", "--target", target, "hello.wat"},
         {"is not supported", "aarch64-linux-musl", "use `portable`"});
  }
  fail(2, {"build", "--target=aarch64-linux", "--cpu=znver3", "hello.wat"},
       {"no processor 'znver3'", "cortex-a72"});
  fail(2, {"wast", "--target=riscv64-linux", "--cpu=native", kScript}, {"no processor 'native'"});
  fail(1, {"wast", "--target=aarch64-macos", kScript}, {"cannot run programs for aarch64-macos"});
  EXPECT_FALSE(fs::exists(path("hello")));
}

TEST_F(Targets, AMissingCompilerOrEmulatorIsNamed) {
  set_variable("SMELT_ZIG");
  set_variable("PATH=/nowhere");
  fail(1, {"build", "--target=riscv64-linux", "hello.wat"}, {"SMELT_ZIG", "--cc"});
  fail(1, {"wast", "--target=riscv64-linux", kScript}, {"qemu-riscv64"});
}

#ifdef __x86_64__

TEST_F(Targets, ACompilerForAnotherMachineIsRefused) {
  if (!find_program("gcc")) GTEST_SKIP() << "gcc is not installed";
  fail(1, {"build", "--cc=gcc", "--target=aarch64-linux-gnu", "hello.wat"},
       {"does not compile for aarch64-linux-gnu: it does not define __aarch64__"});
  fail(1, {"build", "--cc=gcc", "--target=x86_64-linux-musl", "hello.wat"}, {"defines __GLIBC__"});
  fail(1, {"build", "--cc=gcc", "--target=x86_64-macos", "hello.wat"}, {"__APPLE__"});
  fail(1, {"build", "--cc=gcc", "--cflags=-mx32", "hello.wat"}, {"defines __ILP32__"});
  EXPECT_FALSE(fs::exists(path("hello")));
}

// With gcc, because the C library of conda's clang itself asks for x86-64-v2.
TEST_F(Cross, AnOldProcessorIsToldWhatItLacks) {
  if (!find_program("gcc")) GTEST_SKIP() << "gcc is not installed";
  set_variable("SMELT_CC=gcc");
  const auto on = [&](const char* cpu) { return run({"qemu-x86_64", "-cpu", cpu, "./hello"}); };
  for (const char* option : {"--cpu=x86-64-v3", "--cflags=-mavx2 -mbmi2"}) {
    succeed({"build", "--cpu=x86-64-v2", option, "hello.wat"});
    const ProcessResult old = on("Nehalem");
    EXPECT_EQ(old.exit_code, 1) << option;
    EXPECT_EQ(old.out, "");
    EXPECT_THAT(old.err, ContainsRegex("lacks instructions .*: .*avx, .*avx2, bmi2"));
    EXPECT_THAT(old.err, Not(HasSubstr("sse4")));
    EXPECT_THAT(on("core2duo").err, HasSubstr("sse4.2"));
    EXPECT_THAT(on("Haswell,-xsave").err, ContainsRegex(": avx;"));
    EXPECT_EQ(on("Haswell").out, kGreeting);
  }
  succeed({"build", "--cpu=baseline", "hello.wat"});
  EXPECT_EQ(on("Opteron_G1").out, kGreeting);

  succeed({"build", "--cc", SMELT_C_COMPILER, "--cpu=x86-64-v4", "hello.wat"});
  EXPECT_THAT(on("Haswell").err, HasSubstr("built with: avx512f, avx512dq"));
}

#endif

TEST_F(Cross, EveryProcessorIsKnownToZigAndHasFeaturesOfItsOwn) {
  for (const targets::Target& target : targets::all_targets()) {
    for (const targets::Cpu* cpu : target.cpus()) {
      const targets::Machine machine = {&target, cpu, false};
      const bool is_baseline = cpu == target.cpus().front();
      if (cpu->name == targets::kNative || target.is_generic()) continue;
      if (!is_baseline && target.system != targets::System::Musl) continue;
      SCOPED_TRACE(machine.description());
      Words flags = targets::machine_flags(machine, targets::Family::Zig);
      targets::append(flags, {"-dM", "-E", "-include", "stdint.h", "-x", "c", "/dev/null"});
      const targets::Macros macros(zig_cc(flags).out);
      EXPECT_EQ(macros.mismatch(machine), "");
      EXPECT_EQ(macros.cpu_check_source(target).empty(), is_baseline);
    }
  }
}

TEST_F(Cross, GeneratedCIsPortableOrSaysWhyNot) {
  write("m.wat", kStore);
  const auto compile = [&](const char* target, const char* cpu = "-mcpu=baseline") {
    return zig_cc({"-target", target, cpu, "-I" SMELT_SOURCE_DIR "/rt/include", "-c", "m.c"});
  };
  const char* without_neon = "-mcpu=baseline-neon";
  succeed({"translate", "m.wat", "-o", "m.c"});
  EXPECT_THAT(compile("arm-linux-musleabihf", without_neon).err, HasSubstr("--bounds=explicit"));
  EXPECT_THAT(compile("loongarch64-linux-musl").err, HasSubstr("--bounds=explicit"));
  EXPECT_THAT(compile("x86-linux-musl").err, HasSubstr("floats through x87"));
  succeed({"translate", "--bounds=explicit", "m.wat", "-o", "m.c"});
  EXPECT_EQ(compile("arm-linux-musleabihf", without_neon).err, "");
  EXPECT_THAT(compile("arm-linux-musleabihf").err, HasSubstr("NEON flushes denormals"));
  EXPECT_THAT(compile("x86-linux-musl", "-mcpu=i686").err, HasSubstr("excess precision"));
  EXPECT_THAT(compile("mips-linux-musleabi").err, HasSubstr("quiet NaNs the other way"));
  for (const char* target : {"x86-linux-musl", "aarch64_be-linux-musl", "riscv32-linux-musl",
                             "loongarch64-linux-musl", "x86_64-linux-gnux32", "x86_64-netbsd"}) {
    EXPECT_EQ(compile(target).err, "") << target;
  }
}

// QEMU never completes part of one instruction's store, so only the code can show this.
TEST_F(Cross, AStoreThatMayFaultProbesItsLastByte) {
  write("m.wat", kStore);
  succeed({"translate", "m.wat", "-o", "m.c"});
  const auto assembly = [&](const char* target) {
    return zig_cc({"-target", target, "-O2", "-g0", "-I" SMELT_SOURCE_DIR "/rt/include", "-S",
                   "m.c", "-o", "m.s"})
                   .ok()
               ? read("m.s")
               : "";
  };
  EXPECT_THAT(assembly("aarch64-linux-musl"), ContainsRegex("ldrb\t[^\n]*#7]\n[^:]*\tstr\tx"));
  EXPECT_THAT(assembly("riscv64-linux-musl"), ContainsRegex("lbu?\t[^\n]* 7\\("));
}

TEST_F(Targets, TheFlagsForRiscvSuitTheOldestClang) {
  if (!find_program("clang-14")) GTEST_SKIP() << "clang-14 is not installed";
  const ProcessResult result = shell(
      "clang-14 --target=riscv64-linux-gnu $($SMELT targets --cflags clang --target riscv64-linux "
      "--cpu rv64gcb) -S -x c /dev/null -o empty.s");
  EXPECT_TRUE(result.ok()) << result.err;
}

class Emulated : public Cross, public testing::WithParamInterface<const char*> {};

TEST_P(Emulated, RunsScriptsAndPrograms) {
  const std::string target = GetParam();
  if (target.ends_with("-gnu") && !use_arm64_glibc()) GTEST_SKIP() << kNoArm64Glibc;
  const std::string qemu = "qemu-" + target.substr(0, target.find('-'));
  EXPECT_THAT(succeed({"wast", "--target", target, kScript}), HasSubstr(" 0 failed, 0 skipped"));

  succeed({"build", "--target", target, "hello.wat"});
  EXPECT_EQ(run({qemu, "./hello"}).out, kGreeting);

  write("m.wat", kStore);
  const targets::Target& described = targets::find_target(target);
  const bool is_arm = described.architecture == targets::Architecture::Arm;
  const bool is_riscv = described.architecture == targets::Architecture::Riscv64;
  const char* newer = is_arm ? "armv7ve" : is_riscv ? "rv64gcb" : "neoverse-n1";
  const char* older = is_arm ? "cortex-a9" : is_riscv ? "sifive-u54" : "cortex-a53";
  succeed({"build", "--target", target, "--cpu", newer, "--invoke", "put", "m.wat"});
  const ProcessResult trapped = run({qemu, "./m", "65530", "1"});
  EXPECT_EQ(trapped.exit_code, 134);
  EXPECT_THAT(trapped.err, HasSubstr("out of bounds memory access in put"));
  const ProcessResult refused = run({qemu, "-cpu", older, "./m", "0", "1"});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, HasSubstr(is_arm ? ": idiv;" : is_riscv ? ": zba, zbb, zbs;" : "lse"));

  succeed({"build", "--target", target, "--pgo", "hello.wat", "-o", "trained"});
  succeed({"build", "--target", target, "--quick", "hello.wat", "-o", "quick"});
}

// zig takes a minute to compile musl for each of the others, so they are left to the full tests.
std::vector<const char*> emulated_targets() {
  if (!environment_variable("SMELT_TEST_FULL")) return {"aarch64-linux-gnu"};
  return {"aarch64-linux-gnu", "aarch64-linux-musl", "riscv64-linux-musl", "arm-linux-musleabihf"};
}

INSTANTIATE_TEST_SUITE_P(Linux, Emulated, testing::ValuesIn(emulated_targets()));

TEST_F(Cross, MacosCompilesAndLinks) {
  if (!environment_variable("SMELT_TEST_FULL")) GTEST_SKIP() << "only with --full";
  write("m.wat", R"((import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (memory (export "memory") 1) (data (i32.const 0) "\07")
    (func (export "_start") (i64.store (i32.load (i32.const 4)) (i64.const 1))
      (call $exit (i8x16.bitmask (v128.load (i32.const 0))))))");
  for (const auto& [target, cpu_type] :
       {std::pair("x86_64-macos", '\x07'), {"aarch64-macos", '\x0c'}}) {
    succeed({"build", "--target", target, "m.wat"});
    // The magic number of 64-bit Mach-O, and the processor's type.
    EXPECT_EQ(read("m").substr(0, 5), std::string("\xcf\xfa\xed\xfe") + cpu_type);
  }
}

TEST_F(Cross, EveryTargetLinksProgramsAndLibraries) {
  if (!environment_variable("SMELT_TEST_FULL")) GTEST_SKIP() << "only with --full";
  for (const targets::Target& target : targets::all_targets()) {
    if (target.is_generic()) continue;
    Words build = {"build", fmt::format("--target={}", target.name), "hello.wat", "--lib=static"};
    if (target.architecture == targets::Architecture::Powerpc64le) {
      const auto zig = environment_variable("SMELT_ZIG_PPC64LE");
      if (zig) build.insert(build.begin() + 1, "--cc=" + *zig);
    }
    succeed(build);
    build.back() = "--lib=shared";
    succeed(build);
    build.pop_back();
    succeed(build);
    EXPECT_TRUE(read("libhello.a").starts_with("!<arch>\n"));
    EXPECT_EQ(read(fmt::format("libhello{}", target.shared_library_extension())).substr(0, 5),
              read(fmt::format("hello{}", target.executable_extension())).substr(0, 5));
  }
}

}  // namespace
}  // namespace smelt
