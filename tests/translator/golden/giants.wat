;; passes: giants
;; 1,415 merges times 1,415 variables is past two million, and 1,414 times 1,414 is not.
(func $giant (param i32)
  (local $v# i32)  ;; times 1415
  (if (local.get 0) (then (local.set $v# (i32.const 1))))  ;; times 1415
)
(func $large (param i32)
  (local $v# i32)  ;; times 1414
  (if (local.get 0) (then (local.set $v# (i32.const 1))))  ;; times 1414
)

(; expected
functions left unoptimised: 1

f0 giant, unoptimised
  ...

f1 large
  ...
;)
