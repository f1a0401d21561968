;; passes: simplify carries
;; Two additions with a carry between them become one of 128 bits.
(func $f (param $a i64) (param $b i64) (param $c i64) (result i64 i64) (local $low i64) (local $high i64)
  (local.set $low (local.set $high (i64.mul_wide_u (local.get $a) (local.get $b))))
  (local.tee $low (i64.add (local.get $low) (local.get $c)))
  (i64.add (local.get $high) (i64.extend_i32_u (i64.lt_u (local.get $low) (local.get $c)))))

(; expected
additions widened: 1

f0 f
  %0:i64 = get v0
  %1:i64 = get v1
  %2:i64 = get v2
  %3:i128 = i128.mul_u %0 %1
  %4:i64 = const 0
  %5:i128 = i128.make %2 %4
  %6:i128 = i128.add %3 %5
  %7:i64 = i128.low %6
  %8:i64 = i128.high %6
  return %7 %8
;)
