# Prints a module of the given `shape`, repeated `count` times. Its export is f(i32) -> i32.
function add(local, amount) {
  printf "local.get %d i32.const %d i32.add local.set %d\n", local, amount, local
}

function again_while_small(local) {
  add(local, 1)
  printf "local.get %d local.get 0 i32.lt_u br_if 0 end\n", local
}

BEGIN {
  printf "(memory 1) (func (export \"f\") (param i32) (result i32) (local i32 i32"
  if (shape ~ /nest|values/) for (i = 0; i < count; ++i) printf " i32"
  print ")"
  if (shape == "table") print "block block block local.get 0 br_table"
  for (i = 0; i < count; ++i) {
    if (shape == "nest") {
      printf "i32.const 0 local.set %d loop\n", i + 3
    } else if (shape == "loops") {
      printf "i32.const 0 local.set 2 loop local.get 2 local.get 1 i32.store8 offset=%d\n", i
      add(1, 3)
      again_while_small(2)
    } else if (shape == "blocks") {
      printf "local.get 0 i32.const %d i32.ne if\n", i
      add(1, i)
      print "end"
    } else if (shape == "values") {
      printf "local.get 0 i32.load offset=%d local.set %d\n", 4 * i, i + 3
    } else if (shape == "table") {
      print i * i % 7 % 3
    } else if (shape == "vectors") {
      printf "local.get 0 v128.const i64x2 %d %d v128.store offset=%d\n", i, 3 * i, 16 * i % 65000
    }
  }
  for (i = count - 1; i >= 0; --i) {
    if (shape == "nest") again_while_small(i + 3)
    if (shape == "values")
      printf "local.get 1 i32.const 5 i32.rotl local.get %d i32.xor local.set 1\n", i + 3
  }
  if (shape == "nest") add(1, 1)
  if (shape == "table") for (i = 0; i < 3; ++i) { print "end"; add(1, 1) }
  print "local.get 1)"
}
