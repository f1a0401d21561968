;; passes: simplify casts
(type $shape (sub (struct (field i32) (field (mut i32)))))
(type $circle (sub $shape (struct (field i32) (field (mut i32)))))
(type $bytes (array (mut i8)))

;; A circle is a shape and is not null, and its first field cannot change. The second can.
(func $after_a_cast (param $x anyref) (result i32)
  (i32.add (struct.get $circle 0 (ref.cast (ref $circle) (local.get $x)))
           (struct.get $circle 1 (ref.cast (ref $circle) (local.get $x))))
  (i32.add (struct.get $shape 0 (ref.cast (ref null $shape) (local.get $x))))
  (i32.add (struct.get $shape 1 (ref.cast (ref null $shape) (local.get $x)))))

;; A test holds only on its own side of the branch.
(func $after_a_test (param $x anyref) (result i32)
  (if (ref.test (ref $circle) (local.get $x))
    (then (return (ref.test (ref $shape) (local.get $x)))))
  (ref.test (ref $circle) (local.get $x)))

(func $one_length (param $a (ref $bytes)) (result i32)
  (array.set $bytes (local.get $a) (i32.const 1) (array.len (local.get $a)))
  (array.get_u $bytes (local.get $a) (i32.const 0)))
(; expected
checks removed: 5
reads reused: 3

f0 after_a_cast
  %0:ref = get v0
  %1:i32 = ref.test type=1 %0
  require CAST %1
  %3:i32 = struct.get type=1 field=0 %0
  %4:i32 = struct.get type=1 field=1 %0
  %5:i32 = i32.add %3 %4
  %6:i32 = i32.add %5 %3
  %7:i32 = struct.get type=0 field=1 %0
  %8:i32 = i32.add %6 %7
  return %8

f1 after_a_test
  %0:ref = get v0
  %1:i32 = ref.test type=1 %0
  %2:i32 = i32.eqz %1
  br_if L0 %2
  %4:i32 = const 1
  return %4
  label L0
  %7:i32 = ref.test type=1 %0
  return %7

f2 one_length
  %0:ref = get v0
  %1:i32 = const 1
  %2:i32 = array.len %0
  %3:i32 = i32.lt_u %1 %2
  require ARRAY_BOUNDS %3
  array.set type=2 %0 %1 %2
  %6:i32 = const 0
  %7:i32 = i32.lt_u %6 %2
  require ARRAY_BOUNDS %7
  %9:i32 = array.get type=2 %0 %6
  return %9
;)
