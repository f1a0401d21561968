(module
  (type $point (struct (field (mut i32)) (field f64) (field (mut i8)) (field (mut (ref null $point)))
                       (field (mut externref))))
  (type $numbers (array (mut i64)))
  (type $list (struct (field (ref null $list))))
  (import "host" "pause" (func $pause))
  (table funcref (elem $point))
  (global $kept (mut anyref) (ref.null any))
  (global $outside (mut externref) (ref.null extern))

  (func $point (export "point") (param i32) (result (ref $point))
    (struct.new $point (local.get 0) (f64.const 2.5) (i32.const -1) (ref.null $point) (ref.null extern)))
  (func (export "x") (param (ref $point)) (result i32) (struct.get $point 0 (local.get 0)))
  (func (export "numbers") (param i32) (result (ref $numbers))
    (array.new $numbers (i64.const 7) (local.get 0)))
  (func (export "keep") (param anyref) (global.set $kept (local.get 0)))
  (func (export "kept") (result anyref) (global.get $kept))
  (func (export "keep_outside") (param externref) (global.set $outside (local.get 0)))

  (func (export "churn") (param $n i32)
    (loop $again
      (global.set $kept (call $point (i32.const -1)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))

  ;; With 0 it never ends.
  (func (export "hoard") (param $n i32)
    (loop $again
      (global.set $kept (struct.new $list (ref.cast (ref null $list) (global.get $kept))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))

  ;; Only its frame refers to the point meanwhile.
  (func (export "across_a_pause") (param i32) (result i32) (local $p (ref $point))
    (global.set $kept (local.tee $p (call $point (local.get 0))))
    (global.set $kept (ref.null any))
    (call $pause)
    (struct.get $point 0 (local.get $p))))
