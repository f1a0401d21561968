;; passes: tables simplify calls
;; A constant index needs no check. The only function of a type keeps its check. Two stay indirect.
(table funcref (elem $one $two $wide))
(func $f (param i32)
  (call_indirect (i32.const 1))
  (call_indirect (param i64) (i64.const 7) (local.get 0))
  (call_indirect (local.get 0)))
(func $one)
(func $two)
(func $wide (param i64))

(; expected
calls made direct: 2

f0 f
  %0:i32 = get v0
  %1:i32 = const 1
  call f2
  %3:i64 = const 7
  %4:ref = callee t0 type=2 %0
  call f3 %3
  %6:ref = callee t0 type=1 %0
  call_indirect t0 type=1 %6
  return

f1 one
  return

f2 two
  return

f3 wide
  return
;)
