// `smelt wasm2c` as a command: its files and names, which are stock's, and what it refuses.
#include <set>

#include "support/text.h"
#include "targets/flags.h"
#include "tests/cli/fixture.h"
#include "tests/wasm2c/stock.h"
#include "translator/emit/wasm2c/names.h"

namespace smelt {
namespace {

using targets::append;

// The identifiers in C text that start with `prefix`, in order.
Words identifiers(std::string text, std::string_view prefix) {
  for (char& c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_') c = ' ';
  }
  Words found;
  for (const std::string_view word : split(text, ' ')) {
    if (word.starts_with(prefix)) found.emplace_back(word);
  }
  return found;
}

// Every string of up to `length` of these letters.
Words all_names(std::string_view letters, std::size_t length) {
  Words names = {""};
  for (std::size_t i = 0; names[i].size() < length; ++i) {
    for (const char letter : letters) names.push_back(names[i] + letter);
  }
  return names;
}

class Wasm2c : public Cli {};

class LikeStock : public Cli {
 protected:
  void SetUp() override {
    const std::optional<Stock> found = find_stock();
    if (!found) GTEST_SKIP() << kNoStock;
    stock_ = *found;
  }

  void assemble(const std::string& file, const std::string& text) const {
    write("source.wat", text);
    const ProcessResult result = run({stock_.wat2wasm, "--debug-names", "source.wat", "-o", file});
    ASSERT_TRUE(result.ok()) << result.err;
  }

  [[nodiscard]] std::string run_stock(Words arguments) const {
    arguments.insert(arguments.begin(), stock_.wasm2c);
    const ProcessResult result = run(arguments);
    EXPECT_TRUE(result.ok()) << result.err;
    return result.out;
  }

  // The names of the files that a command leaves in out/, and the wasm2c_ functions that it
  // declares.
  std::set<std::string> products(const std::string& standard_output) const {
    std::set<std::string> found;
    std::string text = standard_output;
    for (const fs::path& file : fs::directory_iterator(path("out"))) {
      found.insert(file.filename());
      text += read_file(file);
      fs::remove(file);
    }
    for (const std::string& name : identifiers(text, "wasm2c_")) {
      if (name.ends_with("_instantiate") || name.ends_with("_free")) found.insert(name);
    }
    return found;
  }

