// smelt wast: above all, that an assertion which does not hold is counted as a failure.
#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using testing::EndsWith;

class Wast : public Cli {
 protected:
  [[nodiscard]] ProcessResult run_script(const std::string& text) const {
    write("s.wast", text);
    return smelt({"wast", "s.wast"});
  }
};

TEST_F(Wast, InitializeIsAnOrdinaryExport) {
  const ProcessResult result = run_script(R"((module
    (global $calls (export "calls") (mut i32) (i32.const 0))
    (func (export "_initialize") (global.set $calls (i32.add (global.get $calls) (i32.const 1)))))
    (assert_return (get "calls") (i32.const 0))
    (invoke "_initialize")
    (invoke "_initialize")
    (assert_return (get "calls") (i32.const 2)))");
  EXPECT_TRUE(result.ok()) << result.out << result.err;
}

TEST_F(Wast, EveryKindOfWrongAssertionFails) {
  const std::string prologue = R"((module $m
    (tag $t)
    (global (export "g") i32 (i32.const 1))
    (func (export "id") (param i32) (result i32) (local.get 0))
    (func (export "f32") (param f32) (result f32) (local.get 0))
    (func (export "v128") (param v128) (result v128) (local.get 0))
    (func (export "ref") (param externref) (result externref) (local.get 0))
    (func (export "trap") unreachable)
    (func (export "throw") (throw $t)))
)";
  const Words wrong = {
      R"((assert_return (invoke "id" (i32.const 1)) (i32.const 2)))",
      R"((assert_return (invoke "id" (i32.const 1)) (i64.const 1)))",
      R"((assert_return (invoke "id" (i32.const 1))))",
      R"((assert_return (invoke "id" (i32.const 1)) (either (i32.const 0) (i32.const 2))))",
      R"((assert_return (invoke "id" (i64.const 1)) (i32.const 1)))",
      R"((assert_return (invoke "id" (i32.const 1x)) (i32.const 1)))",
      R"((assert_return (invoke "f32" (f32.const -0)) (f32.const 0)))",
      R"((assert_return (invoke "f32" (f32.const nan:0x400001)) (f32.const nan:canonical)))",
      R"((assert_return (invoke "f32" (f32.const nan:0x1)) (f32.const nan:arithmetic)))",
      R"((assert_return (invoke "f32" (f32.const 1)) (f32.const 1z)))",
      R"((assert_return (invoke "v128" (v128.const i64x2 1 2)) (v128.const i32x4 1 0 2 1)))",
      R"((assert_return (invoke "ref" (ref.extern 0)) (ref.null extern)))",
      R"((assert_return (invoke "ref" (ref.extern 1)) (ref.extern 2)))",
      R"((assert_return (invoke "ref" (ref.null extern)) (ref.extern)))",
      R"((assert_return (get "g") (i32.const 0)))",
      R"((assert_return (invoke "g") (i32.const 1)))",
      R"((assert_return (invoke "trap")))",
      R"((assert_return (invoke $other "id" (i32.const 1)) (i32.const 1)))",
      R"((invoke "trap"))",
      R"((assert_trap (invoke "trap") "integer overflow"))",
      R"((assert_trap (invoke "throw") "unreachable"))",
      R"((assert_trap (invoke "id" (i32.const 1)) "unreachable"))",
      R"((assert_trap (module) "unreachable"))",
      R"((assert_exhaustion (invoke "trap") "call stack exhausted"))",
      R"((assert_exception (invoke "trap")))",
      R"((assert_unlinkable (module) "unknown import"))",
      R"((assert_unlinkable (module (import "no" "f" (func))) "incompatible import type"))",
      R"((assert_invalid (module) "type mismatch"))",
      R"((assert_invalid (module (memory 0)) "multiple memories"))",
      R"((assert_malformed (module quote "(func) ") "unexpected token"))",
      R"((assert_anything))",
      R"((module (import "no" "f" (func))))",
      R"((module binary "(module) "))",
      R"((module (func (result i32))))",
      R"((assert_return (invoke "id" (i32.const 1)) (i32.const 1)))",
      R"((assert_return (invoke $m "id")",
  };
  std::string text = prologue;
  for (const std::string& command : wrong) text += command + '\n';
  write("s.wast", text);
  const ProcessResult result = smelt({"wast", "-v", "s.wast"});

  EXPECT_EQ(result.exit_code, 1);
  auto line = std::ranges::count(prologue, '\n');
  for (const std::string& command : wrong) {
    EXPECT_THAT(result.out, HasSubstr("s.wast:" + std::to_string(++line) + ": ")) << command;
  }
  EXPECT_THAT(result.out, HasSubstr(R"("id": expected (i32.const 2), got (i32.const 1))"));
  EXPECT_THAT(result.out,
              EndsWith("\n0 passed, " + std::to_string(wrong.size()) + " failed, 0 skipped\n"));
}

