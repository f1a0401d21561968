;; passes: simplify loops
;; A guard, a copy without checks that is rolled up again, and the original for when the guard fails.
(memory 1)
(func $f (param $p i32) (param $end i32)
  (loop
    (i32.store8 (local.get $p) (i32.const 7))
    (i32.store8 offset=1 (local.get $p) (i32.const 7))
    (br_if 0 (i32.ne (local.tee $p (i32.add (local.get $p) (i32.const 2))) (local.get $end)))))

(; expected
loads lifted out of loops: 0
loops rerolled: 1
loops versioned: 1

f0 f
  %0:i32 = get v1
  %1:i32 = get v0
  %2:i32 = const 2
  %3:i32 = i32.add %1 %2
  %4:i32 = i32.sub %0 %3
  %5:i64 = i64.extend_i32_u %4
  %6:i64 = const 2
  %7:i64 = i64.rem_u %5 %6
  %8:i32 = i64.eqz %7
  %9:i32 = i32.eqz %8
  br_if L2 %9
  %11:i64 = i64.div_u %5 %6
  %12:i64 = const 18446744073709551613
  %13:i64 = i64.add %11 %12
  %14:i64 = const 4294967291
  %15:i32 = i64.le_u %13 %14
  %16:i32 = i32.eqz %15
  br_if L2 %16
  %18:i64 = i64.extend_i32_u %1
  %19:i64 = const 2
  %20:i64 = i64.mul %11 %19
  %21:i64 = i64.add %18 %20
  %22:i64 = const 2
  %23:i64 = i64.add %21 %22
  %24:i64 = memory.bytes m0
  %25:i32 = i64.le_u %23 %24
  %26:i32 = i32.eqz %25
  br_if L2 %26
  %28:i64 = const 1
  %29:i64 = i64.add %11 %28
  %30:i64 = const 2
  %31:i64 = i64.mul %29 %30
  %32:i32 = const 7
  %33:i64 = const 0
  set v2 %33
  loop L4 bounded
    %36:i64 = get v2
    %37:i64 = const 1
    %38:i64 = i64.mul %36 %37
    %39:i64 = i64.add %18 %38
    store8 safe m0+0 %39 %32  ; loop guard
    %41:i64 = const 1
    %42:i64 = i64.add %36 %41
    set v2 %42
    %44:i32 = i64.ne %42 %31
    br_if L4 %44
  end_loop L4
  br L3
  label L2
  loop L0
    %50:i32 = get v0
    %51:i32 = const 7
    store8 checked m0+0 %50 %51
    %53:i32 = const 7
    store8 checked m0+1 %50 %53
    %55:i32 = const 2
    %56:i32 = i32.add %50 %55
    set v0 %56
    %58:i32 = i32.ne %56 %0
    br_if L0 %58
  end_loop L0
  label L3
  return
;)
