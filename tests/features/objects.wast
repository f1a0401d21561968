;; Garbage collection: near misses for the passes, and objects that have to outlive collections.

;; ---- What is known of a reference ----

(module
  (type $shape (sub (struct (field i32) (field (mut i32)))))
  (type $circle (sub $shape (struct (field i32) (field (mut i32)))))
  (type $small (struct (field (mut i8)) (field (mut i16)) (field (mut f32))))
  (type $tuple (array (mut i32)))
  (global $kept (mut anyref) (ref.null any))

  (func $make (param $kind i32) (result anyref)
    (block $null (block $i31 (block $circle (block $shape
      (br_table $shape $circle $i31 $null (local.get $kind)))
      (return (struct.new $shape (i32.const 1) (i32.const 2))))
      (return (struct.new $circle (i32.const 3) (i32.const 4))))
      (return (ref.i31 (i32.const 5))))
    (ref.null any))

  (func (export "cast_on_one_path") (param $kind i32) (param $casts i32) (result i32) (local $x anyref)
    (local.set $x (call $make (local.get $kind)))
    (if (local.get $casts) (then (drop (ref.cast (ref $circle) (local.get $x)))))
    (ref.test (ref $circle) (local.get $x)))

  (func (export "two_ways_to_a_label") (param $kind i32) (param $skips i32) (result i32) (local $x anyref)
    (local.set $x (call $make (local.get $kind)))
    (block $out
      (br_if $out (local.get $skips))
      (br_if $out (ref.test (ref $circle) (local.get $x)))
      (return (i32.const 2)))
    (ref.test (ref $circle) (local.get $x)))

  (func (export "null_passes_a_cast") (param $kind i32) (result i32)
    (struct.get $shape 0 (ref.cast (ref null $shape) (call $make (local.get $kind)))))

  (func $bump (struct.set $shape 1 (ref.cast (ref $shape) (global.get $kept)) (i32.const 9)))
  (func (export "mutable_field") (result i32) (local $x (ref $shape))
    (global.set $kept (local.tee $x (struct.new $shape (i32.const 1) (i32.const 2))))
    (i32.mul (struct.get $shape 1 (local.get $x)) (i32.const 10))
    (call $bump)
    (i32.add (struct.get $shape 1 (local.get $x))))

  (func (export "packed_captive") (param $n i32) (result i32 i32) (local $x (ref $small))
    (local.set $x (struct.new $small (local.get $n) (local.get $n) (f32.const 0)))
    (struct.get_u $small 0 (local.get $x))
    (struct.get_s $small 1 (local.get $x)))

  (func (export "captive_in_a_loop") (param $n i32) (result i32) (local $x (ref null $small)) (local $sum i32)
    (loop $again
      (local.set $x (struct.new_default $small))
      (local.set $sum (i32.add (local.get $sum) (struct.get_u $small 0 (local.get $x))))
      (struct.set $small 0 (local.get $x) (i32.const 7))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $sum))

  (func (export "captive_past_its_end") (result i32)
    (array.get $tuple (array.new_fixed $tuple 2 (i32.const 1) (i32.const 2)) (i32.const 2)))

  (func (export "captive_nan") (result f32)
    (struct.get $small 2 (struct.new $small (i32.const 0) (i32.const 0) (f32.const nan:0x200000)))))

(assert_return (invoke "cast_on_one_path" (i32.const 0) (i32.const 0)) (i32.const 0))
(assert_return (invoke "cast_on_one_path" (i32.const 1) (i32.const 1)) (i32.const 1))
(assert_trap (invoke "cast_on_one_path" (i32.const 2) (i32.const 1)) "cast failure")
(assert_return (invoke "two_ways_to_a_label" (i32.const 0) (i32.const 1)) (i32.const 0))
(assert_return (invoke "two_ways_to_a_label" (i32.const 1) (i32.const 0)) (i32.const 1))
(assert_return (invoke "null_passes_a_cast" (i32.const 1)) (i32.const 3))
(assert_trap (invoke "null_passes_a_cast" (i32.const 3)) "null structure reference")
(assert_return (invoke "mutable_field") (i32.const 29))
(assert_return (invoke "packed_captive" (i32.const 0x18001)) (i32.const 1) (i32.const -32767))
(assert_return (invoke "captive_in_a_loop" (i32.const 3)) (i32.const 0))
(assert_trap (invoke "captive_past_its_end") "out of bounds array access")
(assert_return (invoke "captive_nan") (f32.const nan:0x200000))

;; ---- A hierarchy that is deeper than a type's record has room for ----

