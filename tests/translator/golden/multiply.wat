;; passes: simplify multiply
;; Four products of halves become one, and the routine is inlined with both its results.
(func $f (param i64 i64) (result i64) (i64.xor (call $product (local.get 0) (local.get 1))))
(func $product (param $a i64) (param $b i64) (result i64 i64)
  (local $a0 i64) (local $a1 i64) (local $b0 i64) (local $b1 i64) (local $t i64) (local $u i64)
  (local.set $a0 (i64.and (local.get $a) (i64.const 0xffffffff)))
  (local.set $a1 (i64.shr_u (local.get $a) (i64.const 32)))
  (local.set $b0 (i64.and (local.get $b) (i64.const 0xffffffff)))
  (local.set $b1 (i64.shr_u (local.get $b) (i64.const 32)))
  (local.set $t (i64.add (i64.shr_u (i64.mul (local.get $a0) (local.get $b0)) (i64.const 32))
                         (i64.mul (local.get $a1) (local.get $b0))))
  (local.set $u (i64.add (i64.mul (local.get $a0) (local.get $b1))
                         (i64.and (local.get $t) (i64.const 0xffffffff))))
  (i64.mul (local.get $a) (local.get $b))
  (i64.add (i64.add (i64.mul (local.get $a1) (local.get $b1))
                    (i64.shr_u (local.get $t) (i64.const 32)))
           (i64.shr_u (local.get $u) (i64.const 32))))

(; expected
calls inlined: 1
products recovered: 1

f0 f
  %0:i64 = get v0
  %1:i64 = get v1
  %2:i128 = i128.mul_u %0 %1
  %3:i64 = i128.low %2
  %4:i64 = i128.high %2
  %5:i64 = i64.xor %3 %4
  return %5

f1 product
  %0:i64 = get v0
  %1:i64 = get v1
  %2:i128 = i128.mul_u %0 %1
  %3:i64 = i128.low %2
  %4:i64 = i128.high %2
  return %3 %4
;)
