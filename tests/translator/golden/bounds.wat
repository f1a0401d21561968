;; passes: simplify bounds
;; In each function the first load is proved, and the last reaches one byte too far for that.
(memory 1)
(func $masked (param i32) (result i32 i32)
  (i32.load8_u offset=65280 (local.tee 0 (i32.and (local.get 0) (i32.const 255))))
  (i32.load8_u offset=65281 (local.get 0)))
(func $covered (param i32) (result i32 i32)
  (i32.store offset=4 (local.get 0) (i32.const 0))
  (i32.load (i32.add (local.get 0) (i32.const 4)))
  (i32.load offset=5 (local.get 0)))
;; The index is 100 on one path, and a branch has narrowed it on the other.
(func $clamped (param $i i32) (result i32 i32)
  (if (i32.ge_u (local.get $i) (i32.const 256)) (then (local.set $i (i32.const 100))))
  (i32.load8_u offset=65280 (local.get $i))
  (i32.load8_u offset=65281 (local.get $i)))
;; The index starts at zero, and comes round only if it is below 256.
(func $counted (result i32 i32) (local $i i32)
  (loop (result i32 i32)
    (i32.load8_u offset=65280 (local.get $i))
    (i32.load8_u offset=65281 (local.get $i))
    (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 256)))))

(; expected
accesses below the minimum size: 1
accesses below the minimum size on every path: 2
accesses covered by an earlier one: 1
address sums that cannot wrap: 1

f0 masked
  %0:i32 = get v0
  %1:i32 = const 255
  %2:i32 = i32.and %0 %1
  %3:i32 = load8 safe m0+65280 %2  ; minimum
  %4:i32 = load8 checked m0+65281 %2
  return %3 %4

f1 covered
  %0:i32 = get v0
  %1:i32 = const 0
  store32 checked m0+4 %0 %1
  %3:i32 = load32 covered m0+4 %0  ; earlier
  %4:i32 = load32 checked m0+5 %0
  return %3 %4

f2 clamped
  %0:i32 = get v0
  %1:i32 = const 256
  %2:i32 = i32.ge_u %0 %1
  %3:i32 = i32.eqz %2
  br_if L0 %3
  %5:i32 = const 100
  set v0 %5
  label L0
  %8:i32 = get v0
  %9:i32 = load8 safe m0+65280 %8  ; minimum
  %10:i32 = load8 checked m0+65281 %8
  return %9 %10

f3 counted
  loop L0
    %1:i32 = get v0
    %2:i32 = load8 safe m0+65280 %1  ; minimum
    %3:i32 = load8 checked m0+65281 %1
    %4:i32 = const 1
    %5:i32 = i32.add %1 %4
    set v0 %5
    %7:i32 = const 256
    %8:i32 = i32.lt_u %5 %7
    br_if L0 %8
    set v1 %2
    set v2 %3
  end_loop L0
  %13:i32 = get v1
  %14:i32 = get v2
  return %13 %14
;)
