// The operations of <smelt/simde.h> lane by lane, for any processor and either order of bytes.
#ifndef SMELT_SIMD_LANES_H
#define SMELT_SIMD_LANES_H

#include <smelt/simd.h>

SMELT_HELPER s32 smelt_clamp(s32 value, s32 least, s32 greatest) {
  return value < least ? least : value > greatest ? greatest : value;
}

// `lane` is lane `i` of the result. In it, SMELT_A(i) and SMELT_B(i) are lanes of the operands.
#define SMELT_A(i) a[SMELT_LANE(sizeof a / sizeof a[0], i)]
#define SMELT_B(i) b[SMELT_LANE(sizeof b / sizeof b[0], i)]
#define SMELT_BY_LANES(name, from, to, count, lane)                               \
  SMELT_HELPER v128 name(v128 first, v128 second) {                               \
    from a = (from)first;                                                         \
    from b = (from)second;                                                        \
    to result = {0};                                                              \
    for (unsigned i = 0; i < (count); ++i) result[SMELT_LANE(count, i)] = (lane); \
    return (v128)result;                                                          \
  }

#define SMELT_BITMASK(shape, count)                                            \
  SMELT_HELPER u32 i##shape##_bitmask(v128 first) {                            \
    s##shape a = (s##shape)first;                                              \
    u32 mask = 0;                                                              \
    for (unsigned i = 0; i < (count); ++i) mask |= (u32)(SMELT_A(i) < 0) << i; \
    return mask;                                                               \
  }
SMELT_BITMASK(8x16, 16)
SMELT_BITMASK(16x8, 8)
SMELT_BITMASK(32x4, 4)
SMELT_BITMASK(64x2, 2)

#define SMELT_SATURATING(shape, wider, count, sign, least, greatest)         \
  SMELT_BY_LANES(i##shape##_add_sat_##sign, sign##shape, sign##shape, count, \
                 smelt_clamp(SMELT_A(i) + SMELT_B(i), least, greatest))      \
  SMELT_BY_LANES(i##shape##_sub_sat_##sign, sign##shape, sign##shape, count, \
                 smelt_clamp(SMELT_A(i) - SMELT_B(i), least, greatest))      \
  SMELT_BY_LANES(                                                            \
      i##shape##_narrow_i##wider##_##sign, s##wider, sign##shape, count,     \
      smelt_clamp(i < (count) / 2 ? SMELT_A(i) : SMELT_B(i - (count) / 2), least, greatest))
SMELT_SATURATING(8x16, 16x8, 16, s, INT8_MIN, INT8_MAX)
SMELT_SATURATING(8x16, 16x8, 16, u, 0, UINT8_MAX)
SMELT_SATURATING(16x8, 32x4, 8, s, INT16_MIN, INT16_MAX)
SMELT_SATURATING(16x8, 32x4, 8, u, 0, UINT16_MAX)

SMELT_BINARY(i8x16_avgr_u, u8x16, (a | b) - ((a ^ b) >> 1))
SMELT_BINARY(i16x8_avgr_u, u16x8, (a | b) - ((a ^ b) >> 1))

SMELT_BY_LANES(i8x16_swizzle, u8x16, u8x16, 16, SMELT_B(i) < 16 ? SMELT_A(SMELT_B(i)) : 0)
SMELT_BY_LANES(i16x8_q15mulr_sat_s, s16x8, s16x8, 8,
               smelt_clamp((SMELT_A(i) * SMELT_B(i) + 0x4000) >> 15, INT16_MIN, INT16_MAX))
SMELT_BY_LANES(i32x4_dot_i16x8_s, s16x8, u32x4, 4,
               (u32)(SMELT_A(2 * i) * SMELT_B(2 * i)) +
                   (u32)(SMELT_A(2 * i + 1) * SMELT_B(2 * i + 1)))

SMELT_HELPER v128 i8x16_popcnt(v128 first) {
  u8x16 a = (u8x16)first;
  a -= a >> 1 & 0x55;
  a = (a & 0x33) + (a >> 2 & 0x33);
  return (v128)((a + (a >> 4)) & 0x0f);
}

#endif