(module
  (type $t0 (sub (struct))) (type $t1 (sub $t0 (struct))) (type $t2 (sub $t1 (struct)))
  (type $t3 (sub $t2 (struct))) (type $t4 (sub $t3 (struct))) (type $t5 (sub $t4 (struct)))
  (type $t6 (sub $t5 (struct))) (type $t7 (sub $t6 (struct))) (type $t8 (sub $t7 (struct)))
  (type $t9 (sub $t8 (struct))) (type $other (sub $t7 (struct (field i8))))
  (table $objects anyref (elem (struct.new $t9) (struct.new $t7) (struct.new_default $other)))
  (func (export "is") (param i32) (result i32 i32 i32)
    (ref.test (ref $t7) (table.get (local.get 0)))
    (ref.test (ref $t8) (table.get (local.get 0)))
    (ref.test (ref $t9) (table.get (local.get 0)))))

(assert_return (invoke "is" (i32.const 0)) (i32.const 1) (i32.const 1) (i32.const 1))
(assert_return (invoke "is" (i32.const 1)) (i32.const 1) (i32.const 0) (i32.const 0))
(assert_return (invoke "is" (i32.const 2)) (i32.const 1) (i32.const 0) (i32.const 0))

;; ---- Roots ----

(module $keeper
  (global $kept (mut externref) (ref.null extern))
  (func (export "keep") (param externref) (global.set $kept (local.get 0)))
  (func (export "kept") (result externref) (global.get $kept)))
(register "keeper")

(module $roots
  (import "keeper" "keep" (func $keep (param externref)))
  (import "keeper" "kept" (func $kept (result externref)))
  (type $cell (struct (field i32) (field (ref null $cell))))
  (type $cells (array (mut (ref null $cell))))
  (type $numbers (array (mut i64)))
  (type $vectors (array (mut v128)))
  (type $wrapper (struct (field i8) (field externref) (field (mut exnref))))
  (tag $carrier (param (ref $cell)))
  (global $sink (mut anyref) (ref.null any))
  (global $caught (mut exnref) (ref.null exn))
  (data $bytes "\01\02\03\04\05\06\07\08\09\0a\0b\0c\0d\0e\0f\10\11")

  ;; Enough for several collections, and cells that reuse the room of any that were freed.
  (func $churn (export "churn") (local $n i32)
    (loop $again
      (global.set $sink (array.new $numbers (i64.const -1) (i32.const 40000)))
      (global.set $sink (struct.new $cell (i32.const -1) (ref.null $cell)))
      (br_if $again (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 40)))))

  (func $cell (export "cell") (param i32) (result (ref $cell)) (struct.new $cell (local.get 0) (ref.null $cell)))
  (func $open (param anyref) (result i32) (struct.get $cell 0 (ref.cast (ref $cell) (local.get 0))))

  (func $throw (result exnref)
    (block $h (result exnref)
      (try_table (catch_all_ref $h) (throw $carrier (call $cell (i32.const 11))))
      (unreachable)))
  (func $payload (param exnref) (result i32)
    (call $open (block $h (result (ref $cell))
      (try_table (catch $carrier $h) (throw_ref (local.get 0)))
      (unreachable))))

  ;; Each call has a stack of its own, which holds nothing of the one before.
  (func (export "give") (call $keep (extern.convert_any (call $cell (i32.const 5)))))
  (func (export "take") (result i32) (call $open (any.convert_extern (call $kept))))
  (func (export "give_i31") (call $keep (extern.convert_any (ref.i31 (i32.const -6)))))
  (func (export "take_i31") (result i32) (i31.get_s (ref.cast i31ref (any.convert_extern (call $kept)))))
  (func (export "is_i31") (param externref) (result i32) (ref.test i31ref (any.convert_extern (local.get 0))))
  (func (export "catch") (global.set $caught (call $throw)))
  (func (export "rethrow") (result i32) (call $payload (global.get $caught)))

  (global $wrapped (mut (ref null $wrapper)) (ref.null $wrapper))
  (func (export "wrap")
    (global.set $wrapped
      (struct.new $wrapper (i32.const 0) (extern.convert_any (call $cell (i32.const 7))) (call $throw))))
  (func (export "unwrap") (result i32 i32)
    (call $open (any.convert_extern (struct.get $wrapper 1 (global.get $wrapped))))
    (call $payload (struct.get $wrapper 2 (global.get $wrapped))))

  ;; The C compiler would like to keep only a pointer that is far from the array.
  (func (export "far_index") (param $length i32) (param $far i32) (result i64)
    (local $a (ref $numbers)) (local $i i32) (local $sum i64)
    (local.set $a (array.new $numbers (i64.const 3) (local.get $length)))
    (local.set $i (local.get $far))
    (loop $again
      (call $churn)
      (local.set $sum (i64.add (local.get $sum)
        (array.get $numbers (local.get $a) (i32.sub (local.get $i) (local.get $far)))))
      (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1)))
                              (i32.add (local.get $far) (i32.const 4)))))
    (local.get $sum))

  ;; Lengths on both sides of each way of allocating and of scanning.
  (func (export "spread") (param $length i32) (result i32) (local $a (ref $cells)) (local $last i32)
    (local.set $a (array.new_default $cells (local.get $length)))
    (local.set $last (i32.sub (local.get $length) (i32.const 1)))
    (array.set $cells (local.get $a) (i32.const 0) (call $cell (i32.const 1)))
    (array.set $cells (local.get $a) (local.get $last) (call $cell (i32.const 20)))
    (call $churn)
    (i32.add (call $open (array.get $cells (local.get $a) (i32.const 0)))
             (call $open (array.get $cells (local.get $a) (local.get $last))))
    (i32.add (ref.is_null (array.get $cells (local.get $a) (i32.shr_u (local.get $length) (i32.const 1))))))

  (func (export "vector") (result v128)
    (array.get $vectors (array.new_data $vectors $bytes (i32.const 1) (i32.const 1)) (i32.const 0)))
  (func (export "absurd") (drop (array.new_default $vectors (i32.const -1)))))

