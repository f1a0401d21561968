;; A plug-in for editor.cc. It reaches the document only through the editor's callbacks.
(module
  (import "editor" "log" (func $log (param $text i32)))
  (import "editor" "line_count" (func $line_count (result i32)))
  ;; Returns the line, ended by a NUL, in memory that the editor gets from "reserve".
  (import "editor" "get_line" (func $get_line (param $number i32) (result i32)))
  (import "editor" "set_line" (func $set_line (param $number i32) (param $text i32)))

  (memory (export "memory") 1)
  (data (i32.const 16) "shouting\00")

  ;; One buffer, from address 64 to the end of the memory.
  (func (export "reserve") (param $size i32) (result i32)
    (if (i32.gt_u (local.get $size) (i32.const 65472)) (then unreachable))
    (i32.const 64))

  (func $to_capitals (param $at i32)
    (local $c i32)
    (loop $next
      (local.set $c (i32.load8_u (local.get $at)))
      (if (i32.lt_u (i32.sub (local.get $c) (i32.const 0x61)) (i32.const 26))
        (then (i32.store8 (local.get $at) (i32.sub (local.get $c) (i32.const 0x20)))))
      (local.set $at (i32.add (local.get $at) (i32.const 1)))
      (br_if $next (local.get $c))))

  (func (export "run")
    (local $number i32) (local $text i32)
    (call $log (i32.const 16))
    (block $done
      (loop $next
        (br_if $done (i32.ge_u (local.get $number) (call $line_count)))
        (call $to_capitals (local.tee $text (call $get_line (local.get $number))))
        (call $set_line (local.get $number) (local.get $text))
        (local.set $number (i32.add (local.get $number) (i32.const 1)))
        (br $next))))

  (func (export "hang") (loop $forever (br $forever))))
