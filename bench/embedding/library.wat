;; A library of 16 MiB that takes callbacks. Initialising it writes all of its memory.
(module
  (memory (export "memory") 256)
  (table 2 2 funcref)
  (elem (i32.const 1) $same)
  (func $same (param i32) (result i32) (local.get 0))
  (func (export "_initialize") (memory.fill (i32.const 0) (i32.const 7) (i32.const 0x1000000)))
  (func (export "dirty") (memory.fill (i32.const 0x100000) (i32.const 9) (i32.const 0x10000)))
  ;; Passes a value through the function pointer `count` times.
  (func (export "repeat") (param $pointer i32) (param $count i32) (result i32) (local $value i32)
    (loop $again
      (local.set $value (call_indirect (param i32) (result i32) (local.get $value) (local.get $pointer)))
      (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (local.get $value)))