(invoke "give")
(invoke "churn")
(assert_return (invoke "take") (i32.const 5))
(invoke "give_i31")
(invoke "churn")
(assert_return (invoke "take_i31") (i32.const -6))
(assert_return (invoke "is_i31" (ref.extern 0)) (i32.const 0))
(invoke "catch")
(invoke "wrap")
(invoke "churn")
(assert_return (invoke "rethrow") (i32.const 11))
(assert_return (invoke "unwrap") (i32.const 7) (i32.const 11))
(assert_return (invoke "far_index" (i32.const 40000) (i32.const 1000000)) (i64.const 12))
(assert_return (invoke "spread" (i32.const 30)) (i32.const 22))
(assert_return (invoke "spread" (i32.const 31)) (i32.const 22))
(assert_return (invoke "spread" (i32.const 257)) (i32.const 22))
(assert_return (invoke "spread" (i32.const 1023)) (i32.const 22))
(assert_return (invoke "spread" (i32.const 131070)) (i32.const 22))
(assert_return (invoke "spread" (i32.const 600000)) (i32.const 22))
(assert_return (invoke "vector") (v128.const i8x16 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17))
(assert_trap (invoke "absurd") "out of memory")
(assert_return (invoke "spread" (i32.const 3)) (i32.const 22))

;; ---- Two modules that meet only through a third, which has no GC ----

(module (table (export "table") 2 funcref))
(register "middle")

(module $maker
  (import "middle" "table" (table 2 funcref))
  (type $box (struct (field i32)))
  (type $bytes (array i8))
  (global $sink (mut anyref) (ref.null any))
  (elem (i32.const 0) func $make)
  (func $make (param i32) (result anyref) (struct.new $box (local.get 0)))
  (func (export "churn") (local $n i32)
    (loop $again
      (global.set $sink (array.new $bytes (i32.const -1) (i32.const 300000)))
      (global.set $sink (call $make (i32.const -1)))
      (br_if $again (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 40))))))

(module $user
  (import "middle" "table" (table 2 funcref))
  (type $alike (struct (field (mut i32))))
  (type $box (struct (field i32)))
  (global $kept (mut anyref) (ref.null any))
  (func (export "get") (global.set $kept (call_indirect (param i32) (result anyref) (i32.const 8) (i32.const 0))))
  (func (export "open") (result i32 i32)
    (struct.get $box 0 (ref.cast (ref $box) (global.get $kept)))
    (ref.test (ref $alike) (global.get $kept))))

(invoke $user "get")
(invoke $maker "churn")
(assert_return (invoke $user "open") (i32.const 8) (i32.const 0))

;; ---- Tail calls through references, between unlike signatures and between modules ----

(module $bouncer
  (type $next (func (param i32) (result i32)))
  (global $back (export "back") (mut (ref null $next)) (ref.null $next))
  (func (export "bounce") (param i32 anyref) (result i32)
    (return_call_ref $next (local.get 0) (global.get $back))))
(register "bouncer")

