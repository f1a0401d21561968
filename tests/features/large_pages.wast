;; A memory that grows onto large pages keeps its contents, and still ends exactly at its size.
(module
  (memory 1)
  (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
  (func (export "load") (param i32) (result i32) (i32.load8_u (local.get 0)))
  (func (export "store") (param i32 i32) (i32.store8 (local.get 0) (local.get 1))))

(invoke "store" (i32.const 5) (i32.const 1))
(assert_return (invoke "grow" (i32.const 31)) (i32.const 1))
(invoke "store" (i32.const 0x1fffff) (i32.const 2))
(assert_return (invoke "grow" (i32.const 65)) (i32.const 32))
(invoke "store" (i32.const 0x60ffff) (i32.const 3))
(assert_trap (invoke "load" (i32.const 0x610000)) "out of bounds memory access")
(assert_return (invoke "grow" (i32.const 32)) (i32.const 97))
(assert_return (invoke "load" (i32.const 5)) (i32.const 1))
(assert_return (invoke "load" (i32.const 0x1fffff)) (i32.const 2))
(assert_return (invoke "load" (i32.const 0x60ffff)) (i32.const 3))
(assert_return (invoke "load" (i32.const 0x80ffff)) (i32.const 0))
(assert_trap (invoke "store" (i32.const 0x810000) (i32.const 4)) "out of bounds memory access")
