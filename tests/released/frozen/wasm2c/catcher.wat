;; Catches what thrower.wat and the host throw.
(module
  (import "thrower" "oops" (tag $oops (param i32 f64 i32)))
  (import "env" "error" (tag $error (param i64)))
  (import "thrower" "visit" (func $visit (param i32)))
  (func (export "classify") (param i32) (result i64)
    (block $other
      (block $error (result i64)
        (block $oops (result i32 f64 i32)
          (try_table (catch $oops $oops) (catch $error $error) (catch_all $other)
            (call $visit (local.get 0)))
          (return (i64.const 0)))
        (drop) (drop) (return (i64.extend_i32_u)))
      (return))
    (i64.const -1))
  ;; Holds the exception while the host makes many more, and throws it again.
  (func (export "rethrow") (param i32) (local $held exnref)
    (local.set $held
      (block $caught (result exnref)
        (try_table (catch_all_ref $caught) (call $visit (local.get 0)))
        (return)))
    (call $visit (i32.const 6))
    (throw_ref (local.get $held))))
