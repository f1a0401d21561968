;; Vectors at the boundary.
(module
  (import "env" "negate" (func $negate (param v128) (result v128)))
  (global $last (export "last") (mut v128) (v128.const i32x4 0 0 0 0))
  (func (export "subtract") (param v128 v128) (result i32 v128)
    (global.set $last (i32x4.add (local.get 0) (call $negate (local.get 1))))
    (i32x4.extract_lane 0 (global.get $last))
    (global.get $last)))
