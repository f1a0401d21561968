;; A library as a linker leaves one: its table is not exported, and cannot grow.
(module
  (memory (export "memory") 1 100)
  (table 4 4 funcref)
  (elem (i32.const 1) $double $crash)
  (data (i32.const 16) "greeting\00")
  (data $later "abc")
  (global $next (mut i32) (i32.const 1024))
  (global $freed (export "freed") (mut i32) (i32.const 0))

  (func $double (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1)))
  (func $crash (param f64) (result f64) unreachable)

  ;; It grows the memory for every block, and has a size at which it lies.
  (func (export "malloc") (param $size i32) (result i32)
    (if (i32.eq (local.get $size) (i32.const 13)) (then (return (i32.const -8))))
    (if (i32.gt_u (local.get $size) (i32.const 60000)) (then (return (i32.const 0))))
    (drop (memory.grow (i32.const 1)))
    (global.get $next)
    (global.set $next (i32.add (global.get $next) (local.get $size))))
  (func (export "free") (param $block i32) (global.set $freed (local.get $block)))

  (func (export "apply") (param $pointer i32) (param $new i32) (result i32)
    (call_indirect (param i32) (result i32) (local.get $new) (local.get $pointer)))
  (func (export "mix") (param $pointer i32) (result f32)
    (call_indirect (param i32 i64 f64) (result f32)
      (i32.const 16) (i64.const -5) (f64.const 0.5) (local.get $pointer)))
  (func (export "put") (param $at i32) (param $value i32) (i32.store (local.get $at) (local.get $value)))
  (func (export "get") (param $at i32) (result i32) (i32.load (local.get $at)))
  (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
  (func (export "use_once")
    (memory.init $later (i32.const 32) (i32.const 0) (i32.const 3))
    (data.drop $later)))
