// The run options' syntax, and values as --invoke reads and prints them.
#include <gtest/gtest.h>
#include <smelt/runner.h>

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

extern "C" {
#include "rt/runner/options.h"
#include "rt/runner/values.h"
#include "rt/runner/words.h"
}

namespace smelt {
namespace {

using Words = std::vector<std::string>;

std::string complaint(std::vector<const char*> words) {
  words.push_back(nullptr);
  std::array<char, 256> message{};
  return smelt_runner_check_options(words.data(), message.data(), message.size()) ? ""
                                                                                  : message.data();
}

runner_options read(std::vector<const char*> words) {
  words.push_back(nullptr);
  runner_options options{};
  EXPECT_TRUE(smelt_runner_read_options(&options, words.data(), nullptr, 0));
  std::free(options.grants);
  options.grants = nullptr;
  return options;
}

Words split(const char* text) {
  char** words = smelt_runner_split_words(text);
  if (words == nullptr) return {"<open quotation>"};
  Words result;
  for (char** word = words; *word != nullptr; word++) result.emplace_back(*word);
  std::free(static_cast<void*>(words));
  return result;
}

std::string round_trip(const char* type, const char* text) {
  smelt_value value{};
  if (!smelt_runner_read_value(type, text, &value)) return "<refused>";
  smelt_line line{};
  smelt_runner_add_value(&line, type, value);
  return line.text;
}

TEST(Options, ReadsUnits) {
  EXPECT_EQ(read({"--timeout", "2"}).timeout_microseconds, 2'000'000U);
  EXPECT_EQ(read({"--timeout=0.25s"}).timeout_microseconds, 250'000U);
  EXPECT_EQ(read({"--timeout", "1h", "--timeout", "500ms"}).timeout_microseconds, 500'000U);
  EXPECT_EQ(read({"--max-memory", "64MiB"}).limits.memory_bytes, 64U << 20);
  EXPECT_EQ(read({"--max-memory", "1.5g"}).limits.memory_bytes, 3U << 29);
  EXPECT_EQ(read({"--max-memory", "2MB"}).limits.memory_bytes, 2'000'000U);
  EXPECT_EQ(read({"--max-memory", "1 TiB"}).limits.memory_bytes, 1ULL << 40);
}

TEST(Options, NamesWhatIsWrong) {
  EXPECT_EQ(complaint({"--dir", "a::/", "--listen", "[::1]:80", "--max-threads", "0"}), "");
  EXPECT_EQ(complaint({"--di", "a"}), "unknown run option '--di'");
  EXPECT_EQ(complaint({"--env"}), "--env needs a value");
  EXPECT_EQ(complaint({"--dir", "::a"}), "--dir '::a': expected HOST or HOST::GUEST");
  for (const char* word :
       {"--timeout=0", "--timeout=-1", "--timeout=2x", "--timeout=2 s", "--max-threads=1K",
        "--max-memory=99999999999999999999", "--max-memory=99999999999GiB", "--max-threads=1.5",
        "--listen=80", "--listen=[:80", "--listen=127.0.0.1:65536", "--env==x", "--max-stack=1",
        "--trace-wasi=1"}) {
    EXPECT_NE(complaint({word}), "") << word;
  }
}

TEST(Options, SplitsWordsAsAShellWould) {
  EXPECT_EQ(split(" \n"), Words{});
  EXPECT_EQ(split("a b c"), (Words{"a", "b", "c"}));
  EXPECT_EQ(split(R"(a\ b 'it'\''s \' "\"$x\n" '')"), (Words{"a b", "it's \\", "\"$x\\n", ""}));
  EXPECT_EQ(split("'a"), Words{"<open quotation>"});
}

TEST(Values, IntegersAreSignedOrUnsigned) {
  EXPECT_EQ(round_trip("i", "4294967295"), "-1");
  EXPECT_EQ(round_trip("i", "-2147483648"), "-2147483648");
  EXPECT_EQ(round_trip("i", "010"), "10");
  EXPECT_EQ(round_trip("I", "-0x10"), "-16");
  for (const char* text : {"4294967296", "-2147483649", "", " 1", "1.0", "--1", "0x"}) {
    EXPECT_EQ(round_trip("i", text), "<refused>") << text;
  }
  EXPECT_EQ(round_trip("I", "18446744073709551616"), "<refused>");
}

TEST(Values, FloatsPrintShortest) {
  for (const char* text : {"0.1", "100", "-0", "1e+30", "0.000123", "inf", "-inf", "NaN"}) {
    EXPECT_EQ(round_trip("f", text), text);
    EXPECT_EQ(round_trip("F", text), text);
  }
  EXPECT_EQ(round_trip("F", "0.30000000000000004"), "0.30000000000000004");
  EXPECT_EQ(round_trip("F", "1x"), "<refused>");
}

TEST(Values, VectorsAndReferences) {
  EXPECT_EQ(round_trip("v", "0xAb0000000000000001"), "0x00000000000000ab0000000000000001");
  EXPECT_EQ(round_trip("x", "null"), "<null externref>");
  EXPECT_EQ(round_trip("!r", "null"), "<refused>");
  EXPECT_STREQ(smelt_runner_next_type("!(i(:):f)I:"), "I:");
}

}  // namespace
}  // namespace smelt
