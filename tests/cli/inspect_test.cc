// smelt inspect.
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using Inspect = Cli;

TEST_F(Inspect, ShowsEveryPart) {
  write("m.wat", R"(
    (import "wasi_snapshot_preview1" "proc_exit" (func (param i32)))
    (import "env" "log\1b" (func (param f64)))
    (memory (export "memory") 2 16) (data (i32.const 0) "abc")
    (func (export "small"))
    (func (export "large") (result i32) (i32.load8_s (i32.const 0))))");
  EXPECT_EQ(succeed({"inspect", "--top", "1", "m.wat"}), R"(Code  9 B in 2 functions
Data  3 B in 1 segment

Features
  none

Imports
  "wasi_snapshot_preview1" "proc_exit" (func (param i32))
  "env" "log\1b" (func (param f64)), not provided

Exports
  "memory" (memory 2 16)
  "small" (func)
  "large" (func (result i32))

Memories
  (memory 2 16): 128.0 KiB at first, at most 1.0 MiB

Largest functions
        7 B  function 3 large
)");
}

TEST_F(Inspect, NamesEachFeatureAlone) {
  const std::pair<std::string, std::string> cases[] = {
      {"simd", "(func (drop (i32x4.splat (i32.const 0))))"},
      {"threads", "(func (atomic.fence))"},
      {"tail-call", "(func (return_call 0))"},
      {"exceptions", "(tag) (func (throw 0))"},
      {"memory64", "(memory i64 1)"},
      {"multi-memory", "(memory 1) (memory 1)"},
      {"multi-value", "(func (result i32 i32) (unreachable))"},
      {"reference-types", "(func (param externref))"},
      {"bulk-memory", "(memory 1) (func (memory.fill (i32.const 0) (i32.const 0) (i32.const 0)))"},
      {"extended-const", "(global i32 (i32.add (i32.const 1) (i32.const 2)))"},
      {"wide-arithmetic", "(func (i64.mul_wide_u (i64.const 1) (i64.const 2)) (drop) (drop))"},
      {"sign-extension", "(func (drop (i32.extend8_s (i32.const 0))))"},
      {"sign-extension", "(func (drop (i64.extend32_s (i64.const 0))))"},
      {"none", "(memory 1) (func (drop (i32.load8_s (i32.const 0))))"},
      {"none", "(table 1 funcref) (func (call_indirect (i32.const 0)) (call 0))"},
  };
  for (const auto& [feature, text] : cases) {
    write("m.wat", text);
    EXPECT_THAT(succeed({"inspect", "m.wat"}), HasSubstr("Features\n  " + feature + "\n\n"));
  }
}

TEST_F(Inspect, RefusesWhatIsNoModule) {
  write("m.wasm", "<html>");
  fail(1, {"inspect", "m.wasm"}, {"m.wasm", "HTML"});
  fail(2, {"inspect"}, {"no module"});
}

}  // namespace
}  // namespace smelt
