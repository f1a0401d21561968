;; `thread` and `wait`. The first thread cannot finish unless the second runs beside it.
(module $Shared (memory (export "memory") 1 1 shared))

(thread $Sleeper (shared (module $Shared))
  (register "shared" $Shared)
  (module
    (memory (import "shared" "memory") 1 1 shared)
    (func (export "sleep") (result i32)
      (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1))))
  (assert_return (invoke "sleep") (i32.const 0)))

(thread $Waker (shared (module $Shared))
  (thread $Inner (shared (module $Shared))
    (register "shared" $Shared)
    (module
      (memory (import "shared" "memory") 1 1 shared)
      (func (export "wake")
        (loop (br_if 0 (i32.eqz (memory.atomic.notify (i32.const 0) (i32.const 1)))))
        (i32.atomic.store (i32.const 4) (i32.const 42)))
      (func (export "outside") (drop (i32.load (i32.const 65536)))))
    (assert_trap (invoke "outside") "out of bounds memory access")
    (invoke "wake"))
  ;; Each thread has its own names.
  (assert_unlinkable (module (memory (import "shared" "memory") 1 1 shared)) "unknown import"))

(wait $Waker)
(wait $Sleeper)

(module
  (memory (import "Shared" "memory") 1 1 shared)
  (func (export "read") (result i32) (i32.load (i32.const 4))))
(assert_return (invoke "read") (i32.const 42))
