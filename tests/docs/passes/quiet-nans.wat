(func (export "f") (param $x f64) (result f64)
  (f64.mul (local.get $x) (f64.const 1)))
