;; A library with one instance for each thread. `_initialize` counts its runs at address 0, and traps
;; if the word after that is not zero.
(module
  (import "host" "memory" (memory 1 1 shared))
  (func (export "_initialize")
    (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))
    (if (i32.load (i32.const 4)) (then unreachable))))
