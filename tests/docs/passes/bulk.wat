(memory 1)
(func (export "f") (param $to i32) (param $from i32)
  (memory.copy (local.get $to) (local.get $from) (i32.const 8)))
