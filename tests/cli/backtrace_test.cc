// What a trap says: names, offsets, source lines and details.
#include <fmt/format.h>

#include <random>

#include "support/text.h"
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using testing::ContainsRegex;

constexpr const char* kProgram = R"(
static inline int get(int* p) {
  return *(volatile int*)p;
}
NAMESPACE __attribute__((noinline)) int inner(int* p, int k) {
  return get(p) + k;
}
__attribute__((noinline)) int middle(int* p, int k) {
  return inner(p, k + 1) * 2;
} END
__attribute__((export_name("outer"))) int outer(int k) {
  return SCOPE middle((int*)(long)k, k) + 1;
}
)";

class Backtrace : public Cli {
 protected:
  // It needs no C library, so the compiler that built smelt will do.
  void compile(const std::string& file, const std::string& level) const {
    write(file, kProgram);
    const bool is_c = file.ends_with(".c");
    // In two steps, since a link with -O runs any wasm-opt that it finds.
    const ProcessResult result =
        shell(fmt::format("'{0}' --target=wasm32 -g {1} {2} -c {3} -o m.o && '{0}' --target=wasm32 "
                          "-nostdlib -Wl,--no-entry,--no-demangle m.o -o m.wasm",
                          SMELT_C_COMPILER, level,
                          is_c ? "-DNAMESPACE= -DEND= -DSCOPE="
                               : "'-DNAMESPACE=namespace space {' -DEND=} -DSCOPE=space::",
                          file));
    ASSERT_TRUE(result.ok()) << result.err;
  }

  void SetUp() override {
    write("empty.c", "");
    if (!run({SMELT_C_COMPILER, "--target=wasm32", "-nostdlib", "-Wl,--no-entry", "empty.c"}).ok())
      GTEST_SKIP() << "the C compiler cannot link WebAssembly";
  }

  [[nodiscard]] std::string trap(Words options, const std::string& module = "m.wasm") const {
    options.insert(options.end(), {"--invoke=outer", module, "100000000"});
    const ProcessResult result = smelt(options);
    EXPECT_EQ(result.exit_code, 134) << result.err;
    return result.err;
  }
};

TEST_F(Backtrace, GivesEachFramesFileAndLine) {
  for (const std::string file : {"a.c", "a.cc"}) {
    for (const char* guest_level : {"-O0", "-O3"}) {
      compile(file, guest_level);
      const char* space = file == "a.c" ? "" : "space::";
      const std::string frames = fmt::format(
          "  address 0x5f5e100 is outside a memory of [0-9]+ bytes\nwasm backtrace:\n"
          "   0: get[^\n]* at [^\n]*{1}:3:10 \\({2}\\)\n"
          "   1: {0}inner[^\n]* at [^\n]*{1}:6:10 \\(offset 0x[0-9a-f]+\\)\n"
          "   2: {0}middle[^\n]* at [^\n]*{1}:9:10 \\(offset 0x[0-9a-f]+\\)\n"
          "   3: outer[^\n]* at [^\n]*{1}:12:[0-9]+ \\(offset 0x[0-9a-f]+\\)\n$",
          space, file, guest_level[2] == '0' ? "offset 0x[0-9a-f]+" : "inlined");
      const std::string first = trap({"-O3"});
      EXPECT_THAT(first, ContainsRegex(frames));
      std::vector<Words> others = {{"-O0"}};
      if (file == "a.c")
        others.insert(others.end(), {{"--quick"}, {"-g"}, {"--quick", "--bounds=explicit"}});
      for (const Words& options : others) EXPECT_EQ(trap(options), first) << join_words(options);
    }
  }
}

TEST_F(Backtrace, GdbStopsAtASourceLine) {
  if (!find_program("gdb")) GTEST_SKIP() << "gdb is not installed";
  compile("a.c", "-O0");
  succeed({"build", "-g", "-O0", "--invoke=outer", "m.wasm", "-o", "m"});
  const ProcessResult gdb = run({"gdb", "-nx", "-batch", "-ex", "break a.c:9", "-ex", "run 0",
                                 "-ex", "step", "-ex", "next", "./m"});
  if (gdb.err.find("ptrace") != std::string::npos) GTEST_SKIP() << "gdb may not trace here";
  EXPECT_THAT(
      gdb.out,
      ContainsRegex("Breakpoint 1, fn_middle[^\n]*a.c:9\n9\t  return inner.*\n6\t  return get"));
}

TEST_F(Backtrace, AHostGetsItFromATrap) {
  compile("a.c", "-O3");
  write("other.wat", R"((func $inner (export "outer") unreachable))");
  write("host.cc", R"(#include <iostream>
    #include "guest.h"
    #include "other.h"
    static void show(const smelt::Trap& trap) {
      std::cout << trap.detail() << '|';
      for (const smelt_frame& frame : trap.backtrace())
        std::cout << frame.name << ':' << frame.line << (frame.module == &guest_module ? ' ' : '!');
      std::cout << '\n';
    }
    int main() {
      const guest_Instance m = *guest_Instance::create();
      const other_Instance other = *other_Instance::create();
      show(other.call_outer().trap());
      smelt_record_backtraces(true);
      const smelt::Trap first = m.call_outer(1 << 30).trap();
      show(other.call_outer().trap());
      show(first);
    })");
  succeed({"build", "--lib", "static", "other.wat"});
  for (const std::string kind : {"static", "shared"}) {
    succeed({"build", "--lib", kind, "m.wasm", "-n", "guest"});
    const ProcessResult result =
        shell(fmt::format("'{}' -std=c++17 -I. host.cc ./libguest.{} libother.a -pthread -o host "
                          "&& LD_LIBRARY_PATH=. ./host",
                          SMELT_CXX_COMPILER, kind == "static" ? "a" : "so"));
    EXPECT_THAT(
        result.out,
        ContainsRegex(
            "^\\|\n\\|inner:0!\naddress 0x40000000 [^|]*\\|get:3 inner:6 middle:9 outer:12 \n$"))
        << result.err;
  }
}

