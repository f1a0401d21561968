// Windows under Wine, a big-endian host, 32-bit x86, and a machine with no operating system.
#include <fmt/format.h>

#include <sstream>

#include "support/text.h"
#include "tests/targets/cross.h"

namespace smelt {
namespace {

using namespace std::literals;
using testing::ContainsRegex;

const fs::path source = SMELT_SOURCE_DIR;
const fs::path probe = source / "tests/wasi/guests/probe.wat";

// The runtime is compiled for each machine once, not for each test.
class OtherSystem : public Cross {
 protected:
  OtherSystem() { set_variable("XDG_CACHE_HOME=" SMELT_BINARY_DIR "/tests/cache"); }

  void must(const ProcessResult& result) const {
    EXPECT_TRUE(result.ok()) << result.out << result.err;
  }
};

class Windows : public OtherSystem {
 protected:
  void SetUp() override {
    OtherSystem::SetUp();
    if (!find_program("wine")) GTEST_SKIP() << "wine is not installed";
    set_variable("WINEDEBUG=-all");
    set_variable("LC_ALL=C.UTF-8");
  }

  void build(const fs::path& module, Words options = {}) const {
    options.insert(options.begin(), {"build", "--target=x86_64-windows", module});
    succeed(options);
  }

  ProcessResult invoke(const std::string& options, Words call, const char* program = "probe.exe") {
    set_variable(fmt::format("SMELT_OPTIONS={} --invoke {}", options, call[0]));
    call[0] = program;
    call.insert(call.begin(), "wine");
    return run(call);
  }
};

TEST_F(Windows, AProgramHasArgumentsVariablesStreamsAndDirectories) {
  build(probe, {"--env", "KEPT"});
  set_variable("KEPT=grün");
  EXPECT_EQ(run({"wine", "probe.exe", "two words", "λ\n"}).out,
            "probe.exe\0two words\0λ\n\0KEPT=grün\0"s);
  EXPECT_EQ(invoke("", {"reverse", "-1", "0x10", "0.1", "1e100"}).out, "1e+100\n0.1\n16\n-1\n");
  EXPECT_EQ(invoke("", {"exit", "33"}).exit_code, 33);
  EXPECT_EQ(invoke("", {"read"}).out, "0\n");
  make_directories(path("für"));
  EXPECT_EQ(invoke("--dir-ro für", {"create"}).out, "63\n");
  EXPECT_EQ(invoke("--dir für::/", {"create"}).out, "0\n");
  EXPECT_TRUE(fs::exists(path("für/note")));
}

TEST_F(Windows, AProgramReportsTrapsAndItsTimeout) {
  build(probe);
  const ProcessResult faulted = invoke("", {"outer", "65536"});
  EXPECT_EQ(faulted.exit_code, 134);
  EXPECT_THAT(faulted.err, HasSubstr("address 0x10000 is outside a memory of 65536 bytes"));
  EXPECT_THAT(invoke("", {"recurse", "100000000"}).err, HasSubstr("call stack exhausted"));
  EXPECT_EQ(invoke("--max-stack 256M", {"recurse", "2000000"}).out, "2000000\n");
  EXPECT_EQ(invoke("--timeout 50ms", {"spin"}).exit_code, 124);
}

TEST_F(Windows, AProgramHasThreads) {
  build(source / "tests/wasi/guests/threads.wat");
  EXPECT_EQ(invoke("", {"sum_identifiers", "8"}, "threads.exe").out, "36\n");
  EXPECT_EQ(invoke("", {"start_and_wait", "1"}, "threads.exe").exit_code, 134);
}

TEST_F(Windows, AProgramServesASocket) {
  build(probe);
  set_variable("SMELT_OPTIONS=--listen 127.0.0.1:28517 --timeout 60 --invoke greet_client");
  write("client.sh",
        "for i in {1..600}; do head -c4 </dev/tcp/127.0.0.1/28517 && break; sleep 0.1; done");
  EXPECT_EQ(shell("wine probe.exe 3 >result & bash client.sh; wait; cat result").out, "note0\n");
}

TEST_F(Windows, LibrariesAreStaticOrDlls) {
  for (const auto& [name, number] : {std::pair("one.wat", 1), {"two.wat", 2}}) {
    write(name, fmt::format(R"((import "env" "ask" (func $ask (param i32) (result i32)))
      (memory 1) (data (i32.const 0) "\0{}")
      (func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
      (func (export "ask") (param i32) (result i32) (call $ask (local.get 0)))
      (func $down (export "down") (call $down)))",
                            number));
    build(name, {"--lib=static"});
  }
  const auto host = [&](Words files) {
    files.insert(files.end(), {"-target", "x86_64-windows-gnu", "-O1", "-I.", "-o", "host.exe"});
    must(zig_cc(files));
    return run({"wine", "host.exe"}).out;
  };
  EXPECT_EQ(host({source / "tests/targets/linked_host.c", "libone.a", "libtwo.a"}),
            "2\r\ntwo trapped\r\nout of bounds memory access\r\ncall stack exhausted\r\n");

  build("one.wat", {"--lib=shared"});
  write("host.c", R"(#include <stdio.h>
    #include "one.h"
    static uint32_t refuse(void* context, uint32_t value) { smelt_raise(SMELT_TRAP_HOST, "no"); }
    int main(void) {
      one_instance* one;
      uint32_t value;
      one_create(&(one_imports){.import_env_ask = refuse}, NULL, &one);
      if (one_call_load(one, 65536, &value)) puts(smelt_last_message());
      if (one_call_ask(one, 0, &value)) puts(smelt_last_message());
      if (!one_call_load(one, 0, &value)) printf("%u", value);
    })");
  EXPECT_EQ(host({"host.c", "libone.dll"}), "out of bounds memory access\r\nno\r\n1");
}

TEST_F(Windows, AWasm2cHostDoesAsOnThisMachine) {
  const fs::path runtime = trim(succeed({"wasm2c", "--runtime-dir"}));
  const fs::path hosts = source / "tests/wasm2c/hosts";
  succeed({"wasm2c", hosts / "store.wat", "-o", "store.c"});
  succeed({"wasm2c", hosts / "user.wat", "-o", "user.c"});
  const Words files = {"-O1",
                       "-w",
                       "-I.",
                       "-I" + runtime.native(),
                       hosts / "linked.c",
                       "store.c",
                       "user.c",
                       runtime / "wasm-rt-impl.c",
                       runtime / "wasm-rt-mem-impl.c"};
  const auto with_files = [&](Words words) {
    words.insert(words.end(), files.begin(), files.end());
    return words;
  };
  must(zig_cc(with_files({"-target", "x86_64-windows-gnu", "-o", "host.exe"})));
  must(run(with_files({SMELT_C_COMPILER, "-pthread", "-lm", "-o", "host"})));
  std::string printed = run({"wine", "host.exe"}).out;
  std::erase(printed, '\r');
  EXPECT_EQ(printed, run({"./host"}).out);
  EXPECT_THAT(printed, HasSubstr("Out-of-bounds"));
}

TEST_F(Windows, TheCMakePackageBuildsAProgram) {
  if (!environment_variable("SMELT_TEST_FULL")) GTEST_SKIP() << "only with --full";
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
    project(user C)
    find_package(smelt REQUIRED)
    smelt_add_executable(hello hello.wat))");
  write("windows.cmake", R"(set(CMAKE_SYSTEM_NAME Windows)
    set(CMAKE_SYSTEM_PROCESSOR AMD64)
    set(CMAKE_C_COMPILER $ENV{SMELT_ZIG} cc --target=x86_64-windows-gnu))");
  must(shell("cmake -B out -G Ninja --toolchain windows.cmake -Dsmelt_DIR=" SMELT_BINARY_DIR
             "/share/cmake/smelt && cmake --build out"));
  EXPECT_EQ(run({"wine", "out/hello.exe"}).out, kGreeting);
}

// There is no Windows SDK here, so only what needs none can be compiled.
TEST_F(Windows, ClangClTakesTheGeneratedC) {
  if (!std::string_view(SMELT_C_COMPILER).ends_with("clang")) GTEST_SKIP() << "it needs clang";
  succeed({"translate", probe, "-o", "probe.c"});
  must(run({SMELT_C_COMPILER, "--driver-mode=cl", "--no-default-config",
            "--target=x86_64-windows-msvc", "/O2", "/W3", "/WX",
            "/I" SMELT_SOURCE_DIR "/rt/include", "/c", "probe.c"}));
}

TEST_F(OtherSystem, ABigEndianHostReadsTheGuestsNumbers) {
  write("m.wat", R"((memory (export "memory") 1) (data (i32.const 8) "\01\02\03\04")
    (func (export "byte") (param i32) (result i32) (i32.load8_u (local.get 0))))");
  write("host.c", R"(#include <smelt/data.h>
    #include <stdio.h>
    #include "m.h"
    int main(void) {
      m_instance* m;
      if (m_create(NULL, NULL, &m) != SMELT_OK) return 1;
      smelt_span span = smelt_span_of(smelt_guest_of((smelt_instance*)m), 8, 4, 1);
      uint32_t word, first;
      smelt_span_read(span, 0, 1, sizeof word, &word);
      SMELT_SPAN(uint16_t) halves = {.bytes = span};
      SMELT_SET(halves, 0, 0xaabb);
      m_call_byte(m, 8, &first);
      printf("%x %x\n", word, first);
    })");
  succeed({"build", "--target=s390x-linux", "--lib=static", "m.wat"});
  must(zig_cc({"-target", "s390x-linux-musl", "-mcpu=z10", "-O1", "-I.", "host.c", "libm.a", "-o",
               "host"}));
  EXPECT_EQ(run({"qemu-s390x", "./host"}).out, "4030201 bb\n");
}

// Only the boundary with the host may touch x87, and this module's has no float.
TEST_F(OtherSystem, NoFloatPassesThroughX87) {
  write("m.wat", R"((memory 1) (table funcref (elem $round))
    (func $round (param f32) (result f32) (f32.nearest (f32.ceil (f32.sqrt (local.get 0)))))
    (func $widen (param i64) (result f64) (f64.floor (f64.convert_i64_u (local.get 0))))
    (func (export "f") (param i64 i32) (result i64)
      (f32.store (i32.const 0)
        (call_indirect (param f32) (result f32) (f32.convert_i64_s (local.get 0)) (local.get 1)))
      (i64.add (i64.trunc_f64_s (call $widen (local.get 0))) (i64.trunc_sat_f32_u (f32.load (i32.const 4))))))");
  succeed({"translate", "--target=x86-linux", "m.wat", "-o", "m.c"});
  for (const char* level : {"-O0", "-O3"}) {
    must(
        zig_cc({"-target", "x86-linux-musl", level, "-g0", "-fno-sanitize=undefined",
                "-fno-math-errno", "-I" SMELT_SOURCE_DIR "/rt/include", "-S", "m.c", "-o", "m.s"}));
    EXPECT_THAT(read("m.s"), HasSubstr("sqrtss"));
    EXPECT_THAT(read("m.s"), Not(ContainsRegex("\n\tf[a-z]+"))) << level;
  }
}

TEST_F(OtherSystem, EachUnitOfALargeModuleCompilesForX86) {
  std::string loads;
  for (int i = 0; i < 200; ++i) loads += "(i32.load)";
  std::string text = "(memory 1)";
  for (int i = 0; i < 100; ++i)
    text += "(func (export \"f" + std::to_string(i) + "\") (param i32) (result i32) (local.get 0)" +
            loads + ")";
  write("m.wat", text);
  succeed({"build", "-O0", "--target=x86-linux", "--lib=static", "m.wat"});
  EXPECT_THAT(run({"readelf", "-h", "libm.a"}).out, HasSubstr("Intel 80386"));
}

TEST_F(OtherSystem, FirmwareSurvivesItsTrapsInLittleCode) {
  if (!find_program("qemu-system-arm")) GTEST_SKIP() << "qemu-system-arm is not installed";
  fs::copy(source / "examples/firmware", path("firmware"));
  const ProcessResult result =
      shell(R"(make -s -j2 -C firmware SMELT="$SMELT" ZIG="$SMELT_ZIG" run)");
  must(result);
  EXPECT_THAT(result.err,
              HasSubstr("trap: out of bounds memory access\ntrap: integer divide by zero\n"
                        "trap: call stack exhausted\nthe mean is 42\n"));
  std::size_t size = 0;
  std::istringstream(shell("size -A firmware/firmware.elf | awk '/^.smelt/ { print $2 }'").out) >>
      size;
  EXPECT_THAT(size, testing::AllOf(testing::Gt(1000), testing::Le(8000)));
}

// The runtime's own heap and text, on a machine that can run a test.
TEST_F(OtherSystem, AFreestandingLibraryLivesInItsBuffer) {
  write("m.wat", R"((import "env" "needed" (func)) (memory 1) (tag $t (param i32))
    (func (export "grow") (result i32) (memory.grow (i32.const 1)))
    (func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
    (func (export "store") (param i32) (i32.store (local.get 0) (i32.const 7)))
    (func (export "round") (param f64) (result f64) (f64.nearest (local.get 0)))
    (func (export "throw_often") (param $n i32)
      (loop $again
        (drop (block $h (result i32) (try_table (catch $t $h) (throw $t (local.get $n))) unreachable))
        (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))");
  succeed({"build", "--target=freestanding", "--cc", SMELT_C_COMPILER, "--lib=static", "m.wat"});
  must(run({SMELT_C_COMPILER, "-DSMELT_FREESTANDING", "-I.",
            source / "tests/targets/freestanding_host.c", "libm.a", "-o", "host"}));
  EXPECT_EQ(run({"./host"}).out,
            "unknown import \"env\" \"needed\"\n"
            "3 pages, address 0x123456 is outside a memory of 196608 bytes\n");
  fail(2, {"build", "--target=freestanding", "--cc", SMELT_C_COMPILER, "hello.wat"},
       {"--lib static"});
}

}  // namespace
}  // namespace smelt
