;; passes: simplify frames
;; One test on entry covers the frame. If it fails, an unchanged copy runs.
(memory 1)
(global $sp (mut i32) (i32.const 1024))
(func $f (param i32) (local $fp i32)
  (local.set $fp (i32.sub (global.get $sp) (i32.const 8)))
  (i32.store8 (i32.add (local.get $fp) (i32.const #)) (local.get 0))  ;; times 5
)

(; expected
accesses checked on entry: 5
functions with checks on entry: 1

f0 f
  %0:i32 = global.get g0
  %1:i32 = const 4294967289
  %2:i32 = i32.add %0 %1
  %3:i64 = i64.extend_i32_u %2
  %4:i64 = const 5
  %5:i64 = i64.add %3 %4
  %6:i64 = memory.bytes m0
  %7:i32 = i64.gt_u %5 %6
  br_if L0 unlikely %7
  %9:i32 = get v0
  store8 safe m0+0 %2 %9  ; tested
  store8 safe m0+1 %2 %9  ; tested
  store8 safe m0+2 %2 %9  ; tested
  store8 safe m0+3 %2 %9  ; tested
  store8 safe m0+4 %2 %9  ; tested
  return
  label L0
  %17:i32 = get v0
  call f1 %17
  return

f1, unoptimised
  %0:i32 = get v0
  %1:i32 = global.get g0
  %2:i32 = const 8
  %3:i32 = i32.sub %1 %2
  %4:i32 = const 1
  %5:i32 = i32.add %3 %4
  store8 checked m0+0 %5 %0
  %7:i32 = const 2
  %8:i32 = i32.add %3 %7
  store8 checked m0+0 %8 %0
  %10:i32 = const 3
  %11:i32 = i32.add %3 %10
  store8 checked m0+0 %11 %0
  %13:i32 = const 4
  %14:i32 = i32.add %3 %13
  store8 checked m0+0 %14 %0
  %16:i32 = const 5
  %17:i32 = i32.add %3 %16
  store8 checked m0+0 %17 %0
  return
;)