 private:
  Stock stock_;
};

TEST_F(LikeStock, FilesAndModuleNames) {
  assemble("my-lib_2.v1.wasm", "(module (func (export \"f\")))");
  assemble("named.wasm", "(module $in_side (func (export \"f\")))");
  make_directories(path("out"));
  const Words commands[] = {
      {"my-lib_2.v1.wasm", "-o", "out/a.c"},
      {path("my-lib_2.v1.wasm"), "--output=out/a.b.cc", "-v"},
      {"my-lib_2.v1.wasm"},
      {"named.wasm"},
      {"named.wasm", "-n", "given"},
      {"named.wasm", "-o", "out/plain"},
      {"named.wasm", "-o", "out/a.c", "--no-debug-names"},
      {"named.wasm", "-o", "out/a.c", "--module-name=_a__b.0x1_"},
      {"named.wasm", "-o", "out/a.c", "--num-outputs", "1"},
      {"named.wasm", "-o", "out/a.wasm.cpp", "--num-outputs=12"},
  };
  for (const Words& arguments : commands) {
    const std::set<std::string> expected = products(run_stock(arguments));
    Words command = {"wasm2c"};
    append(command, arguments);
    EXPECT_EQ(products(succeed(command)), expected) << join_words(arguments);
    EXPECT_GE(expected.size(), 2);
  }
}

TEST_F(LikeStock, Mangling) {
  Words names = all_names("0x_Aa.", 4);
  append(names, {"0x0x1", "a_0xA", "0x__a", "a___a", "00x2F", "0x00x1", "0xF", "0xG", "0x9",
                 "\xc3\xa9", "a b", "0X1"});
  std::string text = "(module (func";
  for (const std::string& name : std::set(names.begin(), names.end())) {
    text += " (export \"" + name + "\")";
  }
  assemble("m.wasm", text + "))");
  EXPECT_EQ(run_stock({"m.wasm", "-o", "m.c"}), "");
  Words expected;
  for (const std::string& name : std::set(names.begin(), names.end())) {
    expected.push_back("w2c_m_" + wasm2c::mangle_name(name));
  }
  EXPECT_EQ(identifiers(read("m.h"), "w2c_m_"), expected);
}

TEST_F(LikeStock, TakesEveryFeatureFlag) {
  Words command = {"wasm2c", "empty.wat"};
  write("empty.wat", "(module)");
  const std::string help = run_stock({"--help"});
  for (const std::string_view word : split(help, ' ')) {
    if (word.starts_with("--enable-") || word.starts_with("--disable-")) command.emplace_back(word);
  }
  EXPECT_GT(command.size(), 20);
  succeed(command);
}

TEST_F(Wasm2c, StandardOutputIsOneFileThatCompiles) {
  write("all.c", succeed({"wasm2c", "hello.wat", "-n", "hello"}));
  const std::string runtime(trim(succeed({"wasm2c", "--runtime-dir"})));
  const ProcessResult result =
      run({SMELT_C_COMPILER, "-fsyntax-only", "-Wall", "-Werror", "all.c", "-I", runtime});
  EXPECT_TRUE(result.ok()) << result.err;
}

TEST_F(Wasm2c, DebugNames) {
  write("m.wat", "(module (func $secret (export \"shown\")))");
  EXPECT_THAT(succeed({"wasm2c", "m.wat"}), HasSubstr("fn_secret"));
  const std::string text = succeed({"wasm2c", "m.wat", "--no-debug-names"});
  EXPECT_THAT(text, HasSubstr("fn_shown"));
  EXPECT_THAT(text, Not(HasSubstr("secret")));
}

TEST_F(Wasm2c, AnImportMayRepeatWithOtherLimits) {
  write("m.wat", R"((module (import "e" "m" (memory 2)) (import "e" "m" (memory 1 5))))");
  succeed({"wasm2c", "m.wat", "-o", "m.c"});
  EXPECT_EQ(identifiers(read("m.h"), "wasm2c_m_min"), Words{"wasm2c_m_min_e_m"});
}

TEST_F(Wasm2c, DisabledFeatures) {
  write("m.wat", R"((module (global (export "g") (mut i32) (i32.const 0))
                            (func (result v128) (v128.const i64x2 0 0))))");
  fail(1, {"wasm2c", "m.wat", "--disable-simd"}, {"m.wat", "uses simd"});
  fail(1, {"wasm2c", "m.wat", "--disable-mutable-globals"}, {"uses mutable-globals"});
  succeed({"wasm2c", "m.wat", "--disable-simd", "--enable-simd", "--disable-threads"});
}

TEST_F(Wasm2c, RefusesWithoutTouchingTheOutput) {
  const std::pair<const char*, Words> cases[] = {
      {R"((func (export "0.") (export "00x2E")))",
       {R"(export "0." and export "00x2E" are both w2c_m_00x2E)"}},
      {R"((import "m" "f" (func)) (func (export "f")))",
       {R"(import "m" "f" and export "f" are both w2c_m_f)"}},
      {R"((import "0." "f" (func)) (import "00x2E" "g" (func)))", {R"("0." and "00x2E")"}},
      {R"((import "e" "f" (func)) (import "e" "f" (global i32)))",
       {R"(import "e" "f")", "(func) and a u32"}},
      {R"((global (export "g") funcref (ref.null func)))", {R"(export "g")", "smelt translate"}},
      {R"((import "e" "f" (func (param exnref))))", {R"(import "e" "f")", "exnref"}},
      {R"((type $t (func)) (table (export "t") 1 (ref null $t)))", {R"(export "t")"}},
      {R"((import "e" "t" (tag)) (export "again" (tag 0)))", {R"(export "again")", "imported tag"}},
  };
  write("m.c", "old");
  for (auto [fields, parts] : cases) {
    write("m.wat", std::string("(module ") + fields + ")");
    parts.emplace_back("m.wat: ");
    fail(1, {"wasm2c", "m.wat", "-o", "m.c"}, parts);
  }
  EXPECT_EQ(read("m.c"), "old");
  EXPECT_FALSE(fs::exists(path("m.h")));
}

TEST_F(Wasm2c, WrongUsage) {
  fail(2, {"wasm2c"}, {"no module"});
  fail(2, {"wasm2c", "hello.wat", "-o", "a.c", "--num-outputs=0"}, {"--num-outputs"});
  fail(2, {"wasm2c", "hello.wat", "--num-outputs=2"}, {"needs -o"});
  fail(2, {"wasm2c", "hello.wat", "-o", "a.h"}, {"not its header"});
  fail(2, {"wasm2c", "hello.wat", "-o", "a\".c"}, {"quotes"});
  fail(2, {"wasm2c", "hello.wat", "--enable-magic"}, {"--enable-magic"});
  fail(2, {"wasm2c", "hello.wat", "--runtime-dir"}, {"takes no module"});
  fail(1, {"wasm2c", "hello.wat", "-o", "hello.wat"}, {"replace the module"});
  EXPECT_FALSE(fs::exists(path("hello.h")));
}

}  // namespace
}  // namespace smelt
