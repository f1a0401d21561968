// The SIMD operations that the compiler's vector extensions can spell. They optimise as well as
// scalar code does and cost nothing to parse. <smelt/simde.h> has the others.
#ifndef SMELT_SIMD_H
#define SMELT_SIMD_H

#include <smelt/code.h>

// These are not AltiVec's own vectors, so a comparison gives a mask.
#if defined(__clang__) && defined(__ALTIVEC__)
#pragma clang diagnostic ignored "-Wdeprecated-altivec-src-compat"
#endif

#define SMELT_VECTOR(lane, count) \
  typedef lane lane##x##count __attribute__((vector_size(sizeof(lane) * (count))))
SMELT_VECTOR(u8, 16);
SMELT_VECTOR(s8, 16);
SMELT_VECTOR(u16, 8);
SMELT_VECTOR(s16, 8);
SMELT_VECTOR(u32, 4);
SMELT_VECTOR(s32, 4);
SMELT_VECTOR(u64, 2);
SMELT_VECTOR(s64, 2);
SMELT_VECTOR(f32, 4);
SMELT_VECTOR(f64, 2);

// In `result`, `a` and `b` are the operands seen as `shape`.
#define SMELT_UNARY(name, shape, result) \
  SMELT_HELPER v128 name(v128 first) {   \
    shape a = (shape)first;              \
    return (v128)(result);               \
  }
#define SMELT_BINARY(name, shape, result)           \
  SMELT_HELPER v128 name(v128 first, v128 second) { \
    shape a = (shape)first;                         \
    shape b = (shape)second;                        \
    return (v128)(result);                          \
  }

SMELT_HELPER v128 v128_bitselect(v128 a, v128 b, v128 mask) { return (a & mask) | (b & ~mask); }
SMELT_HELPER u32 v128_any_true(v128 a) { return (a[0] | a[1]) != 0; }

#define SMELT_PICK(mask, a, b) v128_bitselect((v128)(a), (v128)(b), (v128)(mask))

// Each half of a v128 is an integer, so on a big-endian host its lanes stand in reverse. That
// matters only to operations that move lanes. NAME_in_order converts between the two orders.
#if SMELT_BIG_ENDIAN
#define SMELT_LANE(count, i) ((i) ^ ((count) / 2 - 1))
SMELT_UNARY(i8x16_in_order, u8x16,
            __builtin_shufflevector(a, a, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8))
SMELT_UNARY(i16x8_in_order, u16x8, __builtin_shufflevector(a, a, 3, 2, 1, 0, 7, 6, 5, 4))
SMELT_UNARY(i32x4_in_order, u32x4, __builtin_shufflevector(a, a, 1, 0, 3, 2))
#else
#define SMELT_LANE(count, i) (i)
#define i8x16_in_order(...) (__VA_ARGS__)
#define i16x8_in_order(...) (__VA_ARGS__)
#define i32x4_in_order(...) (__VA_ARGS__)
#endif
#define i64x2_in_order(...) (__VA_ARGS__)

#define i8x16_shuffle(a, b, ...)                                                                   \
  i8x16_in_order((v128)__builtin_shufflevector((u8x16)i8x16_in_order(a), (u8x16)i8x16_in_order(b), \
                                               __VA_ARGS__))

// ---- Lanes ----

#define SMELT_TIMES_2(x) x, x
#define SMELT_TIMES_4(x) x, x, x, x
#define SMELT_TIMES_8(x) SMELT_TIMES_4(x), SMELT_TIMES_4(x)
#define SMELT_TIMES_16(x) SMELT_TIMES_8(x), SMELT_TIMES_8(x)

#define SMELT_LANES(name, shape, lane, count, scalar)                         \
  SMELT_HELPER v128 name##_splat(scalar value) {                              \
    return (v128)(shape){SMELT_TIMES_##count((lane)value)};                   \
  }                                                                           \
  SMELT_HELPER SMELT_RESULT(scalar) name##_extract_lane(v128 vector, int i) { \
    return ((shape)vector)[SMELT_LANE(count, i)];                             \
  }                                                                           \
  SMELT_HELPER v128 name##_replace_lane(v128 vector, int i, scalar value) {   \
    shape lanes = (shape)vector;                                              \
    lanes[SMELT_LANE(count, i)] = (lane)value;                                \
    return (v128)lanes;                                                       \
  }
SMELT_LANES(i8x16, u8x16, u8, 16, u32)
SMELT_LANES(i16x8, u16x8, u16, 8, u32)
SMELT_LANES(i32x4, u32x4, u32, 4, u32)
SMELT_LANES(i64x2, u64x2, u64, 2, u64)
SMELT_LANES(f32x4, f32x4, f32, 4, f32)
SMELT_LANES(f64x2, f64x2, f64, 2, f64)

