;; What the generated modules import. Each gets an instance of its own.
(module $host
  (global $log (export "log") (mut i64) (i64.const 0))
  (func $log (export "log-i64") (param i64)
    (global.set $log (i64.add (i64.mul (global.get $log) (i64.const 1000003)) (local.get 0))))
  (func $log32 (export "log-i32") (param i32) (call $log (i64.extend_i32_u (local.get 0))))
  (func (export "log-f32") (param f32) (call $log32 (i32.reinterpret_f32 (local.get 0))))
  (func (export "log-f64") (param f64) (call $log (i64.reinterpret_f64 (local.get 0))))
  (func (export "log-v128") (param v128)
    (call $log (i64x2.extract_lane 0 (local.get 0)))
    (call $log (i64x2.extract_lane 1 (local.get 0))))
  (func (export "swap") (param i32 f64) (result f64 i32) (local.get 1) (local.get 0))

  (tag $tag (export "tag") (param i32))
  (func (export "throw") (throw $tag (i32.const 7)))

  ;; Binaryen expects these to reach back into its module. Any fixed behaviour serves.
  (func (export "table-get") (param i32) (result funcref)
    (table.get $table (i32.and (local.get 0) (i32.const 3))))
  (func (export "table-set") (param i32 funcref)
    (table.set $table (i32.and (local.get 0) (i32.const 3)) (local.get 1)))
  (func (export "call-export") (param i32) (call $log32 (local.get 0)))
  (func (export "call-export-catch") (param i32) (result i32) (i32.eqz (local.get 0)))
  (func (export "call-ref") (param funcref) (call $log32 (ref.is_null (local.get 0))))
  (func (export "call-ref-catch") (param funcref) (result i32) (ref.is_null (local.get 0)))

  (table $table (export "table") 20 40 funcref)
  (memory (export "memory") 1 2)
  (global (export "constant") i32 (i32.const 3))
  (global (export "variable") (mut i32) (i32.const 100)))
