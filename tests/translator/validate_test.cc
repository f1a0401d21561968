// The rules of validation that the specification's scripts leave out, and what the errors say.
#include "tests/translator/binary.h"
#include "translator/read/text.h"

namespace smelt {
namespace {

TEST(Validate, AnErrorHasItsOffsetAndSaysWhatWasExpected) {
  // (i32.const 1) (i64.const 2) (i32.add), whose opcode is the module's byte 0x1b.
  EXPECT_EQ(refusal(with_body("\0\x41\1\x42\2\x6a\x1a\x0b"s)),
            "invalid at 0x1b: in function 0: type mismatch in i32.add: expected i32, got i64");
  EXPECT_EQ(refusal(with_body("\0\x1a\x0b"s)),
            "invalid at 0x17: in function 0: type mismatch in drop: expected a value, got nothing");
  EXPECT_EQ(refusal(with_body("\0\x10\5\x0b"s)),
            "invalid at 0x17: in function 0: unknown function 5: the last is 0");
  EXPECT_EQ(refusal(with_body("\0\x27\x0b"s)),
            "malformed at 0x17: in function 0: expected an instruction, not the opcode 0x27");
  EXPECT_EQ(refusal(with_body("\0\x41"s)),
            "malformed at 0x18: in function 0: unexpected end: expected an i32");
}

TEST(Validate, MalformedComesBeforeInvalid) {
  const std::string invalid = with_body("\0\x1a\x0b"s);
  EXPECT_THAT(refusal(invalid), testing::StartsWith("invalid"));
  EXPECT_THAT(refusal(invalid + section(11, "\1\7")), testing::StartsWith("malformed"));
  EXPECT_THAT(refusal("(func (data.drop 0))"), HasSubstr("invalid at 1:8"));
  EXPECT_THAT(refusal(with_body("\0\x1a\x05\x0b"s)), HasSubstr("expected `end`, not `else`"));
}

TEST(Validate, ErrorsInTextAreFoundAfterAnyKindOfBlock) {
  EXPECT_THAT(refusal(R"((module (import "a" "b" (func)) (tag) (func)
    (func (block (loop)) (if (i32.const 0) (then nop) (else nop)) (if (i32.const 0) (then))
      try catch 0 catch_all end (try (do) (delegate 0)) (try_table)
      drop)))"),
              testing::StartsWith("invalid at 4:7: in function 2"));
  EXPECT_THAT(refusal("(module (global i32 (i32.const 0))\n  (global i32 (i64.const 0)))"),
              testing::StartsWith("invalid at 2:4"));
}

TEST(Validate, NoCustomSectionRefusesAModule) {
  const std::string names = section(0, "\4name"s + section(1, "\1\0\4main"s));
  const std::string module = with_body("\0\x0b"s);
  EXPECT_EQ(read_module(kHeader + names + module.substr(8)).functions.at(0).name, "main");
  for (const std::string name : {"name", "metadata.code.branch_hint", "dylink.0", "linking",
                                 "reloc.CODE", "target_features", "producers"}) {
    for (const std::string& payload :
         {""s, "\1\x7f"s, "\1\3\1\7\0"s, "\1\4\1\0\1\xff"s, "\xff\xff\xff\xff\xff\xff"s}) {
      const std::string custom = section(0, leb(name.size()) + name + payload);
      EXPECT_EQ(refusal(kHeader + custom + module.substr(8) + custom), "") << name;
    }
  }
}

TEST(Validate, AcceptsWhatWabtsValidatorDoesNot) {
  EXPECT_EQ(refusal(R"((type $t (func)) (table 1 (ref null $t))
      (func (call_indirect (type $t) (i32.const 0))))"),
            "");
  EXPECT_EQ(refusal("(table i64 0 0x1_0000_0000 funcref)"), "");
  // (block (result (ref exn)) (try_table (catch_all_ref 0)) unreachable) drop
  EXPECT_EQ(refusal(with_body("\0\x02\x64\x69\x1f\x40\1\3\0\x0b\0\x0b\x1a\x0b"s)), "");
}

ir::Module with_types(const std::string& types) { return read_module(kHeader + section(1, types)); }

TEST(Types, EqualGroupsAreOneWhereverTheyStand) {
  // (rec (struct (field (ref null FIRST+1))) (array (ref null FIRST)))
  const auto group = [](char first) {
    return "\x4e\2\x5f\1\x63"s + static_cast<char>(first + 1) + "\0\x5e\x63"s + first + '\0';
  };
  EXPECT_EQ(with_types("\2" + group(0) + group(2)).types.size(), 2U);
  // A group that refers to the first one, and not to itself, is another.
  EXPECT_EQ(with_types("\2" + group(0) + group(0)).types.size(), 4U);
}

TEST(Types, ASubtypeMatchesAllThatIsAboveIt) {
  // (sub (struct)) (sub 0 (struct (field i32))) (sub final 1 (struct (field i32))) (func)
  const ir::Types types =
      with_types("\4\x50\0\x5f\0\x50\1\0\x5f\1\x7f\0\x4f\1\1\x5f\1\x7f\0\x60\0\0"s).types;
  EXPECT_TRUE(types.is_subtype(2, 0));
  EXPECT_FALSE(types.is_subtype(0, 1));
  const auto ref = [](ir::Heap heap, ir::Index index = 0) {
    return ir::ValueType::reference(heap, true, index);
  };
  using enum ir::Heap;
  for (const ir::Heap above : {Struct, Eq, Any})
    EXPECT_TRUE(types.matches(ref(Defined, 2), ref(above)));
  for (const ir::Heap apart : {Array, I31, Func, Extern, None})
    EXPECT_FALSE(types.matches(ref(Defined, 2), ref(apart)));
  EXPECT_TRUE(types.matches(ref(NoFunc), ref(Defined, 3)));
  EXPECT_FALSE(types.matches(ref(None), ref(Defined, 3)));
  EXPECT_EQ(types.code(ref(Defined, 3).with_null(false)), "!(:)");
}

TEST(Validate, GcIsValidated) {
  // (ref.i31 (i32.const 0)), and the same of an i64.
  EXPECT_EQ(refusal(with_body("\0\x41\0\xfb\x1c\x1a\x0b"s)), "");
  EXPECT_THAT(refusal(with_body("\0\x42\0\xfb\x1c\x1a\x0b"s)), testing::StartsWith("invalid"));
}

TEST(Validate, UnreachableCodeCannotPileUpValues) {
  const std::string types = "\2\x60\0\0\x60\0"s + leb(1000) + repeat("\x7f", 1000);
  const std::string body = "\0\0"s + repeat("\xd0\1\x14\1", 100000) + "\0\x0b"s;
  EXPECT_THAT(refusal(kHeader + section(1, types) + section(3, "\1\0"s) +
                      section(10, "\1" + leb(body.size()) + body)),
              testing::StartsWith("past a limit"));
}

TEST(Validate, EachInstructionKnowsItsOffset) {
  const ir::Module module = read_module(with_body("\0\x41\1\x45\x1a\x0b"s));
  std::vector<ir::Index> origins;
  for (const ir::Inst& inst : module.functions[0].body.code) origins.push_back(inst.origin);
  EXPECT_THAT(origins, testing::ElementsAre(0x17, 0x19, 0x1b));
}

TEST(Text, NothingWrongIsEncodedAsSomethingRight) {
  for (const char* text : {
           "(func (block (type 9)))",
           "(func (if (type 9) (i32.const 0) (then)))",
           "(func) (start 0xffff_ffff)",
           "(tag) (func try catch 0xffff_ffff end)",
           "(func (drop (ref.null 112)))",
           "(memory 1) (func (drop (i32.load align=0x1_0000_0000 (i32.const 0))))",
           "(elem funcref (item))",
           "(func unreachable select (result) drop)",
           "(func unreachable (select (result) (result) (nop)) drop)",
           // A block of type 5, in a module that has one type.
           R"((module binary "\00asm\01\00\00\00\01\04\01\60\00\00\03\02\01\00"
                             "\0a\07\01\05\00\02\05\0b\0b"))",
       }) {
    EXPECT_THAT(refusal(text), testing::StartsWith("invalid")) << text;
  }
  for (const char* text : {
           "(func (call 0x1_0000_0000))",
           "(func (br 4294967296))",
           "(func $f) (elem $f)",
           "(table 1 funcref) (elem (table 0) func)",
           "(table 1 funcref) (func unreachable table.copy 0)",
           "(memory 1) (export \"m\" (memory 0x1_0000_0000))",
           "(func) (table 1 funcref ref.func 0x1_0000_0000)",
           R"((global i32 (@metadata.code.branch_hint "\00") (i32.const 0)) (func))",
           R"((module (@a) binary "\00asm\01\00\00\00"))",
       }) {
    EXPECT_THAT(refusal(text), testing::StartsWith("malformed at 1:")) << text;
  }
}

