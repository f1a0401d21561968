;; passes: exceptions
;; Only a call that can lead to a throw is followed by a test.
(tag $e)
(func $f (call $quiet) (call $passes_it_on))
(func $quiet)
(func $passes_it_on (call $throws))
(func $throws (throw $e))

(; expected
calls checked for an exception: 2

f0 f
  call f1
  call f2
  %2:i32 = thrown
  br_if L0 unlikely %2
  return
  label L0
  unwind

f1 quiet
  return

f2 passes_it_on
  call f3
  %1:i32 = thrown
  br_if L0 unlikely %1
  return
  label L0
  unwind

f3 throws
  throw tag=0
  unwind
;)
