// v128 as SIMDe's type.
#include "vectors.h"

#include "show.h"

v128 w2c_env_negate(struct w2c_env* env, v128 vector) { return simde_wasm_i32x4_neg(vector); }

int main(void) {
  wasm_rt_init();
  static w2c_vectors vectors;
  wasm2c_vectors_instantiate(&vectors, NULL);
  struct wasm_multi_io result = w2c_vectors_subtract(
      &vectors, simde_wasm_i32x4_make(10, 20, 30, 40), simde_wasm_i32x4_make(1, 2, 3, 4));
  printf("%u %d %d\n", result.i0, simde_wasm_i32x4_extract_lane(result.o1, 3),
         simde_wasm_i32x4_extract_lane(*w2c_vectors_last(&vectors), 1));
  wasm2c_vectors_free(&vectors);
  wasm_rt_free();
  return 0;
}