TEST_F(Backtrace, DamagedDwarfChangesNothingButTheLines) {
  compile("a.cc", "-O3");
  const std::string whole = read("m.wasm");
  const std::size_t begin = whole.find(".debug_info") + 11;
  const std::size_t end = whole.find(".debug_", begin) - 8;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 60; ++round) {
    std::string bytes = whole;
    const std::size_t from = round % 2 == 0 ? begin : whole.find(".debug_line") + 11;
    for (int k = 0; k < 3; ++k)
      bytes[from + random() % std::min<std::size_t>(end - begin, 120)] =
          static_cast<char>(random());
    write("bad.wasm", bytes);
    succeed({"translate", "-g", "bad.wasm", "-o", "bad.c"});
    if (round % 10 == 0)
      EXPECT_THAT(trap({"-g", "-O0"}, "bad.wasm"), HasSubstr("out of bounds memory access"));
  }
}

using Traps = Cli;

// The unit's one entry has a block of 2 GB, and then a number.
TEST_F(Traps, DwarfThatMakesItsReaderFaultIsIgnored) {
  using namespace std::string_literals;
  write("m.wasm", "\0asm\1\0\0\0"s + "\0\x18\x0d.debug_abbrev\1\x11\0\2\4\3\x0f\0\0\0"s +
                      "\0\x1d\x0b.debug_info\x0d\0\0\0\4\0\0\0\0\0\4\1\0\0\0\x7f\0"s);
  succeed({"translate", "-g", "m.wasm"});
}

TEST_F(Traps, NamesAreDemangled) {
  // Each part of these two doubles what the one before stands for.
  std::string cxx = "_Z1f1AIiE";
  std::string rust = "_RINvC1a1fTuuE";
  for (int i = 0; i < 34; ++i)
    cxx += fmt::format("S_IS{0}_S{0}_E", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i]);
  const auto base62 = [](std::size_t n) {
    constexpr std::string_view kDigits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return std::string{kDigits[(n - 1) / 62], kDigits[(n - 1) % 62]};
  };
  for (std::size_t last = 8; rust.size() < 500;)
    rust += fmt::format("TB{0}_B{0}_E", base62(std::exchange(last, rust.size() - 2)));
  rust += 'E';
  const std::pair<std::string, std::string> names[] = {
      {"_ZN5space4areaEii", "space::area(int, int)"},
      {"_RNvNtCs1234_7mycrate4math4area", "mycrate::math::area"},
      {"_ZN41_$LT$a..Vec$LT$T$GT$$u20$as$u20$b..Op$GT$3run17h0123456789abcdefE",
       "<a::Vec<T> as b::Op>::run"},
      {cxx, cxx},
      {rust, rust}};
  std::string text = "(func $last unreachable)";
  std::string callee = "last";
  for (const auto& [name, shown] : names)
    text += fmt::format("(func ${} (call ${}))", name, std::exchange(callee, name));
  write("m.wat", text + "(start $" + callee + ")");
  const std::string report = smelt({"--quick", "m.wat"}).err;
  for (const auto& [name, shown] : names) EXPECT_THAT(report, HasSubstr(": " + shown + " (offset"));
}

TEST_F(Traps, AFailedIndirectCallGivesTheIndexAndBothTypes) {
  const std::string functions = R"((elem (i32.const 1) $f) (func $f (param f64 externref))
    (func (export "call") (param i32) (result i64) (call_indirect (param i32) (result i64) (i32.const 0) (local.get 0))))";
  for (const char* table : {"(table 3 funcref)", "(table (export \"t\") 3 funcref)"}) {
    write("m.wat", table + functions);
    const auto detail = [&](const char* index) {
      return smelt({"--invoke=call", "m.wat", index}).err;
    };
    const std::string wanted = ", and the call expects (i32) -> (i64)\n";
    EXPECT_THAT(detail("1"), HasSubstr("\n  index 1 is (f64 externref) -> ()" + wanted));
    EXPECT_THAT(detail("2"), HasSubstr("\n  index 2 is null" + wanted));
    EXPECT_THAT(detail("7"), HasSubstr("\n  index 7 is outside a table of 3" + wanted));
  }
}

TEST_F(Traps, AnAccessGivesItsOffsetAndTheFirstAddressOutside) {
  write("m.wat", R"((memory 1) (func (export "f") (param i32) (result i32)
    (drop (memory.grow (i32.const 1)))
    (i32.add (i32.load (i32.const 0)) (i32.load offset=4 (local.get 0)))))");
  for (const Words& options : {Words{"-O3"},
                               {"--bounds=explicit"},
                               {"--quick"},
                               {"--quick", "--bounds=explicit"},
                               {"-g"}}) {
    Words arguments = options;
    arguments.insert(arguments.end(), {"--invoke=f", "m.wat", "131066"});
    EXPECT_THAT(smelt(arguments).err, HasSubstr("address 0x20000 is outside a memory of 131072 "
                                                "bytes\nwasm backtrace:\n   0: f (offset 0x31)\n"))
        << join_words(options);
  }
}

}  // namespace
}  // namespace smelt
