(import "host" "step" (func $step (result i32)))
(func (export "f") (result i32)
  (block $failed
    (br_if $failed (call $step))
    (return (i32.const 0)))
  (i32.const 1))
