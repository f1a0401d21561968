// Two vectors side by side, for loops that run two iterations at once. NAME_x2 does to each half
// what NAME in <smelt/simd.h> does to one vector. <smelt/simde.h> has the others.
#ifndef SMELT_V256_H
#define SMELT_V256_H

#include <smelt/simd.h>

// All of this is right on any little-endian target, but it runs only where one register holds both
// halves.
#ifndef SMELT_HAS_V256
#ifdef __AVX2__
#define SMELT_HAS_V256 1
#else
#define SMELT_HAS_V256 0
#endif
#endif

// No v256 is passed to another unit, so it does not matter how one would be.
#pragma GCC diagnostic ignored "-Wpsabi"

#define SMELT_VECTOR_X2(lane, count) \
  typedef lane lane##x##count##_x2 __attribute__((vector_size(32)))
SMELT_VECTOR_X2(u8, 16);
SMELT_VECTOR_X2(s8, 16);
SMELT_VECTOR_X2(u16, 8);
SMELT_VECTOR_X2(s16, 8);
SMELT_VECTOR_X2(u32, 4);
SMELT_VECTOR_X2(s32, 4);
SMELT_VECTOR_X2(u64, 2);
SMELT_VECTOR_X2(s64, 2);
SMELT_VECTOR_X2(f32, 4);
SMELT_VECTOR_X2(f64, 2);
typedef u64x2_x2 v256;
SMELT_UNALIGNED(v256);

SMELT_HELPER v256 v256_join(v128 low, v128 high) {
  return __builtin_shufflevector((u64x2)low, (u64x2)high, 0, 1, 2, 3);
}
SMELT_HELPER v128 v256_low(v256 a) { return (v128)__builtin_shufflevector(a, a, 0, 1); }
SMELT_HELPER v128 v256_high(v256 a) { return (v128)__builtin_shufflevector(a, a, 2, 3); }

#if SMELT_BIG_ENDIAN
SMELT_HELPER v256 v256_swapped(v256 a) {
  return v256_join(v128_swapped(v256_low(a)), v128_swapped(v256_high(a)));
}
SMELT_SWAPPING(v256, v256, , )
#endif

// In `result`, `a` and `b` are the operands seen as `shape`.
#define SMELT_UNARY_X2(name, shape, result) \
  SMELT_HELPER v256 name##_x2(v256 first) { \
    shape##_x2 a = (shape##_x2)first;       \
    return (v256)(result);                  \
  }
#define SMELT_BINARY_X2(name, shape, result)             \
  SMELT_HELPER v256 name##_x2(v256 first, v256 second) { \
    shape##_x2 a = (shape##_x2)first;                    \
    shape##_x2 b = (shape##_x2)second;                   \
    return (v256)(result);                               \
  }

// For the rarer operations.
#define SMELT_UNARY_BY_HALVES(name) \
  SMELT_UNARY_X2(name, u64x2, v256_join(name(v256_low(a)), name(v256_high(a))))
#define SMELT_BINARY_BY_HALVES(name) \
  SMELT_BINARY_X2(name, u64x2,       \
                  v256_join(name(v256_low(a), v256_low(b)), name(v256_high(a), v256_high(b))))

// ---- Bits and bytes ----

SMELT_UNARY_X2(v128_not, u64x2, ~a)
SMELT_BINARY_X2(v128_and, u64x2, a& b)
SMELT_BINARY_X2(v128_andnot, u64x2, a & ~b)
SMELT_BINARY_X2(v128_or, u64x2, a | b)
SMELT_BINARY_X2(v128_xor, u64x2, a ^ b)
SMELT_HELPER v256 v128_bitselect_x2(v256 a, v256 b, v256 mask) { return (a & mask) | (b & ~mask); }

#define SMELT_PICK_X2(mask, a, b) v128_bitselect_x2((v256)(a), (v256)(b), (v256)(mask))

// Where byte i of two vectors is in two v256, for the halves that start at `half`.
#define SMELT_BYTE(half, i) ((half) + (i) + ((i) & 16))
#define SMELT_BYTES_4(half, a, b, c, d) \
  SMELT_BYTE(half, a), SMELT_BYTE(half, b), SMELT_BYTE(half, c), SMELT_BYTE(half, d)
#define SMELT_BYTES_8(half, a, b, c, d, ...) \
  SMELT_BYTES_4(half, a, b, c, d), SMELT_BYTES_4(half, __VA_ARGS__)
#define SMELT_BYTES_16(half, a, b, c, d, e, f, g, h, ...) \
  SMELT_BYTES_8(half, a, b, c, d, e, f, g, h), SMELT_BYTES_8(half, __VA_ARGS__)
#define i8x16_shuffle_x2(a, b, ...)                                                            \
  ((v256)__builtin_shufflevector((u8x16_x2)(a), (u8x16_x2)(b), SMELT_BYTES_16(0, __VA_ARGS__), \
                                 SMELT_BYTES_16(16, __VA_ARGS__)))

