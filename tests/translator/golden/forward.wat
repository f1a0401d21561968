;; passes: simplify forward
;; A load takes what was stored, until a store that may overlap. The global is never written.
(memory 1)
(global $sp (mut i32) (i32.const 1024))
(func $memory (param $p i32) (param $q i32) (result i32 i32)
  (i32.store8 (local.get $p) (local.get $q))
  (i32.load8_u (local.get $p))
  (i32.store (local.get $q) (i32.const 0))
  (i32.load8_u (local.get $p)))
(func $global (local $fp i32)
  (global.set $sp (local.tee $fp (i32.sub (global.get $sp) (i32.const 32))))
  (global.set $sp (i32.add (local.get $fp) (i32.const 32))))

(; expected
global.set removed: 2
loads forwarded: 1

f0 memory
  %0:i32 = get v0
  %1:i32 = get v1
  store8 checked m0+0 %0 %1
  %3:i32 = const 255
  %4:i32 = i32.and %1 %3
  %5:i32 = const 0
  store32 checked m0+0 %1 %5
  %7:i32 = load8 checked m0+0 %0
  return %4 %7

f1 global
  return
;)
