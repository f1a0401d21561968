;; passes: interrupts
;; A poll before a branch back, before a bulk operation, and on entry to a function that calls.
(memory 1)
(func $loops (param i32) (loop (br_if 0 (local.get 0))))
(func $fills (param i32) (memory.fill (local.get 0) (local.get 0) (local.get 0)))
(func $calls (call $leaf))
(func $leaf)

(; expected
polls: 3

f0 loops
  loop L0
    %1:i32 = get v0
    check_interrupt
    br_if L0 %1
  end_loop L0
  return

f1 fills
  %0:i32 = get v0
  %1:i32 = get v0
  %2:i32 = get v0
  check_interrupt
  memory.fill m0 %0 %1 %2
  return

f2 calls
  check_interrupt
  call f3
  return

f3 leaf
  return
;)
