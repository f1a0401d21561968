;; passes: simplify bounds sink
;; The first product and its store wait for the load that wants them, and so pass the second.
(memory 1)
(func $f (param i64 i64) (result i64)
  (i64.store (i32.const 0) (i64.mul_wide_u (local.get 0) (local.get 0)) (local.set 0) (drop) (local.get 0))
  (i64.store (i32.const 8) (i64.mul_wide_u (local.get 1) (local.get 1)) (local.set 1) (drop) (local.get 1))
  (i64.sub (i64.load (i32.const 8)) (i64.load (i32.const 0))))

(; expected
stores delayed: 2

f0 f
  %0:i64 = get v0
  %1:i64 = get v1
  %2:i128 = i128.mul_u %1 %1
  %3:i64 = i128.high %2
  %4:i32 = const 8
  store64 safe m0+0 %4 %3  ; minimum
  %6:i128 = i128.mul_u %0 %0
  %7:i64 = i128.high %6
  %8:i32 = const 0
  store64 safe m0+0 %8 %7  ; minimum
  %10:i32 = const 8
  %11:i64 = load64 safe m0+0 %10  ; minimum
  %12:i32 = const 0
  %13:i64 = load64 safe m0+0 %12  ; minimum
  %14:i64 = i64.sub %11 %13
  return %14
;)
