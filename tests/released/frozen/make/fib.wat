;; A library for main.c.
(module
  (func (export "fib") (param $n i32) (result i64)
    (local $this i64) (local $next i64)
    (local.set $next (i64.const 1))
    (block $done
      (loop $again
        (br_if $done (i32.eqz (local.get $n)))
        (local.get $next)
        (local.set $next (i64.add (local.get $this) (local.get $next)))
        (local.set $this)
        (local.set $n (i32.sub (local.get $n) (i32.const 1)))
        (br $again)))
    (local.get $this)))
