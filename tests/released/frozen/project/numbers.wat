(module
  (memory 1)
  (data (i32.const 8) "\2a")
  (func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "multiply_add") (param f64 f64 f64) (result f64)
    (f64.add (f64.mul (local.get 0) (local.get 1)) (local.get 2)))
  (func (export "signs") (param i32) (result i32) (i8x16.bitmask (i32x4.splat (local.get 0)))))
