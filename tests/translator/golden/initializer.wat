;; passes: initializer
;; Globals, then elements, then data, then the start function.
(import "host" "base" (global $base i32))
(global $end i32 (i32.add (global.get $base) (i32.const 16)))
(memory 1)
(table 1 funcref)
(elem (i32.const 0) $start)
(data (i32.const 0) "a")
(data (i32.const 8) "b")
(data (global.get $base) "cd")
(func $start)
(start $start)

(; expected

f0 start
  return

f1
  %0:i32 = global.get g0
  %1:i32 = const 16
  %2:i32 = i32.add %0 %1
  global.set g1 %2
  %4:i32 = const 0
  %5:i32 = const 0
  %6:i32 = const 1
  table.init t0 segment=0 %4 %5 %6
  elem.drop segment=0
  %9:i32 = const 2
  data.run segment=0 %9
  %11:i32 = global.get g0
  %12:i32 = const 0
  %13:i32 = const 2
  memory.init m0 segment=2 %11 %12 %13
  data.drop segment=2
  call f0
  return
;)
