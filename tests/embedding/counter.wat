;; Shows whether a memory is fresh and its own.
(module
  (import "host" "ask" (func $ask (param i32) (result i32)))
  (memory (export "memory") 1)
  (table 1 funcref)
  (export "table" (table 0))
  (data (i32.const 0) "\07")
  ;; Adds to the word at an address, and returns the sum.
  (func (export "add") (param $at i32) (param $amount i32) (result i32)
    (i32.store (local.get $at) (i32.add (i32.load (local.get $at)) (call $ask (local.get $amount))))
    (i32.load (local.get $at)))
  (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
  (func (export "divide") (param i32) (result i32) (i32.div_u (i32.const 1) (local.get 0)))
  ;; Uses floating-point registers before it reads a byte.
  (func (export "scale") (param f64 i32) (result i32)
    (f64.store (i32.const 8) (f64.mul (f64.load (i32.const 8)) (local.get 0)))
    (i32.load8_u (local.get 1)))
  (func $recurse (export "recurse") (call $recurse)))
