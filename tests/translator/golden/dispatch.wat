;; passes: simplify dispatch
;; The branch after a constant is assigned goes straight to its case. The other goes by the table.
(func $f (param $pc i32) (param $next i32)
  (loop $again
    (block $two
      (block $one
        (block $zero (br_table $zero $one $two (local.get $pc)))
        (local.set $pc (i32.const 1))
        (br $again))
      (local.set $pc (local.get $next))
      (br $again))))

(; expected
branches shortened: 1

f0 f
  %0:i32 = get v1
  loop L0
    %2:i32 = get v0
    br_table L1 L2 L3 %2
    label L1
    %5:i32 = const 1
    set v0 %5
    br L0 to L2
    label L2
    set v0 %0
    br L0
    label L3
  end_loop L0
  return
;)
