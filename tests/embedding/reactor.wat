;; A library whose `_initialize` counts its runs and asks the host whether to trap. The same function
;; is also in the table, and has a second name.
(module
  (import "host" "refuse" (func $refuse (result i32)))
  (global $runs (export "runs") (mut i32) (i32.const 0))
  (table funcref (elem $count))
  (func $count (export "_initialize") (export "again")
    (global.set $runs (i32.add (global.get $runs) (i32.const 1)))
    (if (call $refuse) (then unreachable)))
  (func (export "through_table") (call_indirect (i32.const 0))))
