// The names in generated C, and renaming a module's own.
#include <fmt/format.h>

#include "tests/cli/fixture.h"

namespace smelt {
namespace {

class Names : public Cli {
 protected:
  void expect_clean(const Words& arguments) const {
    Words command = {SMELT_C_COMPILER, "-Wall",         "-Wextra",
                     "-Werror",        "-fsyntax-only", "-I" SMELT_SOURCE_DIR "/rt/include"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const ProcessResult result = run(command);
    EXPECT_TRUE(result.ok()) << result.err;
  }

  // Small functions that call each other directly and through a table. A third are exported.
  static std::string library(bool has_one_more) {
    std::string text = "(memory 1) (table 200 funcref)\n";
    std::string elements;
    if (has_one_more)
      text += R"((func $added (export "added") (param f64) (result f64) (local.get 0)))";
    for (int i = 0; i < 150; ++i) {
      text += fmt::format("(func $f{} {} (param $at i32) (result i32)", i,
                          i % 3 == 0 ? fmt::format("(export \"f{}\")", i) : "");
      for (int k = 0; k <= i; k += 10) text += "(i32.store (local.get $at) (i32.const 1))";
      for (int k = 0; k < i % 10; ++k) text += "(i32.store8 (local.get $at) (i32.const 1))";
      text += fmt::format(
          "(call_indirect (param i32) (result i32) (call $f{} (local.get $at))"
          "(local.get $at)))\n",
          i / 2);
      elements += fmt::format(" $f{}", i);
    }
    return text + "(elem (i32.const 1)" + elements + ")";
  }

  void expect_few_changes(const std::string& command) const {
    const std::string counts =
        shell(fmt::format("for n in 0 1; do mkdir -p $n; $SMELT {} $n.wat -n m -o $n/m.c; done; "
                          "diff 0/m.c 1/m.c | grep -c '^>'; wc -l <1/m.c",
                          command))
            .out;
    const int changed = std::stoi(counts);
    EXPECT_GT(changed, 0);
    EXPECT_LT(50 * changed, std::stoi(counts.substr(counts.find('\n')))) << command;
  }
};

TEST_F(Names, ANewFunctionChangesFewLines) {
  write("0.wat", library(false));
  write("1.wat", library(true));
  for (const char* command :
       {"translate", "translate --callbacks", "wasm2c", "wasm2c --no-debug-names"})
    expect_few_changes(command);
}

TEST_F(Names, TheModulesOwnAreUsedAndTheFileSaysWhereItCameFrom) {
  write("a\nb.wat", R"((memory 1) (global $__stack.pointer (mut i32) (i32.const 8))
    (func $push (export "push") (param $value i32) (i32.store (global.get $__stack.pointer) (local.get $value))))");
  succeed({"translate", "--interruptible", "a\nb.wat", "-o", "m.c"});
  EXPECT_THAT(read("m.c"), HasSubstr("STORE(CHECKED, u32, mem + self->g_stack_pointer, l_value);"));
  EXPECT_THAT(read("m.h"), HasSubstr("m_call_push(m_instance* self, uint32_t value);"));
  for (const char* file : {"m.c", "m.h"}) {
    EXPECT_THAT(read(file),
                testing::ContainsRegex(R"(^// Translated by smelt [0-9.]+ from "a\\12b.wat" )"
                                       R"(\(XXH128 [0-9a-f]{32}\), with "--interruptible")"));
  }
}

TEST_F(Names, NoNameOfAParameterBreaksTheHeader) {
  std::string parameters;
  for (const char* name :
       {"self",  "context", "result", "r0",       "l1",       "l0",    "new",      "restrict",
        "errno", "NULL",    "unix",   "uint32_t", "get",      "smelt", "m_call_f", "a.b",
        "a-b",   "a_b",     "9",      "*/",       "__LINE__", "bool"})
    parameters += fmt::format("(param ${} i32)", name);
  write("m.wat",
        fmt::format(
            R"((import "a" "b" (func {0})) (func (export "f") {0} (result i32) (local.get 1)))",
            parameters));
  succeed({"translate", "m.wat", "-o", "m.c"});
  expect_clean({"m.c"});
  write("host.cc", "#include <cerrno>\n#include \"m.h\"\n");
  expect_clean({"-std=gnu++17", "host.cc"});
}

TEST_F(Names, FunctionsWithLikeNamesStayApart) {
  write(
      "m.wat",
      R"((func $create (export "a")) (func $a.b (export "b")) (func $a_b (export "c")) (func $a_b_2 (export "d"))
                    (func $instance (export "e")) (func $... (export "f")) (func (export "")) (func $7 (export "g")))");
  succeed({"translate", "m.wat", "-o", "fn.c"});
  expect_clean({"fn.c"});
}

TEST_F(Names, ImportsAndExportsCanBeRenamed) {
  write(
      "m.wat",
      R"((import "host" "quit" (func $quit (param i32))) (func (export "main") (call $quit (i32.const 7))))");
  for (const auto& [rule, status] : {std::pair("host::quit=wasi_snapshot_preview1::proc_exit", 7),
                                     std::pair("host=wasi_snapshot_preview1", 1)}) {
    EXPECT_EQ(
        smelt({"run", "--rename-export=main=_start", "--rename-import", rule, "m.wat"}).exit_code,
        status);
  }
  fail(1, {"translate", "--rename-import", "host::other=a::b", "m.wat"},
       {"m.wat", R"(no import "host" "other")"});
  fail(1, {"translate", "--rename-export", "x=y", "m.wat"}, {R"(no export "x")"});
  fail(1, {"translate", "--rename-export", "memory=_start", "hello.wat"}, {"two exports"});
  fail(2, {"translate", "--rename-import", "host::quit=exit", "m.wat"}, {"MODULE::NAME"});
}

TEST_F(Names, AModuleThatNeedsItsJavaScriptIsToldSo) {
  write("m.wat", R"((import "env" "emscripten_resize_heap" (func (param i32) (result i32))))");
  EXPECT_THAT(smelt({"run", "m.wat"}).err, HasSubstr("needs the JavaScript"));
  write("m.wat", R"((import "env" "emscripten_notify_memory_growth" (func $n (param i32)))
                    (func (export "_start") (call $n (i32.const 0))))");
  succeed({"run", "m.wat"});
}

}  // namespace
}  // namespace smelt
