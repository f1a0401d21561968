;; passes: simplify bulk
;; A short copy loads everything, then stores its last piece first. A long one stays.
(memory 1)
(func $f (param i32 i32)
  (memory.copy (local.get 0) (local.get 1) (i32.const 12))
  (memory.fill (local.get 0) (i32.const 7) (i32.const 16))
  (memory.copy (local.get 0) (local.get 1) (i32.const 65)))

(; expected
copies expanded: 1
fills expanded: 1

f0 f
  %0:i32 = get v0
  %1:i32 = get v1
  %2:i32 = const 12
  %3:i64 = load32 checked m0+8 %1
  %4:i64 = load64 checked m0+0 %1
  store32 checked m0+8 %0 %3
  store64 checked m0+0 %0 %4
  %7:i32 = const 7
  %8:i32 = const 16
  %9:v128 = const 7 7 7 7 7 7 7 7 7 7 7 7 7 7 7 7
  store128 checked m0+0 %0 %9
  %11:i32 = const 65
  memory.copy m0 source=0 %0 %1 %11
  return
;)
