// Text that wabt cannot read, and modules that use garbage collection.
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using namespace std::string_literals;

constexpr const char* kNewerSyntax = R"((tag $e) (func $"a name" (export "f") (result i32)
    (ref.is_null (block (result (ref exn)) (try_table (catch_all_ref 0) (throw $e)) unreachable))))";

class Assembler : public Cli, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (!find_program(GetParam())) GTEST_SKIP() << GetParam() << " is not installed";
    set_variable("SMELT_ASSEMBLER="s + GetParam());
  }
};

TEST_P(Assembler, ReadsWhatWabtCannot) {
  write("m.wat", kNewerSyntax);
  EXPECT_EQ(succeed({"run", "-O0", "--invoke", "f", "m.wat"}), "0\n");
}

TEST_P(Assembler, PlacesAnErrorInTheUsersFile) {
  write("m.wat", "(type $pair (struct))\n(func (drop (struct.new $pear)))");
  fail(1, {"inspect", "m.wat"}, {"m.wat:2:", "unknown type"});
}

TEST_P(Assembler, LetsAGcModuleBeInspected) {
  write("m.wat", R"((type $box (struct (field i32)))
      (func (export "open") (param (ref null $box)) (result i32) (struct.get $box 0 (local.get 0))))");
  EXPECT_THAT(succeed({"inspect", "m.wat"}),
              testing::AllOf(HasSubstr("\n  gc\n"),
                             HasSubstr("\"open\" (func (param (ref null 0)) (result i32))")));
  fail(1, {"wasm2c", "m.wat", "-o", "m.c"}, {"m.wat:", "GC", "smelt translate"});
}

INSTANTIATE_TEST_SUITE_P(Each, Assembler, testing::Values("wasm-tools", "wasm-as"));

using NoAssembler = Cli;

TEST_F(NoAssembler, TheMessageSaysWhatToInstall) {
  write("m.wat", kNewerSyntax);
  set_variable("SMELT_ASSEMBLER=none");
  fail(1, {"run", "m.wat"}, {"m.wat:1:", "install wasm-tools"});
}

TEST_F(NoAssembler, OneThatIsNamedMustExist) {
  write("m.wat", kNewerSyntax);
  set_variable("SMELT_ASSEMBLER=./missing");
  fail(1, {"run", "m.wat"}, {"m.wat", "'./missing', from SMELT_ASSEMBLER"});
}

TEST_F(NoAssembler, ABinaryWithGcIsStillInspected) {
  write("m.wasm", "\0asm\1\0\0\0\1\5\1\x5f\1\x7f\0"s);
  set_variable("SMELT_ASSEMBLER=none");
  EXPECT_THAT(succeed({"inspect", "m.wasm"}), HasSubstr("\n  gc\n"));
}

}  // namespace
}  // namespace smelt
