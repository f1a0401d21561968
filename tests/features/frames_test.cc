// Stack exhaustion is a trap, however large the frames are.
#include <fmt/format.h>

#include <regex>

#include "tests/cli/fixture.h"

namespace smelt {
namespace {

std::string repeat(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += fmt::format(fmt::runtime(text), i) + " ";
  return result;
}

// Each has a function $leaf whose frame is large for another reason.
Words shapes() {
  const std::string vectors = repeat("v128", 300);
  const std::string values = repeat("(global.get $g)", 300);
  const std::string head =
      "(memory 1) (global $g (export \"g\") (mut v128) (v128.const i64x2 1 2))"
      "(global $c (export \"c\") (mut i32) (i32.const 0))";
  const std::string many =
      fmt::format("(func $many (export \"many\") (result {}) {})", vectors, values);
  return {
      head + many + fmt::format("(func $leaf {})", repeat("(block (call $many) (br 0))", 40)),
      head + fmt::format("(func $leaf {})",
                         repeat("(v128.store (global.get $c) (v128.const i64x2 {} 7))", 4000)),
      head + many +
          fmt::format("(func $exits (result {}) {} {}) (func $leaf (call $exits) (return))",
                      vectors, repeat("(if (global.get $c) (then (return_call $many)))", 20),
                      values),
      head + fmt::format("(func $leaf (local {}) {} {})", repeat("v128 i32", 2000),
                         repeat("(local.set 0 (f32x4.add (local.get 0) (i32x4.splat (i32.load "
                                "offset={} (global.get $c)))))",
                                2000),
                         "(global.set $g (local.get 0))"),
  };
}

constexpr const char* kRecursion =
    R"((func $f (export "_start") (call $leaf) (call $f) (global.set $c (i32.const 0))))";

using Frames = Cli;

TEST_F(Frames, AreNoLargerThanTheirEstimates) {
  const std::regex check(R"(SMELT_CHECK_STACK\(([1-9]\d*)\);\n[^\n]*(fn_\w+)\()");
  for (const std::string& shape : shapes()) {
    write("m.wat", shape + kRecursion);
    succeed({"translate", "m.wat", "-o", "m.c"});
    const std::string code = read("m.c");
    for (const char* compiler : {SMELT_C_COMPILER, "gcc"}) {
      const ProcessResult built =
          run({compiler, "-I" SMELT_SOURCE_DIR "/rt/include", "-fstack-usage", "-c", "m.c"});
      ASSERT_TRUE(built.ok()) << built.err;
      const std::string usage = read("m.su");
      int checked = 0;
      for (std::size_t at = 0; (at = code.find("SMELT_CHECK_STACK(", at + 1)) != code.npos;) {
        const std::string lines = code.substr(at, 400);
        std::smatch found;
        if (!std::regex_search(lines, found, check, std::regex_constants::match_continuous))
          continue;
        const std::size_t row = usage.find(":" + found[2].str() + "\t");
        ASSERT_NE(row, usage.npos) << found[2];
        EXPECT_LE(std::stoul(usage.substr(usage.find('\t', row))), std::stoul(found[1]))
            << found[2] << " under " << compiler;
        ++checked;
      }
      EXPECT_GT(checked, 0) << shape.substr(0, 300);
    }
  }
}

TEST_F(Frames, ExhaustTheStackWithATrap) {
  write("m.wat", shapes()[0] + kRecursion);
  fail(134, {"run", "-O0", "--bounds=explicit", "m.wat"}, {"call stack exhausted"});
}

TEST_F(Frames, TheLimitIsRightUnderTheLoader) {
  const fs::path loader = "/lib64/ld-linux-x86-64.so.2";
  if (!fs::exists(loader)) GTEST_SKIP() << "there is no " << loader;
  write("deep.wat", "(func $f (export \"f\") (call $f) (call $f))");
  write("host.c", R"(#include "deep.h"
      int main(void) { deep_instance* m; deep_create(0, 0, &m); return deep_call_f(m) != SMELT_TRAP_STACK_EXHAUSTED; })");
  succeed({"build", "--lib", "static", "deep.wat"});
  const ProcessResult result =
      shell(fmt::format("'" SMELT_C_COMPILER "' -I" SMELT_SOURCE_DIR
                        "/rt/include host.c libdeep.a -lm -pthread -o host && "
                        "big=$(printf %0100000d 0) && A=$big B=$big C=$big D=$big E=$big {} ./host",
                        loader.string()));
  EXPECT_TRUE(result.ok()) << result.err;
}

}  // namespace
}  // namespace smelt
