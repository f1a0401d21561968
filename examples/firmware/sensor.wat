;; A plug-in for firmware.c, with a memory of 256 bytes. It keeps the last samples that it is given.
(module
  (import "board" "report" (func $report (param i32)))
  (memory 256 256 (pagesize 1))

  ;; It does not check `slot`.
  (func (export "record") (param $slot i32) (param $sample i32)
    (i32.store (i32.shl (local.get $slot) (i32.const 2)) (local.get $sample)))

  (func $sum (export "sum") (param $count i32) (result i32)
    (if (i32.eqz (local.get $count)) (then (return (i32.const 0))))
    (local.set $count (i32.sub (local.get $count) (i32.const 1)))
    (i32.add (call $sum (local.get $count)) (i32.load (i32.shl (local.get $count) (i32.const 2)))))

  (func (export "report_mean") (param $count i32)
    (call $report (i32.div_u (call $sum (local.get $count)) (local.get $count)))))
