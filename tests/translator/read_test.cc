// What the reader accepts, and how it says no.
#include "tests/translator/binary.h"
#include "translator/read/limits.h"
#include "translator/read/text.h"

namespace smelt {
namespace {

using Kind = ModuleError::Kind;

void expect_refused(const std::string& bytes, Kind kind, std::string_view cause) {
  try {
    read_module(bytes);
    ADD_FAILURE() << "accepted";
  } catch (const ModuleError& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    EXPECT_THAT(error.what(), HasSubstr(cause));
  }
}

std::string nested_blocks(std::size_t depth) {
  return with_body('\0' + repeat("\x02\x40", depth) + repeat("\x0b", depth + 1));
}

TEST(Read, EveryTruncationIsAnErrorOrAWholeModule) {
  const std::string binary =
      read::assemble(R"((module (memory 1) (table 1 funcref) (elem (i32.const 0) 0)
      (func (export "f") (result i32) (i32.load (i32.const 0))) (data (i32.const 0) "abc")))");
  std::size_t refused = 0;
  for (std::size_t length = 0; length < binary.size(); ++length) {
    try {
      read_module(binary.substr(0, length));
    } catch (const ModuleError&) {
      ++refused;
    }
  }
  EXPECT_GE(refused + 8, binary.size());  // it may end between sections
}

TEST(Read, NestingUpToTheLimit) {
  EXPECT_EQ(read_module(nested_blocks(limits::kNesting)).functions.size(), 1U);
  expect_refused(nested_blocks(limits::kNesting + 1), Kind::OverLimit, "nested blocks");
}

TEST(Read, DeepTextDoesNotOverflowTheStack) {
  const auto nested = [](std::size_t depth) {
    return "(module (func " + repeat("(block ", depth) + repeat(")", depth + 2);
  };
  EXPECT_EQ(read_module(nested(limits::kNesting)).functions.size(), 1U);
  expect_refused(nested(1'000'000), Kind::OverLimit, "nested blocks");
}

TEST(Read, FourBillionLocalsAreRefusedAtOnce) {
  expect_refused(with_body("\1" + leb(UINT32_MAX) + "\x7f\x0b"), Kind::OverLimit, "locals");
}

TEST(Read, TypesThatDoubleAtEachLevelAreRefused) {
  std::string text = "(module (type (func))";
  for (int i = 0; i < 60; ++i) {
    text += replaced("(type (func (param (ref N) (ref N))))", "N", std::to_string(i));
  }
  expect_refused(text + ")", Kind::OverLimit, "types within one type");
}

TEST(Read, GcIsFoundWhereverItIsUsed) {
  EXPECT_FALSE(read_module("(module (type $t (func)) (func (param (ref $t))))").uses_gc());
  EXPECT_TRUE(read_module("(module (type $t (func (param (ref $t)))))").uses_gc());
  EXPECT_TRUE(read_module("\0asm\1\0\0\0"s + section(1, "\1\x5f\0"s)).uses_gc());
  EXPECT_TRUE(read_module(with_body("\0\x41\0\xfb\x1c\x1a\x0b"s)).uses_gc());
  expect_refused("(module (type (struct)))", Kind::Unread, "install wasm-tools");
}

// Generated C holds these, and has to link with what later releases generate.
TEST(Read, ATypesDigestNeverChanges) {
  const ir::Module module = read_module("\0asm\1\0\0\0"s + section(1, "\1\x5f\1\x7f\0"s));
  EXPECT_EQ(module.types.code(ir::ValueType::reference(ir::Heap::Defined, false, 0)),
            "!s{ea5d319fb93c7277152eee943cc93259fb28cf9c84bde37f}");
}

TEST(Read, ComponentsAreNamed) {
  expect_refused("\0asm\x0d\0\1\0"s, Kind::Component, "component");
  expect_refused(";; a comment\n(component)", Kind::Component, "component");
}

TEST(Read, TextErrorsHaveALineAndColumn) {
  try {
    read_module("(module\n  (func (result i32)\n    (i32.add (i32.const 1) (i64.const 2))))");
    FAIL();
  } catch (const ModuleError& error) {
    EXPECT_EQ(error.kind(), Kind::Invalid);
    EXPECT_EQ(error.place(), "3:6");
  }
}

TEST(Read, Utf16Text) {
  std::string bytes = "\xff\xfe";
  for (const char16_t unit : std::u16string_view(u"(func (export \"\u00e9\u20ac\U0001F600\"))")) {
    bytes += {static_cast<char>(unit & 0xff), static_cast<char>(unit >> 8)};
  }
  EXPECT_EQ(read_module(bytes).exports.at(0).name, "\u00e9\u20ac\U0001F600");
}

TEST(Read, ABrokenNameSectionIsIgnored) {
  EXPECT_EQ(read_module(with_body("\0\x0b"s) + section(0, "\4name\1\x7f")).functions.size(), 1U);
}

TEST(Read, AnExceptionIsNeverTakenForAFunction) {
  // (ref.null exn) (ref.as_non_null) (call_ref 0)
  expect_refused(with_body("\0\xd0\x69\xd4\x14\0\x0b"s), Kind::Invalid, "type mismatch");
  // (ref.null exn) (ref.as_non_null) (throw_ref)
  EXPECT_EQ(read_module(with_body("\0\xd0\x69\xd4\x0a\x0b"s)).functions.size(), 1U);
}

TEST(Read, ACatchMayWidenItsPayloadButNotNarrowIt) {
  const std::string text = R"((module (type $t (func)) (tag $e (param GIVEN))
      (func (drop (block (result WANTED) (try_table (catch $e 0)) unreachable)))))";
  EXPECT_EQ(
      read_module(replaced(replaced(text, "GIVEN", "(ref $t)"), "WANTED", "funcref")).tags.size(),
      1U);
  expect_refused(replaced(replaced(text, "GIVEN", "funcref"), "WANTED", "(ref $t)"), Kind::Invalid,
                 "catch");
}

TEST(Read, BranchHints) {
  const Optimized optimized(R"((module (global (mut i32) (i32.const 0))
      (func (export "f") (param i32)
        local.get 0 (@metadata.code.branch_hint "\00") if (global.set 0 (i32.const 1)) end)))");
  // The IR branches around the unlikely arm.
  EXPECT_THAT(optimized.ir(), HasSubstr("br_if L0 likely"));
}

}  // namespace
}  // namespace smelt
