;; passes: stack
;; One call closes the cycle, and its caller checks. So does a function with an indirect call.
(table 1 funcref)
(func $even (call $odd) (call $leaf))
(func $odd (call $even))
(func $leaf)
(func $indirect (call_indirect (i32.const 0)))

(; expected
functions that check the stack: 2

f0 even
  call f1
  call f2
  return

f1 odd
  check_stack
  call f0 recursive
  return

f2 leaf
  return

f3 indirect
  check_stack
  %1:i32 = const 0
  %2:ref = callee t0 type=0 %1
  call_indirect t0 type=0 %2
  return
;)
