;; A small library: one page of memory with some data, a stack pointer, a table and an import.
(module
  (import "env" "next" (func $next (param i32) (result i32)))
  (memory (export "memory") 1)
  (global $stack (mut i32) (i32.const 65536))
  (table 2 funcref)
  (elem (i32.const 1) $add)
  (data (i32.const 0) "\01\00\00\00")
  (data (i32.const 1024) "a little data")
  ;; Trivial, but it can trap: it adds the word at an address.
  (func $add (export "add") (param i32 i32) (result i32)
    (i32.add (local.get 0) (i32.load (local.get 1))))
  (func (export "apply") (param i32) (result i32)
    (call_indirect (param i32 i32) (result i32) (global.get $stack) (i32.const 1) (local.get 0)))
  (func (export "ask") (param i32) (result i32) (call $next (local.get 0)))
  (func (export "fail") unreachable))
