;; passes: simplify bounds order
;; A run of stores is plain between fences. A single one is pinned, and so is a covered load.
(memory 1)
(func $f (param i32) (result i32)
  (i32.store8 (i32.const #) (local.get 0))  ;; times 4
  (drop (i32.load offset=4 (local.get 0)))
  (i32.store (i32.const 16) (local.get 0))
  (i32.load (local.get 0)))

(; expected
stores left plain: 4
stores pinned: 1

f0 f
  %0:i32 = get v0
  %1:i32 = const 1
  fence
  store8 safe m0+0 %1 %0  ; minimum
  %4:i32 = const 2
  store8 safe m0+0 %4 %0  ; minimum
  %6:i32 = const 3
  store8 safe m0+0 %6 %0  ; minimum
  %8:i32 = const 4
  store8 safe m0+0 %8 %0  ; minimum
  fence
  %11:i32 = load32 checked m0+4 %0
  %12:i32 = const 16
  store32 pinned m0+0 %12 %0  ; minimum
  %14:i32 = load32 pinned m0+0 %0  ; earlier
  return %14
;)
