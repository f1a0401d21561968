;; passes: initializer cold
;; The constants give each function a size that counts.
(func $once
  (drop (i32.const #))  ;; times 200
)
(func $before_a_trap
  (drop (i32.const #))  ;; times 200
)
(func $in_a_loop
  (drop (i32.const #))  ;; times 200
)
(func $has_a_loop
  (loop (br_if 0 (i32.const 0)))
  (drop (i32.const #))  ;; times 200
)
(func $recursive
  (call $recursive)
  (drop (i32.const #))  ;; times 200
)
(func $in_a_table
  (drop (i32.const #))  ;; times 200
)
(func $for_the_host
  (drop (i32.const #))  ;; times 200
)
(table funcref (elem $in_a_table))
(func (export "f") (call $for_the_host) (call $before_a_trap) (unreachable))
(func (export "g") (call $for_the_host))
(func (export "_start")
  (call $once) (call $has_a_loop) (call $recursive) (call $in_a_table)
  (loop (call $in_a_loop) (br 0)))

(; expected
functions that run only a few times: 2

f0 once, unoptimised
  ...

f1 before_a_trap, unoptimised
  ...

f2 in_a_loop
  ...

f3 has_a_loop
  ...

f4 recursive
  ...

f5 in_a_table
  ...

f6 for_the_host
  ...

f7 f
  call f6
  call f1
  unreachable

f8 g
  call f6
  return

f9 _start
  call f0
  call f3
  call f4
  call f5
  loop L0
    call f2
    br L0
  end_loop L0

f10
  %0:i32 = const 0
  %1:i32 = const 0
  %2:i32 = const 1
  table.init t0 segment=0 %0 %1 %2
  elem.drop segment=0
  return
;)
