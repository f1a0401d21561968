;; passes: simplify branches
;; Passing on a failure is rare, and so is a call that can only trap. The switch expects the constant
;; that the calls pass. The test of a parameter gets no guess.
(func $panic (param i32) (result i32) (unreachable))
(func $f (param $pc i32) (result i32)
  (block $failed
    (block $resume
      (block $start (br_table $start $resume (local.get $pc)))
      (br_if $failed (call $f (i32.const 0))))
    (if (local.get $pc) (then (drop (call $panic (i32.const 0)))))
    (if (local.get $pc) (then (drop (call $f (i32.const 0)))))
    (return (i32.const 0)))
  (i32.const 1))

(; expected
paths that cannot succeed: 1
switches with a usual case: 1
tests of a call's failure: 1

f0 panic
  unreachable

f1 f
  %0:i32 = get v0
  br_table L0 L1 expects 0 %0
  label L0
  %3:i32 = const 0
  %4:i32 = call f1 %3
  br_if L2 unlikely %4
  label L1
  %7:i32 = i32.eqz %0
  br_if L3 likely %7
  %9:i32 = const 0
  %10:i32 = call f0 %9
  label L3
  %12:i32 = i32.eqz %0
  br_if L4 %12
  %14:i32 = const 0
  %15:i32 = call f1 %14
  label L4
  %17:i32 = const 0
  return %17
  label L2
  %20:i32 = const 1
  return %20
;)
