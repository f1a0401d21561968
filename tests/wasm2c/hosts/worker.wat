;; One instance for each thread, around a shared memory. Its second memory has 64-bit addresses.
(module
  (import "env" "shared" (memory $shared 1 64 shared))
  (memory $wide (export "wide") i64 1)
  (func (export "count") (param i32) (result i32) (i32.atomic.rmw.add (local.get 0) (i32.const 1)))
  (func (export "grow") (result i32) (memory.grow $shared (i32.const 1)))
  (func (export "grow_wide") (param i64) (result i64) (memory.grow $wide (local.get 0)))
  (func (export "store_wide") (param i64) (i32.store8 $wide (local.get 0) (i32.const 9))))
