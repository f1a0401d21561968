(memory 1)
(func (export "f") (param $p i32) (result i32)
  (i32.store (i32.const 0) (i32.const 7))
  (i32.load (local.get $p)))
