(func (export "f") (param $x i32) (result i32) (local $y i32)
  (local.set $y (i32.sub (local.get $x) (i32.const 0)))
  (i32.mul (local.get $y) (local.get $y)))