TEST_F(Wast, OnlyARefusalOfTheExpectedClassCounts) {
  const std::string function = R"(binary "\00asm\01\00\00\00\01\04\01\60\00\00\03\02\01\00)";
  const std::pair<std::string, std::string> modules[] = {
      {"malformed", R"x(quote "(func (i32.const))")x"},
      {"malformed", R"(binary "\00asm\01\00\00\00\01")"},
      {"malformed", R"(binary "\00asm\00\00\01\00")"},
      {"malformed",
       function + R"(\0a\0c\01\0a\02\ff\ff\ff\ff\0f\7f\02\7e\0b")"},  // 2^32 + 1 locals
      {"invalid", "(func (result i32))"},
      {"invalid", "(memory 0x100000000)"},
      {"invalid", function + R"(\0a\05\01\03\00\1a\0b")"},
      {"past a limit", function + R"(\0a\08\01\06\01\ff\ff\7f\7f\0b")"},  // 2^21 - 1 locals
      {"unsupported", R"(binary "\00asm\0d\00\01\00")"},
  };
  for (const auto& [found, module] : modules) {
    for (const std::string expected : {"malformed", "invalid"}) {
      const std::string script = fmt::format(R"((assert_{} (module {}) "why"))", expected, module);
      const std::string out = run_script(script).out;
      if (found == expected) {
        EXPECT_EQ(out, "1 passed, 0 failed, 0 skipped\n") << script;
      } else {
        EXPECT_THAT(out, HasSubstr("s.wast:1: the module was refused as " + found)) << script;
        EXPECT_THAT(out, EndsWith("\n0 passed, 1 failed, 0 skipped\n")) << script;
      }
    }
  }
}

TEST_F(Wast, ARefusedModuleIsNeitherUnlinkableNorATrap) {
  const ProcessResult result = run_script(R"(
    (assert_unlinkable (module (import "no" "f" (func)) (func (result i32))) "unknown import")
    (assert_trap (module (func $f (drop) (drop)) (start $f)) "unreachable"))");
  EXPECT_THAT(result.out, EndsWith("\n0 passed, 2 failed, 0 skipped\n"));
}

TEST_F(Wast, WithoutAnAssemblerOnlyWhatNeedsItIsSkipped) {
  set_variable("SMELT_ASSEMBLER=none");
  const ProcessResult result = run_script(R"((module $plain (func (export "f")))
    (module $gc (type (struct)) (func (export "f")))
    (assert_return (invoke "f"))
    (register "gc")
    (module (import "gc" "f" (func)) (func (export "f")))
    (assert_return (invoke "f"))
    (assert_return (invoke $plain "f")))");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_EQ(result.out,
            "s.wast: 5 skipped, from line 2: wabt cannot read the text, and no other assembler is "
            "installed\n1 passed, 0 failed, 5 skipped\n");
}

TEST_F(Wast, ModulesShareOneCompilerCall) {
  std::string text;
  for (int i = 0; i < 20; ++i) {
    const std::string constant = "(i32.const " + std::to_string(i) + ")";
    text += "(module (func (export \"f\") (result i32) " + constant + "))";
    text += "(assert_return (invoke \"f\") " + constant + ")\n";
  }
  write("s.wast", text);
  const ProcessResult result = smelt({"wast", "-v", "s.wast"});
  EXPECT_EQ(result.out, "20 passed, 0 failed, 0 skipped\n");
  const auto compiles_a_module = [](std::string_view line) {
    return line.find("/src/script-") != std::string_view::npos;
  };
  EXPECT_EQ(std::ranges::count_if(split(result.err, '\n'), compiles_a_module), 1);
}

TEST_F(Wast, ADirectoryStandsForItsScripts) {
  write("all/a.wast", "\xef\xbb\xbf(func)\r\n(memory 1)\r\n");
  write("all/deeper/b.wast", R"((assert_invalid (module (func (result i32))) "type mismatch"))");
  EXPECT_EQ(succeed({"wast", "-j2", "all"}), "1 passed, 0 failed, 0 skipped\n");
}

TEST_F(Wast, AnEndlessScriptTimesOut) {
  write("s.wast", "(module (func (export \"f\") (loop (br 0))))\n(invoke \"f\")");
  const ProcessResult result = smelt({"wast", "--timeout", "0.2", "s.wast"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("the compiled script timed out"));
}

TEST_F(Wast, WhatIsNotAScriptFails) {
  fail(1, {"wast", "gone.wast"}, {"gone.wast", "No such file"});
  for (const char* text : {"", "<html>", "(; open", "\"open", ")"}) {
    EXPECT_THAT(run_script(text).out, EndsWith("\n0 passed, 1 failed, 0 skipped\n")) << text;
  }
}

TEST_F(Wast, AFailureInAThreadIsReportedAtItsLine) {
  write("t.wast", R"((thread $T
    (module (func (export "f") (result i32) (i32.const 1)))
    (assert_return (invoke "f") (i32.const 2)))
    (wait $Other))");
  const ProcessResult result = smelt({"wast", "t.wast"});
  EXPECT_THAT(result.out + result.err,
              testing::ContainsRegex("t.wast:3: .*t.wast:4: there is no thread"));
  EXPECT_EQ(result.exit_code, 1);
}

}  // namespace
}  // namespace smelt
