;; passes: tables initializer
;; The first table becomes constant data, so an instance loads only the exported one.
(table $private 2 funcref)
(table $public (export "t") 2 funcref)
(elem (table $private) (i32.const 0) func $f)
(elem (table $public) (i32.const 1) func $f)
(func $f)

(; expected
tables made constant: 1

f0 f
  return

f1
  elem.drop segment=0
  %1:i32 = const 1
  %2:i32 = const 0
  %3:i32 = const 1
  table.init t1 segment=1 %1 %2 %3
  elem.drop segment=1
  return
;)