TEST(Text, LargeNumbersAreRightInConstantsAndLimits) {
  EXPECT_EQ(refusal(R"((import "a" "b" (memory i64 0 0x1_0000_0000))
      (memory $m (export "m") i64 0x1_0000_0000) (table 0 0xffff_ffff funcref)
      (func (result i32) (@other 0x1_0000_0000) i64.const 0x1_0000_0000 drop
        v128.const i32x4 0 -1 0xffff_ffff 0xffff_ffff drop
        unreachable select (result (ref func)) drop select (result) (result i32) (result) select))"),
            "");
  EXPECT_EQ(refusal(R"((module $m binary "\00asm" "\01\00\00\00"))"), "");
}

TEST(Text, AReferenceThatWabtWouldMiswriteGoesToTheAssembler) {
  const std::string use = "(type $t (func (param i32))) (global (ref null $t) (ref.null $t))";
  EXPECT_EQ(refusal(repeat("(type (func))", 63) + use), "");
  EXPECT_EQ(refusal(repeat("(type (func))", 128) + use), "");
  EXPECT_THAT(refusal(repeat("(type (func))", 112) + use),
              HasSubstr("a reference to type 112 cannot be encoded"));
  const Assembler assembler = [](std::string_view) { return with_body("\0\x0b"s); };
  EXPECT_EQ(read_module(repeat("(type (func))", 64) + use, {assembler}).functions.size(), 1U);
}

