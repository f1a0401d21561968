// smelt in the place of `wasmtime run`.
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using Wasmtime = Cli;

constexpr const char* kCountVariables = R"(
  (import "wasi_snapshot_preview1" "environ_sizes_get" (func $sizes (param i32 i32) (result i32)))
  (memory (export "memory") 1)
  (func (export "count") (result i32) (drop (call $sizes (i32.const 0) (i32.const 4))) (i32.load (i32.const 0))))";

TEST_F(Wasmtime, ALinkTakesWhatGoZigAndCargoPass) {
  fs::create_symlink(SMELT_EXECUTABLE, path("wasmtime"));
  for (const Words& command : {Words{"./wasmtime", "run", "--dir=/", "--env", "PWD=/", "-W",
                                     "max-wasm-stack=8388608", "hello.wat", "-test.v"},
                               Words{"./wasmtime", "--dir=.", "--", "hello.wat", "--listen=-"},
                               Words{"./wasmtime", "hello.wat", "--help"},
                               Words{"./wasmtime", "-Wthreads=y,simd", "--wasi", "cli,http=n", "-O",
                                     "opt-level=2", "-Ccache=y", "hello.wat"}}) {
    const ProcessResult result = run(command);
    EXPECT_EQ(result.out, kGreeting) << result.err;
  }
  fail(1, {"missing.wasm"}, {"missing.wasm"});
}

TEST_F(Wasmtime, ALimitOrAGrantIsHonouredOrRefused) {
  write("m.wat", R"((memory 1) (func (export "grow") (result i32) (memory.grow (i32.const 1)))
                    (func (export "spin") (loop (br 0))))");
  EXPECT_EQ(succeed({"-W", "max-memory-size=0x1_0000", "--invoke=grow", "m.wat"}), "-1\n");
  EXPECT_EQ(smelt({"-W", "timeout=50ms", "--invoke=spin", "m.wat"}).exit_code, 124);
  for (const char* option : {"-Wfuel=5", "-Wsimd=n", "-Wsimd=maybe", "-Wcomponent-model",
                             "-Wmax-wasm-stack", "-Wmax-instances=1", "-Wnan-canonicalization",
                             "-Sinherit-network", "-Scli=n", "-Sinherit-stdin=n", "-Ccache=n"})
    fail(2, {option, "m.wat"}, {"cannot do what", option + 2});
  fail(2, {"-S", "inherit-env,inherit-env=n", "m.wat"}, {"inherit-env=n"});
}

TEST_F(Wasmtime, TheWholeEnvironmentCanBePassedOn) {
  write("m.wat", kCountVariables);
  const std::string run =
      R"(env -i PATH="$PATH" XDG_CACHE_HOME="$XDG_CACHE_HOME" A=1 "$SMELT" --invoke=count )";
  EXPECT_EQ(shell(run + "m.wat").out, "0\n");
  EXPECT_EQ(shell(run + "-S inherit-env --env A=2 --env B=3 m.wat").out, "4\n");
}

TEST_F(Wasmtime, PreloadsAreLinkedInOrder) {
  write("base.wat", std::string(kCountVariables) + R"(
    (global $ready (mut i32) (i32.const 0)) (global (export "step") i32 (i32.const 10))
    (func (export "_initialize") (global.set $ready (i32.const 100)))
    (func $divide (export "divide") (param i32) (result i32) (i32.div_u (global.get $ready) (local.get 0))))");
  write(
      "more.wat",
      R"((import "base" "divide" (func $divide (param i32) (result i32))) (import "base" "step" (global $step i32))
    (func $divide_more (export "divide") (param i32) (result i32) (i32.add (call $divide (local.get 0)) (global.get $step))))");
  write(
      "m.wat",
      R"((import "more" "divide" (func $more (param i32) (result i32))) (import "base" "count" (func $count (result i32)))
    (memory (export "memory") 1)
    (func $divide (export "f") (param i32) (result i32 i32 i32) (call $more (local.get 0)) (call $count) (i32.load (i32.const 0))))");
  const auto linked = [](Words words, const Words& rest) {
    words.insert(words.end(), {"--preload", "base=base.wat", "--preload=more=more.wat", "--env=A=1",
                               "--invoke=f", "m.wat"});
    words.insert(words.end(), rest.begin(), rest.end());
    return words;
  };
  EXPECT_EQ(succeed(linked({"run"}, {"5"})), "30\n1\n0\n");
  EXPECT_THAT(smelt(linked({"--quick"}, {"0"})).err,
              testing::ContainsRegex("0: divide .*1: divide_more .*2: divide "));
  fail(1, linked({"--max-total-memory=100KiB"}, {"5"}), {"together exceed"});

  ASSERT_TRUE(shell("sed -i 's/const 10)/const 20)/' base.wat").ok());
  EXPECT_EQ(succeed(linked({"run"}, {"5"})), "40\n1\n0\n");
  succeed(linked({"build", "-o", "m"}, {}));
  EXPECT_EQ(run({"./m", "4"}).out, "45\n1\n0\n");
  EXPECT_THAT(smelt({"--preload", "more=more.wat", "m.wat"}).err,
              HasSubstr("more.wat: 2 unresolved imports"));
}

}  // namespace
}  // namespace smelt
