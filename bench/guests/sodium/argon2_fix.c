// libsodium 1.0.22's Argon2 for WebAssembly SIMD gives wrong hashes on every runtime: it multiplies
// 32-bit lanes 0 and 1 where the algorithm needs lanes 0 and 2. This is that file with the lanes
// moved first. It is linked ahead of the library, if the source tree has the fault.

#ifdef __wasm_simd128__
#include <wasm_simd128.h>

#define EVEN_LANES(v) wasm_i32x4_shuffle(v, v, 0, 2, 0, 2)
#define wasm_u64x2_extmul_low_u32x4(x, y) wasm_u64x2_extmul_low_u32x4(EVEN_LANES(x), EVEN_LANES(y))

#define CONFIGURED 1
#define NATIVE_LITTLE_ENDIAN 1
#include "argon2-fill-block-wasm32.c"  // NOLINT(bugprone-suspicious-include)
#endif
