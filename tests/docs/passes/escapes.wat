(type $pair (struct (field (mut i32)) (field i32)))
(func (export "f") (param $x i32) (result i32)
  (struct.get $pair 0 (struct.new $pair (local.get $x) (i32.const 2))))