#define i8x16_extract_lane_u i8x16_extract_lane
#define i16x8_extract_lane_u i16x8_extract_lane
#define i8x16_extract_lane_s(vector, i) ((u32)(s8)i8x16_extract_lane(vector, i))
#define i16x8_extract_lane_s(vector, i) ((u32)(s16)i16x8_extract_lane(vector, i))

// ---- Integers ----

#define SMELT_ORDER(name, sign, shape)                            \
  SMELT_BINARY(name##_lt_##sign, shape, a < b)                    \
  SMELT_BINARY(name##_gt_##sign, shape, a > b)                    \
  SMELT_BINARY(name##_le_##sign, shape, a <= b)                   \
  SMELT_BINARY(name##_ge_##sign, shape, a >= b)                   \
  SMELT_BINARY(name##_min_##sign, shape, SMELT_PICK(a < b, a, b)) \
  SMELT_BINARY(name##_max_##sign, shape, SMELT_PICK(a > b, a, b))

#define SMELT_SHIFT(name, shape, lane, shift)                             \
  SMELT_HELPER v128 name(v128 vector, u32 count) {                        \
    return (v128)((shape)vector shift(lane)(count % (8 * sizeof(lane)))); \
  }

#define SMELT_INTEGERS(bits, shape)                                         \
  SMELT_ORDER(i##shape, s, s##shape)                                        \
  SMELT_ORDER(i##shape, u, u##shape)                                        \
  SMELT_BINARY(i##shape##_eq, u##shape, a == b)                             \
  SMELT_BINARY(i##shape##_ne, u##shape, a != b)                             \
  SMELT_BINARY(i##shape##_add, u##shape, a + b)                             \
  SMELT_BINARY(i##shape##_sub, u##shape, a - b)                             \
  SMELT_BINARY(i##shape##_mul, u##shape, a* b)                              \
  SMELT_UNARY(i##shape##_neg, u##shape, -a)                                 \
  SMELT_UNARY(i##shape##_abs, u##shape, SMELT_PICK((s##shape)a < 0, -a, a)) \
  SMELT_SHIFT(i##shape##_shl, u##shape, u##bits, <<)                        \
  SMELT_SHIFT(i##shape##_shr_u, u##shape, u##bits, >>)                      \
  SMELT_SHIFT(i##shape##_shr_s, s##shape, s##bits, >>)                      \
  SMELT_HELPER u32 i##shape##_all_true(v128 a) { return !v128_any_true((v128)((u##shape)a == 0)); }
SMELT_INTEGERS(8, 8x16)
SMELT_INTEGERS(16, 16x8)
SMELT_INTEGERS(32, 32x4)
SMELT_INTEGERS(64, 64x2)

// ---- Widening ----

#define SMELT_HALF(wide, narrow, sign, half, ...)                                                \
  SMELT_HELPER v128 i##wide##_extend_##half##_i##narrow##_##sign(v128 first) {                   \
    sign##narrow a = (sign##narrow)i##narrow##_in_order(first);                                  \
    return i##wide##_in_order(                                                                   \
        (v128) __builtin_convertvector(__builtin_shufflevector(a, a, __VA_ARGS__), sign##wide)); \
  }                                                                                              \
  SMELT_BINARY(i##wide##_extmul_##half##_i##narrow##_##sign, v128,                               \
               i##wide##_mul(i##wide##_extend_##half##_i##narrow##_##sign(a),                    \
                             i##wide##_extend_##half##_i##narrow##_##sign(b)))

#define SMELT_PAIRWISE(wide, narrow, sign, bits)                     \
  SMELT_UNARY(i##wide##_extadd_pairwise_i##narrow##_##sign, u##wide, \
              ((sign##wide)(a << (bits)) >> (bits)) + ((sign##wide)a >> (bits)))

#define SMELT_WIDENING(sign)                                                             \
  SMELT_HALF(16x8, 8x16, sign, low, 0, 1, 2, 3, 4, 5, 6, 7)                              \
  SMELT_HALF(16x8, 8x16, sign, high, 8, 9, 10, 11, 12, 13, 14, 15)                       \
  SMELT_HALF(32x4, 16x8, sign, low, 0, 1, 2, 3)                                          \
  SMELT_HALF(32x4, 16x8, sign, high, 4, 5, 6, 7)                                         \
  SMELT_HALF(64x2, 32x4, sign, low, 0, 1)                                                \
  SMELT_HALF(64x2, 32x4, sign, high, 2, 3)                                               \
  SMELT_PAIRWISE(16x8, 8x16, sign, 8)                                                    \
  SMELT_PAIRWISE(32x4, 16x8, sign, 16)                                                   \
  SMELT_UNARY(f32x4_convert_i32x4_##sign, sign##32x4, __builtin_convertvector(a, f32x4)) \
  SMELT_UNARY(f64x2_convert_low_i32x4_##sign, sign##32x4,                                \
              ((f64x2){a[SMELT_LANE(4, 0)], a[SMELT_LANE(4, 1)]}))
SMELT_WIDENING(s)
SMELT_WIDENING(u)

// ---- Floating point ----

#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define SMELT_MADD(fma, a, b, c) fma(a, b, c)
#else
#define SMELT_MADD(fma, a, b, c) ((a) * (b) + (c))
#endif

#define SMELT_FLOATS(shape, count, bits, fma)                                   \
  SMELT_BINARY(shape##_eq, shape, a == b)                                       \
  SMELT_BINARY(shape##_ne, shape, a != b)                                       \
  SMELT_BINARY(shape##_lt, shape, a < b)                                        \
  SMELT_BINARY(shape##_gt, shape, a > b)                                        \
  SMELT_BINARY(shape##_le, shape, a <= b)                                       \
  SMELT_BINARY(shape##_ge, shape, a >= b)                                       \
  SMELT_BINARY(shape##_add, shape, a + b)                                       \
  SMELT_BINARY(shape##_sub, shape, a - b)                                       \
  SMELT_BINARY(shape##_mul, shape, ROUNDED(v128, (v128)(a * b)))                \
  SMELT_BINARY(shape##_div, shape, ROUNDED(v128, (v128)(a / b)))                \
  SMELT_UNARY(shape##_neg, shape, -a)                                           \
  SMELT_UNARY(shape##_abs, bits, a << 1 >> 1)                                   \
  SMELT_BINARY(shape##_pmin, shape, SMELT_PICK(b < a, b, a))                    \
  SMELT_BINARY(shape##_pmax, shape, SMELT_PICK(a < b, b, a))                    \
  SMELT_BINARY(shape##_or_nan, shape, (a != a) | (b != b))                      \
  SMELT_BINARY(shape##_min, v128,                                               \
               SMELT_PICK(shape##_or_nan(a, b), shape##_add(a, b),              \
                          shape##_pmin(a, b) | shape##_pmin(b, a)))             \
  SMELT_BINARY(shape##_max, v128,                                               \
               SMELT_PICK(shape##_or_nan(a, b), shape##_add(a, b),              \
                          shape##_pmax(a, b) & shape##_pmax(b, a)))             \
  SMELT_HELPER v128 shape##_quiet(v128 a) {                                     \
    v128 one = shape##_splat(1);                                                \
    SMELT_HIDE(one);                                                            \
    return shape##_mul(a, one);                                                 \
  }                                                                             \
  SMELT_HELPER v128 shape##_relaxed_madd(v128 a, v128 b, v128 c) {              \
    shape result = {0};                                                         \
    for (int i = 0; i < (count); ++i) {                                         \
      result[i] = SMELT_MADD(fma, ((shape)a)[i], ((shape)b)[i], ((shape)c)[i]); \
    }                                                                           \
    return (v128)result;                                                        \
  }                                                                             \
  SMELT_HELPER v128 shape##_relaxed_nmadd(v128 a, v128 b, v128 c) {             \
    return shape##_relaxed_madd(shape##_neg(a), b, c);                          \
  }
SMELT_FLOATS(f32x4, 4, u32x4, __builtin_fmaf)
SMELT_FLOATS(f64x2, 2, u64x2, __builtin_fma)

// Lane by lane, which the compiler turns into one instruction where the host has it.
#define SMELT_EACH_LANE(action)                                                                  \
  SMELT_UNARY(                                                                                   \
      f32x4_##action, f32x4,                                                                     \
      ((f32x4){f32_##action(a[0]), f32_##action(a[1]), f32_##action(a[2]), f32_##action(a[3])})) \
  SMELT_UNARY(f64x2_##action, f64x2, ((f64x2){f64_##action(a[0]), f64_##action(a[1])}))
SMELT_EACH_LANE(ceil)
SMELT_EACH_LANE(floor)
SMELT_EACH_LANE(trunc)
SMELT_EACH_LANE(nearest)
SMELT_EACH_LANE(sqrt)

SMELT_UNARY(f32x4_demote_f64x2_zero, f64x2,
            i32x4_in_order((v128)(f32x4){(f32)a[0], (f32)a[1], 0, 0}))
SMELT_UNARY(f64x2_promote_low_f32x4, f32x4, ((f64x2){a[SMELT_LANE(4, 0)], a[SMELT_LANE(4, 1)]}))

#endif
