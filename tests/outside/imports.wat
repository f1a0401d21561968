;; The exports of host.wat that `wasm-tools smith` may import.
(module
  (import "fuzzing-support" "log-i32" (func (param i32)))
  (import "fuzzing-support" "log-f64" (func (param f64)))
  (import "fuzzing-support" "log-v128" (func (param v128)))
  (import "fuzzing-support" "swap" (func (param i32 f64) (result f64 i32)))
  (import "fuzzing-support" "throw" (func))
  (import "fuzzing-support" "tag" (tag (param i32)))
  (import "fuzzing-support" "table" (table 20 40 funcref))
  (import "fuzzing-support" "memory" (memory 1 2))
  (import "fuzzing-support" "constant" (global i32))
  (import "fuzzing-support" "variable" (global (mut i32))))
