;; Its start function traps if the host says so.
(module
  (import "env" "divisor" (global $divisor i32))
  (memory (export "memory") 1 2)
  (start $start)
  (func $start (i32.store (i32.const 0) (i32.div_u (i32.const 12) (global.get $divisor))))
  (func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0))))
