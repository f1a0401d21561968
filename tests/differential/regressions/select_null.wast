;; A select between null and another reference, whose C must not crash gcc 12.
(module
  (table 1 funcref)
  (elem (i32.const 0) $is_null)
  (func $is_null (export "is_null") (param i32) (result i32)
    (ref.is_null
      (select (result funcref) (ref.null func) (table.get (i32.const 0)) (local.get 0)))))

(assert_return (invoke "is_null" (i32.const 0)) (i32.const 0))
(assert_return (invoke "is_null" (i32.const 1)) (i32.const 1))
