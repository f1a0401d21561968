;; Prints a greeting through WASI:  smelt run examples/hello.wat
(module
  (import "wasi_snapshot_preview1" "fd_write"
    (func $fd_write (param $fd i32) (param $vectors i32) (param $count i32) (param $written i32)
                    (result i32)))

  (memory (export "memory") 1)
  (data (i32.const 16) "Hello, world!\n")

  (func $main (export "_start")
    ;; At address 0, one I/O vector: where the text starts, and its length.
    (i32.store (i32.const 0) (i32.const 16))
    (i32.store (i32.const 4) (i32.const 14))
    (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))))