// ---- Integers ----

#define SMELT_ORDER_X2(name, sign, shape)                               \
  SMELT_BINARY_X2(name##_lt_##sign, shape, a < b)                       \
  SMELT_BINARY_X2(name##_gt_##sign, shape, a > b)                       \
  SMELT_BINARY_X2(name##_le_##sign, shape, a <= b)                      \
  SMELT_BINARY_X2(name##_ge_##sign, shape, a >= b)                      \
  SMELT_BINARY_X2(name##_min_##sign, shape, SMELT_PICK_X2(a < b, a, b)) \
  SMELT_BINARY_X2(name##_max_##sign, shape, SMELT_PICK_X2(a > b, a, b))

#define SMELT_SHIFT_X2(name, shape, lane, shift)                               \
  SMELT_HELPER v256 name##_x2(v256 vector, u32 count) {                        \
    return (v256)((shape##_x2)vector shift(lane)(count % (8 * sizeof(lane)))); \
  }

#define SMELT_INTEGERS_X2(bits, shape)                                                 \
  SMELT_ORDER_X2(i##shape, s, s##shape)                                                \
  SMELT_ORDER_X2(i##shape, u, u##shape)                                                \
  SMELT_BINARY_X2(i##shape##_eq, u##shape, a == b)                                     \
  SMELT_BINARY_X2(i##shape##_ne, u##shape, a != b)                                     \
  SMELT_BINARY_X2(i##shape##_add, u##shape, a + b)                                     \
  SMELT_BINARY_X2(i##shape##_sub, u##shape, a - b)                                     \
  SMELT_BINARY_X2(i##shape##_mul, u##shape, a* b)                                      \
  SMELT_UNARY_X2(i##shape##_neg, u##shape, -a)                                         \
  SMELT_UNARY_X2(i##shape##_abs, u##shape, SMELT_PICK_X2((s##shape##_x2)a < 0, -a, a)) \
  SMELT_SHIFT_X2(i##shape##_shl, u##shape, u##bits, <<)                                \
  SMELT_SHIFT_X2(i##shape##_shr_u, u##shape, u##bits, >>)                              \
  SMELT_SHIFT_X2(i##shape##_shr_s, s##shape, s##bits, >>)
SMELT_INTEGERS_X2(8, 8x16)
SMELT_INTEGERS_X2(16, 16x8)
SMELT_INTEGERS_X2(32, 32x4)
SMELT_INTEGERS_X2(64, 64x2)

// ---- Widening ----

#define SMELT_EXTMUL_X2(wide, narrow, sign, half)                                        \
  SMELT_BINARY_X2(i##wide##_extmul_##half##_i##narrow##_##sign, u64x2,                   \
                  i##wide##_mul_x2(i##wide##_extend_##half##_i##narrow##_##sign##_x2(a), \
                                   i##wide##_extend_##half##_i##narrow##_##sign##_x2(b)))

// The indices interleave the lanes of two operands. No lane leaves its half, which would be slow.
#define SMELT_HALF_X2(wide, narrow, bits, half, ...)                                 \
  SMELT_UNARY_X2(i##wide##_extend_##half##_i##narrow##_u, u##narrow,                 \
                 __builtin_shufflevector(a, (u##narrow##_x2){0}, __VA_ARGS__))       \
  SMELT_UNARY_X2(i##wide##_extend_##half##_i##narrow##_s, u##narrow,                 \
                 (s##wide##_x2)__builtin_shufflevector(a, a, __VA_ARGS__) >> (bits)) \
  SMELT_EXTMUL_X2(wide, narrow, u, half)                                             \
  SMELT_EXTMUL_X2(wide, narrow, s, half)

#define SMELT_ZIP_2(lanes, i) (i), (i) + (lanes), (i) + 1, (i) + 1 + (lanes)
#define SMELT_ZIP_4(lanes, i) SMELT_ZIP_2(lanes, i), SMELT_ZIP_2(lanes, (i) + 2)
#define SMELT_ZIP_8(lanes, i) SMELT_ZIP_4(lanes, i), SMELT_ZIP_4(lanes, (i) + 4)
SMELT_HALF_X2(16x8, 8x16, 8, low, SMELT_ZIP_8(32, 0), SMELT_ZIP_8(32, 16))
SMELT_HALF_X2(16x8, 8x16, 8, high, SMELT_ZIP_8(32, 8), SMELT_ZIP_8(32, 24))
SMELT_HALF_X2(32x4, 16x8, 16, low, SMELT_ZIP_4(16, 0), SMELT_ZIP_4(16, 8))
SMELT_HALF_X2(32x4, 16x8, 16, high, SMELT_ZIP_4(16, 4), SMELT_ZIP_4(16, 12))
SMELT_HALF_X2(64x2, 32x4, 32, low, SMELT_ZIP_2(8, 0), SMELT_ZIP_2(8, 4))
SMELT_HALF_X2(64x2, 32x4, 32, high, SMELT_ZIP_2(8, 2), SMELT_ZIP_2(8, 6))

#define SMELT_PAIRWISE_X2(wide, narrow, sign, bits)                     \
  SMELT_UNARY_X2(i##wide##_extadd_pairwise_i##narrow##_##sign, u##wide, \
                 ((sign##wide##_x2)(a << (bits)) >> (bits)) + ((sign##wide##_x2)a >> (bits)))

#define SMELT_WIDENING_X2(sign)                                                                \
  SMELT_PAIRWISE_X2(16x8, 8x16, sign, 8)                                                       \
  SMELT_PAIRWISE_X2(32x4, 16x8, sign, 16)                                                      \
  SMELT_UNARY_X2(f32x4_convert_i32x4_##sign, sign##32x4, __builtin_convertvector(a, f32x4_x2)) \
  SMELT_UNARY_X2(f64x2_convert_low_i32x4_##sign, sign##32x4,                                   \
                 __builtin_convertvector(__builtin_shufflevector(a, a, 0, 1, 4, 5), f64x2_x2))
SMELT_WIDENING_X2(s)
SMELT_WIDENING_X2(u)

// ---- Floating point ----

#ifdef SMELT_ROUNDING
SMELT_HELPER v256 v256_rounded(v256 value) {
  v128 zero = {0};
  SMELT_HIDE(zero);
  return value ^ v256_join(zero, zero);
}
#endif

#define SMELT_FLOATS_X2(shape, bits)                                            \
  SMELT_BINARY_X2(shape##_eq, shape, a == b)                                    \
  SMELT_BINARY_X2(shape##_ne, shape, a != b)                                    \
  SMELT_BINARY_X2(shape##_lt, shape, a < b)                                     \
  SMELT_BINARY_X2(shape##_gt, shape, a > b)                                     \
  SMELT_BINARY_X2(shape##_le, shape, a <= b)                                    \
  SMELT_BINARY_X2(shape##_ge, shape, a >= b)                                    \
  SMELT_BINARY_X2(shape##_add, shape, a + b)                                    \
  SMELT_BINARY_X2(shape##_sub, shape, a - b)                                    \
  SMELT_BINARY_X2(shape##_mul, shape, ROUNDED(v256, (v256)(a * b)))             \
  SMELT_BINARY_X2(shape##_div, shape, ROUNDED(v256, (v256)(a / b)))             \
  SMELT_UNARY_X2(shape##_neg, shape, -a)                                        \
  SMELT_UNARY_X2(shape##_abs, bits, a << 1 >> 1)                                \
  SMELT_BINARY_X2(shape##_pmin, shape, SMELT_PICK_X2(b < a, b, a))              \
  SMELT_BINARY_X2(shape##_pmax, shape, SMELT_PICK_X2(a < b, b, a))              \
  SMELT_BINARY_X2(shape##_or_nan, shape, (a != a) | (b != b))                   \
  SMELT_BINARY_X2(shape##_min, u64x2,                                           \
                  SMELT_PICK_X2(shape##_or_nan_x2(a, b), shape##_add_x2(a, b),  \
                                shape##_pmin_x2(a, b) | shape##_pmin_x2(b, a))) \
  SMELT_BINARY_X2(shape##_max, u64x2,                                           \
                  SMELT_PICK_X2(shape##_or_nan_x2(a, b), shape##_add_x2(a, b),  \
                                shape##_pmax_x2(a, b) & shape##_pmax_x2(b, a))) \
  SMELT_HELPER v256 shape##_quiet_x2(v256 a) {                                  \
    v128 one = shape##_splat(1);                                                \
    SMELT_HIDE(one);                                                            \
    return shape##_mul_x2(a, v256_join(one, one));                              \
  }                                                                             \
  SMELT_UNARY_BY_HALVES(shape##_ceil)                                           \
  SMELT_UNARY_BY_HALVES(shape##_floor)                                          \
  SMELT_UNARY_BY_HALVES(shape##_trunc)                                          \
  SMELT_UNARY_BY_HALVES(shape##_nearest)                                        \
  SMELT_UNARY_BY_HALVES(shape##_sqrt)
SMELT_FLOATS_X2(f32x4, u32x4)
SMELT_FLOATS_X2(f64x2, u64x2)

SMELT_UNARY_BY_HALVES(f32x4_demote_f64x2_zero)
SMELT_UNARY_X2(f64x2_promote_low_f32x4, f32x4,
               __builtin_convertvector(__builtin_shufflevector(a, a, 0, 1, 4, 5), f64x2_x2))

#endif
