(memory 1)
(func (export "f") (param $p i32) (param $end i32)
  (loop $next
    (i32.store8 (local.get $p) (i32.const 0))
    (local.set $p (i32.add (local.get $p) (i32.const 1)))
    (br_if $next (i32.ne (local.get $p) (local.get $end)))))
