// Modules with garbage collection, through each of smelt's products.
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

class Gc : public Cli {
 protected:
  void SetUp() override {
    write("m.wat", R"((type $link (struct (field (ref null $link))))
      (type $call (sub (func (param (ref null $link) i32) (result (ref $link) i32))))
      (global $kept (mut (ref null $link)) (ref.null $link))
      (func $step (export "step") (type $call) (struct.new $link (local.get 0)) (local.get 1))
      (func (export "hoard") (loop $l (global.set $kept (struct.new $link (global.get $kept))) (br $l)))
      (func (export "churn") (param $n i32) (result i32)
        (loop $l
          (global.set $kept (struct.new_default $link))
          (br_if $l (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
        (ref.is_null (global.get $kept)))
      (func $open (export "open") (drop (struct.get $link 0 (global.get $kept)))))");
    if (smelt({"inspect", "m.wat"}).err.find("install wasm-tools") != std::string::npos)
      GTEST_SKIP() << "text with GC needs an assembler";
  }

  void expect_ending(const Words& options, int status, const std::string& message) const {
    Words arguments = {"run"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const ProcessResult result = smelt(arguments);
    EXPECT_EQ(result.exit_code, status);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
};

TEST_F(Gc, LimitsAndTrapsEndARun) {
  EXPECT_EQ(succeed({"run", "--max-memory=64KiB", "--invoke=churn", "m.wat", "1000000"}), "0\n");
  expect_ending({"--max-memory=1MiB", "--invoke=hoard", "m.wat"}, 134,
                "the heap holds 1048576 bytes");
  expect_ending({"--max-total-memory=2MiB", "--invoke=hoard", "m.wat"}, 134, "holds 2097152 bytes");
  expect_ending({"--timeout=50ms", "--invoke=churn", "m.wat", "0"}, 124, "timed out");
  expect_ending({"--invoke=open", "m.wat"}, 134, "null structure reference");
  EXPECT_EQ(succeed({"run", "--invoke=step", "m.wat", "null", "5"}), "<reference>\n5\n");
}

TEST_F(Gc, DeadExceptionsKeepNothingAlive) {
  const auto repeated = [](const std::string& name, const std::string& body) {
    return "(func (export \"" + name +
           "\") (param $n i32) (local $it (ref null $holder)) (loop $l " + body +
           " (br_if $l (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))";
  };
  write(
      "e.wat",
      R"((type $holder (struct (field (mut exnref)))) (type $bytes (array i8))
      (tag $t (param anyref))
      (func $wrap (param anyref) (result exnref)
        (block (result exnref) (try_table (catch_all_ref 0) (throw $t (local.get 0))) unreachable)))" +
          repeated("cycle",
                   "(local.set $it (struct.new_default $holder))"
                   "(struct.set $holder 0 (local.get $it) (call $wrap (local.get $it)))") +
          repeated("caught", "(drop (call $wrap (array.new_default $bytes (i32.const 200000))))"));
  succeed({"run", "--max-memory=2MiB", "--invoke=cycle", "e.wat", "500000"});
  succeed({"run", "--max-memory=2MiB", "--invoke=caught", "e.wat", "1000"});
}

TEST_F(Gc, FieldsShareTheTextOfALongType) {
  std::string parameters;
  std::string fields;
  for (int i = 0; i < 1000; ++i) parameters += " i32", fields += " (field (ref null $long))";
  write("wide.wat", "(type $long (func (param" + parameters + "))) (type (struct" + fields + "))");
  succeed({"translate", "wide.wat", "-o", "wide.c"});
  EXPECT_LT(fs::file_size(path("wide.c")), 200'000U);
}

TEST_F(Gc, NoOtherModuleGetsTheCollector) {
  for (const std::string module : {"m", "hello"}) {
    succeed({"build", "-O0", module + ".wat", "-o", module});
    succeed({"translate", module + ".wat", "--standalone", module + "-c"});
    const bool uses_gc = module == "m";
    EXPECT_EQ(run({"nm", module}).out.find("smelt_collect\n") != std::string::npos, uses_gc);
    EXPECT_EQ(fs::exists(path(module + "-c/smelt-runtime/rt/gc")), uses_gc);
  }
}

TEST_F(Gc, ItRunsWithNoSystem) {
  write("host.c", R"(#include <smelt/freestanding.h>
    #include <stdio.h>
    #include "m.h"
    static char heap[128 << 10];
    int main(void) {
      smelt_give_memory(heap, sizeof heap);
      smelt_give_stack((char*)__builtin_frame_address(0) - 65536, 65536);
      for (int round = 0; round < 3; ++round) {
        m_instance* m = NULL;
        uint32_t is_null = 1;
        if (m_create(NULL, NULL, &m) || m_call_churn(m, 100000, &is_null) || is_null) return 1;
        puts(smelt_status_text(m_call_hoard(m)));
        m_destroy(m);
      }
    })");
  succeed({"translate", "--target=freestanding", "m.wat", "--standalone", "c"});
  const ProcessResult result =
      shell("make -sj2 -C c CFLAGS=-O1 CC=" SMELT_C_COMPILER " && " SMELT_C_COMPILER
            " -DSMELT_FREESTANDING -Ic -Ic/smelt-runtime host.c c/libm.a && ./a.out");
  EXPECT_EQ(result.out, "out of memory\nout of memory\nout of memory\n") << result.err;
}

}  // namespace
}  // namespace smelt
