;; passes: giants
;; 301 tests on one path are past the limit, and 300 are not.
(func $giant (param i32)
  (br_if 0 (i32.const #))  ;; times 301
)
(func $large (param i32)
  (br_if 0 (i32.const #))  ;; times 300
)

(; expected
functions split: 1

f0 giant, split
  ...

f1 large
  ...
;)
