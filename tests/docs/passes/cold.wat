;; The test puts them in place of the comment below.
(func $set_up (param i32)
  ;; thousands of branches
)
(func (export "_start") (call $set_up (i32.const 0)))
