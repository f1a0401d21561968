;; passes: simplify
;; Locals become values and constants fold. A local that a loop assigns is read again in it.
(func $straight (param i32) (result i32) (local i32 i32)
  (local.set 1 (i32.mul (local.get 0) (i32.add (i32.const 2) (i32.const 3))))
  (i32.add (local.get 1) (local.get 2)))
(func $loop (param $n i32) (param $step i32)
  (loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (local.get $step))))))

(; expected
instructions removed: 6

f0 straight
  %0:i32 = get v0
  %1:i32 = const 5
  %2:i32 = i32.mul %0 %1
  return %2

f1 loop
  %0:i32 = get v1
  loop L0
    %2:i32 = get v0
    %3:i32 = i32.sub %2 %0
    set v0 %3
    br_if L0 %3
  end_loop L0
  return
;)
