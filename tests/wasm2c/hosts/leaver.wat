(module
  (import "env" "leave" (func $leave))
  (tag $oops)
  (func (export "leave") (call $leave))
  (func (export "throw") (throw $oops)))