// Spelling the type at each `local.set` would take minutes.
TEST(Validate, UnreachableCodeDoesNotSpellTheTypesThatItLacks) {
  constexpr int kDepth = 1000;
  const auto index = [](int i) {
    return std::string{static_cast<char>(i | 0x80), static_cast<char>(i >> 7)};
  };
  std::string types = leb(kDepth + 1) + "\x60\0\0"s;
  for (int i = 0; i < kDepth; ++i) types += "\x60\1\x63" + index(i) + '\0';
  const std::string body = "\1\1\x63" + index(kDepth) + '\0' + repeat("\x21\0"s, 500000) + "\x0b";
  const ir::Module module = read_module(kHeader + section(1, types) + section(3, "\1\0"s) +
                                        section(10, "\1" + leb(body.size()) + body));
  EXPECT_EQ(module.types.code(module.types[kDepth]),
            repeat("(", kDepth) + ":" + repeat("):", kDepth));
}

TEST(Text, GoesToTheAssemblerOnlyIfWabtCannotReadIt) {
  int calls = 0;
  const Assembler assembler = [&](std::string_view) { return ++calls, with_body("\0\x0b"s); };
  read_module("(func) (func)", {assembler});
  EXPECT_EQ(calls, 0);
  EXPECT_EQ(read_module("(func $\"a b\")", {assembler}).functions.size(), 1U);
  EXPECT_EQ(calls, 1);
  EXPECT_THAT(refusal("(func $\"a b\")"), HasSubstr("install wasm-tools"));
}

}  // namespace
}  // namespace smelt
