;; passes: simplify quiet-nans
;; A chain pays once, a comparison not at all, and a vector whenever the shape of its lanes changes.
(func $scalar (param f64) (result f64 i32)
  (f64.add (f64.mul (local.get 0) (local.get 0)) (local.get 0))
  (f64.lt (f64.sqrt (local.get 0)) (local.get 0)))
(func $vector (param v128) (result v128)
  (f64x2.sqrt (f32x4.sqrt (f32x4.sqrt (local.get 0)))))

(; expected
results quieted: 3

f0 scalar
  %0:f64 = get v0
  %1:f64 = f64.mul %0 %0
  %2:f64 = f64.add %1 %0
  %3:f64 = f64.sqrt %0
  %4:i32 = f64.lt %3 %0
  %5:f64 = f64.quiet %2
  return %5 %4

f1 vector
  %0:v128 = get v0
  %1:v128 = f32x4.sqrt %0
  %2:v128 = f32x4.sqrt %1
  %3:v128 = f32x4.quiet %2
  %4:v128 = f64x2.sqrt %3
  %5:v128 = f64x2.quiet %4
  return %5
;)
