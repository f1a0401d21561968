;; passes: simplify casts escapes
(type $pair (struct (field (mut i8)) (field anyref)))
(type $tuple (array i32))

(func $nested (param $n i32) (result i32) (local $p (ref null $pair))
  (local.set $p (struct.new $pair (local.get $n) (ref.null any)))
  (struct.set $pair 0 (local.get $p)
    (array.get $tuple (array.new_fixed $tuple 2 (i32.const 1) (local.get $n)) (i32.const 1)))
  (struct.get_u $pair 0 (local.get $p)))

(func $returned (result anyref)
  (struct.new $pair (i32.const 1) (struct.new_default $pair)))
(; expected
objects not allocated: 2

f0 nested
  %0:i32 = get v0
  %1:i32 = const 255
  %2:i32 = i32.and %0 %1
  return %2

f1 returned
  %0:i32 = const 1
  %1:ref = struct.new_default type=0
  %2:ref = struct.new type=0
  struct.set type=0 field=0 %2 %0
  struct.set type=0 field=1 %2 %1
  return %2
;)
