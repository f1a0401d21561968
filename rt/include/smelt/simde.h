// The SIMD operations that need the host's own instructions, through SIMDe. Its header is slow to
// parse, so only modules that use one of these include it. Other processors go lane by lane.
#ifndef SMELT_SIMDE_H
#define SMELT_SIMDE_H

#include <smelt/v256.h>

#if (defined(__x86_64__) || defined(__i386__) || defined(__AARCH64EL__)) && __STDC_HOSTED__

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#include <simde/wasm/simd128.h>
#pragma GCC diagnostic pop

SMELT_HELPER simde_v128_t to_simde(v128 value) {
  simde_v128_t result;
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
}

SMELT_HELPER v128 from_simde(simde_v128_t value) {
  v128 result;
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
}

#define SMELT_SIMDE_UNARY(name, theirs) \
  SMELT_UNARY(name, v128, from_simde(simde_wasm_##theirs(to_simde(a))))
#define SMELT_SIMDE_BINARY(name, theirs) \
  SMELT_BINARY(name, v128, from_simde(simde_wasm_##theirs(to_simde(a), to_simde(b))))

#define SMELT_SIMDE_BITMASK(shape) \
  SMELT_HELPER u32 shape##_bitmask(v128 a) { return simde_wasm_##shape##_bitmask(to_simde(a)); }
SMELT_SIMDE_BITMASK(i8x16)
SMELT_SIMDE_BITMASK(i16x8)
SMELT_SIMDE_BITMASK(i32x4)
SMELT_SIMDE_BITMASK(i64x2)

#define SMELT_SIMDE_SATURATING(shape, wider)                                   \
  SMELT_SIMDE_BINARY(i##shape##_add_sat_s, i##shape##_add_sat)                 \
  SMELT_SIMDE_BINARY(i##shape##_add_sat_u, u##shape##_add_sat)                 \
  SMELT_SIMDE_BINARY(i##shape##_sub_sat_s, i##shape##_sub_sat)                 \
  SMELT_SIMDE_BINARY(i##shape##_sub_sat_u, u##shape##_sub_sat)                 \
  SMELT_SIMDE_BINARY(i##shape##_avgr_u, u##shape##_avgr)                       \
  SMELT_SIMDE_BINARY(i##shape##_narrow_##wider##_s, i##shape##_narrow_##wider) \
  SMELT_SIMDE_BINARY(i##shape##_narrow_##wider##_u, u##shape##_narrow_##wider)
SMELT_SIMDE_SATURATING(8x16, i16x8)
SMELT_SIMDE_SATURATING(16x8, i32x4)

SMELT_SIMDE_BINARY(i8x16_swizzle, i8x16_swizzle)
SMELT_SIMDE_UNARY(i8x16_popcnt, i8x16_popcnt)
SMELT_SIMDE_BINARY(i16x8_q15mulr_sat_s, i16x8_q15mulr_sat)
SMELT_SIMDE_BINARY(i32x4_dot_i16x8_s, i32x4_dot_i16x8)

#else
#include <smelt/simd_lanes.h>
#endif

// ---- Saturating truncation ----

// AArch64 has these as instructions. Elsewhere SIMDe 0.8.2 gets some ranges wrong, or converts a
// lane that does not fit, which C leaves undefined. So each lane is brought into range first.
#if defined(SIMDE_ARM_NEON_A64V8_NATIVE)

SMELT_SIMDE_UNARY(i32x4_trunc_sat_f32x4_s, i32x4_trunc_sat_f32x4)
SMELT_SIMDE_UNARY(i32x4_trunc_sat_f32x4_u, u32x4_trunc_sat_f32x4)
SMELT_SIMDE_UNARY(i32x4_trunc_sat_f64x2_s_zero, i32x4_trunc_sat_f64x2_zero)
SMELT_SIMDE_UNARY(i32x4_trunc_sat_f64x2_u_zero, u32x4_trunc_sat_f64x2_zero)

#else

#if defined(SIMDE_X86_SSE2_NATIVE)
// The instruction gives the least integer for a NaN and for any overflow.
SMELT_UNARY(i32x4_trunc_sat_f32x4_s, f32x4,
            ((s32x4)_mm_cvttps_epi32(a) ^ (a >= 0x1p31F)) & (a == a))
#else
SMELT_UNARY(i32x4_trunc_sat_f32x4_s, f32x4,
            __builtin_convertvector((f32x4)((s32x4)a & (a > -0x1p31F) & (a < 0x1p31F)), s32x4) |
                ((a >= 0x1p31F) & INT32_MAX) | ((a <= -0x1p31F) & INT32_MIN))
#endif

SMELT_UNARY(i32x4_trunc_sat_f32x4_u, f32x4,
            __builtin_convertvector((f32x4)((s32x4)a & (a > 0) & (a < 0x1p32F)), u32x4) |
                (u32x4)(a >= 0x1p32F))

// A NaN becomes zero.
SMELT_HELPER f64x2 f64x2_clamp(f64x2 a, f64 least, f64 greatest) {
  v128 number = (v128)a & (v128)(a == a);
  return (f64x2)f64x2_pmin(f64x2_pmax(number, f64x2_splat(least)), f64x2_splat(greatest));
}

#define SMELT_TRUNCATE_F64X2(sign, least, greatest)                                          \
  SMELT_HELPER v128 i32x4_trunc_sat_f64x2_##sign##_zero(v128 a) {                            \
    f64x2 lanes = f64x2_clamp((f64x2)a, least, greatest);                                    \
    return i32x4_in_order((v128)(sign##32x4){(sign##32)lanes[0], (sign##32)lanes[1], 0, 0}); \
  }
SMELT_TRUNCATE_F64X2(s, INT32_MIN, INT32_MAX)
SMELT_TRUNCATE_F64X2(u, 0, UINT32_MAX)

#endif

// ---- Two vectors side by side: AVX2's instructions work on each half, as these have to ----

#if defined(SIMDE_X86_AVX2_NATIVE)
#define SMELT_AVX2(name, theirs) \
  SMELT_BINARY_X2(name, u64x2, _mm256_##theirs((__m256i)a, (__m256i)b))

// An index of 16 or more gets its top bit set, which selects zero.
SMELT_BINARY_X2(i8x16_swizzle, u64x2,
                _mm256_shuffle_epi8((__m256i)a,
                                    _mm256_adds_epu8((__m256i)b, _mm256_set1_epi8(0x70))))
SMELT_UNARY_X2(i32x4_trunc_sat_f32x4_s, f32x4,
               ((s32x4_x2)_mm256_cvttps_epi32(a) ^ (a >= 0x1p31F)) & (a == a))
#else
#define SMELT_AVX2(name, theirs) SMELT_BINARY_BY_HALVES(name)
SMELT_BINARY_BY_HALVES(i8x16_swizzle)
SMELT_UNARY_BY_HALVES(i32x4_trunc_sat_f32x4_s)
#endif

#define SMELT_SATURATING_X2(shape, bits, wider, wider_bits)     \
  SMELT_AVX2(shape##_add_sat_s, adds_epi##bits)                 \
  SMELT_AVX2(shape##_add_sat_u, adds_epu##bits)                 \
  SMELT_AVX2(shape##_sub_sat_s, subs_epi##bits)                 \
  SMELT_AVX2(shape##_sub_sat_u, subs_epu##bits)                 \
  SMELT_AVX2(shape##_avgr_u, avg_epu##bits)                     \
  SMELT_AVX2(shape##_narrow_##wider##_s, packs_epi##wider_bits) \
  SMELT_AVX2(shape##_narrow_##wider##_u, packus_epi##wider_bits)
SMELT_SATURATING_X2(i8x16, 8, i16x8, 16)
SMELT_SATURATING_X2(i16x8, 16, i32x4, 32)
SMELT_AVX2(i32x4_dot_i16x8_s, madd_epi16)

SMELT_UNARY_BY_HALVES(i8x16_popcnt)
SMELT_BINARY_BY_HALVES(i16x8_q15mulr_sat_s)
SMELT_UNARY_BY_HALVES(i32x4_trunc_sat_f32x4_u)
SMELT_UNARY_BY_HALVES(i32x4_trunc_sat_f64x2_s_zero)
SMELT_UNARY_BY_HALVES(i32x4_trunc_sat_f64x2_u_zero)

// ---- Relaxed SIMD: x86's own instruction where it differs from the strict operation ----

#if defined(SIMDE_X86_SSSE3_NATIVE)

SMELT_BINARY(i8x16_relaxed_swizzle, __m128i, _mm_shuffle_epi8(a, b))
SMELT_BINARY(i16x8_relaxed_q15mulr_s, __m128i, _mm_mulhrs_epi16(a, b))
SMELT_BINARY(i16x8_relaxed_dot_i8x16_i7x16_s, __m128i, _mm_maddubs_epi16(b, a))
SMELT_UNARY(i32x4_relaxed_trunc_f32x4_s, __m128, _mm_cvttps_epi32(a))
SMELT_UNARY(i32x4_relaxed_trunc_f64x2_s_zero, __m128d, _mm_cvttpd_epi32(a))

#else

#define i8x16_relaxed_swizzle i8x16_swizzle
#define i16x8_relaxed_q15mulr_s i16x8_q15mulr_sat_s
#define i32x4_relaxed_trunc_f32x4_s i32x4_trunc_sat_f32x4_s
#define i32x4_relaxed_trunc_f64x2_s_zero i32x4_trunc_sat_f64x2_s_zero

SMELT_BINARY(i16x8_relaxed_dot_i8x16_i7x16_s, u16x8,
             i16x8_add_sat_s((v128)(((s16x8)(a << 8) >> 8) * ((s16x8)(b << 8) >> 8)),
                             (v128)(((s16x8)a >> 8) * ((s16x8)b >> 8))))

#endif

SMELT_HELPER v128 i32x4_relaxed_dot_i8x16_i7x16_add_s(v128 a, v128 b, v128 c) {
  return i32x4_add(i32x4_dot_i16x8_s(i16x8_relaxed_dot_i8x16_i7x16_s(a, b), i16x8_splat(1)), c);
}

#endif
