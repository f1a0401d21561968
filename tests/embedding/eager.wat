;; A library whose `_initialize` is its start function too, and that imports WASI preview 0.
(module
  (import "wasi_unstable" "proc_exit" (func $exit (param i32)))
  (global $runs (export "runs") (mut i32) (i32.const 0))
  (func $count (export "_initialize") (global.set $runs (i32.add (global.get $runs) (i32.const 1))))
  (func (export "exit") (param i32) (call $exit (local.get 0)))
  (start $count))
