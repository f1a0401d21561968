(func (export "f") (param $pc i32) (result i32)
  (loop $again
    (block $one
      (block $zero (br_table $zero $one (local.get $pc)))
      (local.set $pc (i32.const 1))
      (br $again)))
  (local.get $pc))
