;; passes: tables initializer live
;; Nothing calls $unused, and no indirect call has the type of $other_type.
(table funcref (elem $same_type $other_type))
(func $f (export "f") (param i32) (call $called) (call_indirect (local.get 0)))
(func $called)
(func $same_type)
(func $other_type (param i64))
(func $unused (call $unused))

(; expected
unreachable functions left out: 2

f0 f
  call f1
  %1:i32 = get v0
  %2:ref = callee t0 type=1 %1
  call_indirect t0 type=1 %2
  return

f1 called
  return

f2 same_type
  return

f5
  elem.drop segment=0
  return
;)
