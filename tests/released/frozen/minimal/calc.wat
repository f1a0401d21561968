;; A library for host.c.
(module
  (import "env" "log" (func $log (param i32)))
  (memory (export "memory") 1)
  (func (export "add") (param $a i32) (param $b i32) (result i32)
    (local $sum i32)
    (call $log (local.tee $sum (i32.add (local.get $a) (local.get $b))))
    (local.get $sum)))
