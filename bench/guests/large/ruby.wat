;; Makes a command of Ruby's module, which is published as a library for JavaScript.
;; real-ruby.sh merges the two, and gives this one the script as the data segment $script.
(import "ruby" "memory" (memory 1))
(import "ruby" "_initialize" (func $initialize))
(import "ruby" "cabi_realloc" (func $realloc (param i32 i32 i32 i32) (result i32)))
(import "ruby" "ruby-init: func(args: list<string>) -> ()" (func $init (param i32 i32)))
(import "ruby" "rb-eval-string-protect: func(str: string) -> tuple<handle<rb-abi-value>, s32>"
  (func $eval (param i32 i32) (result i32)))

(data $arguments "ruby\00--disable-gems\00-e_=0\00")

(func $allocate (param $size i32) (result i32)
  (call $realloc (i32.const 0) (i32.const 0) (i32.const 4) (local.get $size)))

;; Stores a part of $arguments at $slot, as an address and a size. Ruby frees each part.
(func $put_argument (param $slot i32) (param $offset i32) (param $size i32)
  (i32.store (local.get $slot) (call $allocate (local.get $size)))
  (i32.store offset=4 (local.get $slot) (local.get $size))
  (memory.init $arguments (i32.load (local.get $slot)) (local.get $offset) (local.get $size)))

(func (export "_start") (local $list i32) (local $text i32)
  (call $initialize)
  (local.set $list (call $allocate (i32.const 24)))
  (call $put_argument (local.get $list) (i32.const 0) (i32.const 5))
  (call $put_argument (i32.add (local.get $list) (i32.const 8)) (i32.const 5) (i32.const 15))
  (call $put_argument (i32.add (local.get $list) (i32.const 16)) (i32.const 20) (i32.const 6))
  (call $init (local.get $list) (i32.const 3))

  (local.set $text (call $allocate (global.get $script_size)))
  (memory.init $script (local.get $text) (i32.const 0) (global.get $script_size))
  ;; The second result is not zero if the script raised an exception.
  (if (i32.load offset=4 (call $eval (local.get $text) (global.get $script_size)))
    (then unreachable)))
