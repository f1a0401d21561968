;; Throws, and lets the host throw through it.
(module
  (import "env" "visit" (func $visit (param i32)))
  (tag $oops (export "oops") (param i32 f64 i32))
  (tag $private (param exnref))
  (func (export "throw") (param i32) (throw $oops (local.get 0) (f64.const 0.5) (i32.const 9)))
  (func (export "throw_private") (throw $private (ref.null exn)))
  (func (export "visit") (param i32) (call $visit (local.get 0)))
  (func (export "churn") (param i32)
    (loop $more
      (block $caught
        (try_table (catch_all $caught) (throw $oops (i32.const 0) (f64.const 0) (i32.const 0))))
      (br_if $more (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))))
