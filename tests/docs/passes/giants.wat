;; The test puts them in place of the comment below.
(func $big (export "f") (param i32)
  ;; thousands of branches
)
