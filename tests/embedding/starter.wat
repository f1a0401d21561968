;; Puts a function in the host's table, and then lets the host decide how starting ends.
(module
  (import "host" "table" (table 1 funcref))
  (import "host" "begin" (func $begin (result i32)))
  (elem (i32.const 0) $start)
  (func $start (if (call $begin) (then (loop $again (br $again)))))
  (start $start))