(module
  (type $next (func (param i32) (result i32)))
  (type $two (func (param i32 anyref) (result i32)))
  (type $wide (func (param f64 i32 i32 i32 i32 i32 i64) (result i32)))
  (import "bouncer" "back" (global $back (mut (ref null $next))))
  (import "bouncer" "bounce" (func $bounce (type $two)))
  (table $ways funcref (elem $own $bounce))
  (global $wide (ref $wide) (ref.func $wide))
  (elem declare func $count)
  (func $count (type $next)
    (if (i32.eqz (local.get 0)) (then (return (i32.const 77))))
    (return_call $choose (i32.const 1) (i32.sub (local.get 0) (i32.const 1)) (ref.i31 (local.get 0))))
  (func $choose (param i32 i32 anyref) (result i32)
    (return_call_indirect $ways (type $two) (local.get 1) (local.get 2) (i32.and (local.get 1) (local.get 0))))
  (func $own (type $two)
    (return_call_ref $wide (f64.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (local.get 0)
                           (i64.const 0) (global.get $wide)))
  (func $wide (type $wide) (return_call $count (local.get 5)))
  (func (export "count") (param i32) (result i32)
    (global.set $back (ref.func $count))
    (call_ref $next (local.get 0) (global.get $back))))

(assert_return (invoke "count" (i32.const 1000000)) (i32.const 77))

;; ---- A store to an object keeps its place beside an access that faults ----

(module
  (type $counter (struct (field (mut i32))))
  (memory 1)
  (global $counter (ref $counter) (struct.new_default $counter))
  (func (export "step") (param $at i32) (result i32) (local $c (ref $counter))
    (struct.set $counter 0 (local.tee $c (global.get $counter)) (i32.const 1))
    (i32.load (local.get $at))
    (struct.set $counter 0 (local.get $c) (i32.const 2)))
  (func (export "count") (result i32) (struct.get $counter 0 (global.get $counter))))

(assert_trap (invoke "step" (i32.const 65536)) "out of bounds memory access")
(assert_return (invoke "count") (i32.const 1))

;; ---- A field of another type, behind a test that fails ----

(module
  (type $whole (struct (field i32)))
  (type $real (struct (field f64)))
  (func (export "dispatch") (param i32) (result f64) (local $it anyref)
    (local.set $it (struct.new $whole (local.get 0)))
    (if (ref.test (ref $real) (local.get $it))
      (then (return (f64.sqrt (struct.get $real 0 (ref.cast (ref $real) (local.get $it)))))))
    (f64.const 1)))
(assert_return (invoke "dispatch" (i32.const 4)) (f64.const 1))

;; ---- An object that only the exceptions of a module without GC refer to ----

(module
  (tag $inner (export "inner") (param externref))
  (tag $outer (export "outer") (param exnref))
  (func (export "wrap") (param externref) (result exnref)
    (block $twice (result exnref)
      (try_table (catch_all_ref $twice)
        (throw $outer
          (block $once (result exnref)
            (try_table (catch_all_ref $once) (throw $inner (local.get 0)))
            (unreachable))))
      (unreachable))))
(register "plain")
(module
  (type $number (struct (field i32)))
  (type $holder (struct (field exnref)))
  (import "plain" "inner" (tag $inner (param externref)))
  (import "plain" "outer" (tag $outer (param exnref)))
  (import "plain" "wrap" (func $wrap (param externref) (result exnref)))
  (global $in_field (mut (ref null $holder)) (ref.null $holder))
  (global $in_global (mut exnref) (ref.null exn))
  (global $garbage (mut anyref) (ref.null any))
  (func $wrapped (param i32) (result exnref)
    (call $wrap (extern.convert_any (struct.new $number (local.get 0)))))
  (func $unwrapped (param exnref) (result i32)
    (struct.get $number 0 (ref.cast (ref $number) (any.convert_extern
      (block $second (result externref)
        (try_table (catch $inner $second)
          (throw_ref
            (block $first (result exnref)
              (try_table (catch $outer $first) (throw_ref (local.get 0)))
              (unreachable))))
        (unreachable))))))
  (func (export "store")
    (global.set $in_field (struct.new $holder (call $wrapped (i32.const 40))))
    (global.set $in_global (call $wrapped (i32.const 2))))
  (func (export "churn") (param $n i32)
    (loop $again
      (global.set $garbage (struct.new $number (i32.const 7)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))
  (func (export "load") (result i32)
    (i32.add (call $unwrapped (struct.get $holder 0 (global.get $in_field)))
             (call $unwrapped (global.get $in_global)))))
(invoke "store")
(invoke "churn" (i32.const 200000))
(assert_return (invoke "load") (i32.const 42))
