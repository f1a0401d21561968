// Scalar operations that are not a C operator (specification, section 4.3). Part of <smelt/code.h>.
//
// Arithmetic here may hand back a signalling NaN where the compiler folds it away. The translator
// adds a `quiet` wherever that could be seen; see passes/quiet_nans.cc.
#ifndef SMELT_NUMERIC_H
#define SMELT_NUMERIC_H

// ---- select ----

// A guest may select on a secret, so this must not become a branch. Clang is told that it cannot
// predict the condition. Other compilers, and clang where the processor may have no conditional
// move, are given a mask that they cannot see through.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define SMELT_SELECT(type)                                         \
  SMELT_HELPER type type##_select(type a, type b, u32 condition) { \
    return __builtin_unpredictable(condition != 0) ? a : b;        \
  }
#else
#define SMELT_SELECT(type)                                         \
  SMELT_HELPER type type##_select(type a, type b, u32 condition) { \
    type mask = -(type)(condition != 0);                           \
    __asm__("" : "+r"(mask));                                      \
    return b ^ ((a ^ b) & mask);                                   \
  }
#endif
SMELT_SELECT(u32)
SMELT_SELECT(u64)

// No processor has a conditional move for all of its floats, and a compiler sees through a choice
// between their bits. So they take a mask, mixed with a hidden zero. That does not depend on the
// condition, so a loop can still be vectorised.
#define SMELT_SELECT_BITS(type)                                         \
  SMELT_HELPER type type##_select_bits(type a, type b, u32 condition) { \
    type zero = 0;                                                      \
    __asm__("" : "+r"(zero));                                           \
    return b ^ ((a ^ b) & (zero - (condition != 0)));                   \
  }
SMELT_SELECT_BITS(u32)
SMELT_SELECT_BITS(u64)

// The choice is hidden, or gcc 12 may apply the mask to the pointers themselves, and crash.
SMELT_HELPER ref ref_select(ref a, ref b, u32 condition) {
  uintptr_t chosen = (uintptr_t)u64_select((uintptr_t)a, (uintptr_t)b, condition);
  __asm__("" : "+r"(chosen));
  return (ref)chosen;  // NOLINT(performance-no-int-to-ptr)
}

SMELT_HELPER v128 v128_select(v128 a, v128 b, u32 condition) {
  u64 mask = -(u64)(condition != 0);
  __asm__("" : "+r"(mask));
  return b ^ ((a ^ b) & (v128){mask, mask});
}

// ---- Integers ----

#define SMELT_INTEGER(N, suffix)                                                          \
  SMELT_HELPER u##N i##N##_clz(u##N a) { return a ? (u##N)__builtin_clz##suffix(a) : N; } \
  SMELT_HELPER u##N i##N##_ctz(u##N a) { return a ? (u##N)__builtin_ctz##suffix(a) : N; } \
  SMELT_HELPER u##N i##N##_popcnt(u##N a) { return (u##N)__builtin_popcount##suffix(a); } \
  SMELT_HELPER u##N i##N##_div_u(u##N a, u##N b) {                                        \
    if (SMELT_UNLIKELY(b == 0)) smelt_trap(SMELT_TRAP_DIVIDE_BY_ZERO);                    \
    return a / b;                                                                         \
  }                                                                                       \
  SMELT_HELPER u##N i##N##_rem_u(u##N a, u##N b) {                                        \
    if (SMELT_UNLIKELY(b == 0)) smelt_trap(SMELT_TRAP_DIVIDE_BY_ZERO);                    \
    return a % b;                                                                         \
  }                                                                                       \
  SMELT_HELPER u##N i##N##_div_s(u##N a, u##N b) {                                        \
    if (SMELT_UNLIKELY(b == 0)) smelt_trap(SMELT_TRAP_DIVIDE_BY_ZERO);                    \
    if (SMELT_UNLIKELY((s##N)b == -1 && (s##N)a == INT##N##_MIN)) {                       \
      smelt_trap(SMELT_TRAP_INTEGER_OVERFLOW);                                            \
    }                                                                                     \
    return (u##N)((s##N)a / (s##N)b);                                                     \
  }                                                                                       \
  SMELT_HELPER u##N i##N##_rem_s(u##N a, u##N b) {                                        \
    if (SMELT_UNLIKELY(b == 0)) smelt_trap(SMELT_TRAP_DIVIDE_BY_ZERO);                    \
    return SMELT_UNLIKELY((s##N)b == -1) ? 0 : (u##N)((s##N)a % (s##N)b);                 \
  }
SMELT_INTEGER(32, )
SMELT_INTEGER(64, ll)

#ifdef __clang__
#define i32_rotl __builtin_rotateleft32
#define i32_rotr __builtin_rotateright32
#define i64_rotl __builtin_rotateleft64
#define i64_rotr __builtin_rotateright64
#else
SMELT_HELPER u32 i32_rotl(u32 a, u32 b) { return a << (b & 31) | a >> (-b & 31); }
SMELT_HELPER u32 i32_rotr(u32 a, u32 b) { return a >> (b & 31) | a << (-b & 31); }
SMELT_HELPER u64 i64_rotl(u64 a, u64 b) { return a << (b & 63) | a >> (-b & 63); }
SMELT_HELPER u64 i64_rotr(u64 a, u64 b) { return a >> (b & 63) | a << (-b & 63); }
#endif

// Keeps an integer out of the lanes of a vector. The translator's emit/recurrences.h says where.
#define SMELT_SCALAR(variable) __asm__("" : "+r"(variable))

// ---- Wide arithmetic ----

#if defined(__SIZEOF_INT128__) && !defined(SMELT_PORTABLE_INT128)

__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 s128;

SMELT_HELPER u128 i128_make(u64 low, u64 high) { return (u128)high << 64 | low; }
SMELT_HELPER u64 i128_low(u128 a) { return (u64)a; }
SMELT_HELPER u64 i128_high(u128 a) { return (u64)(a >> 64); }
SMELT_HELPER u128 i128_add(u128 a, u128 b) { return a + b; }
SMELT_HELPER u128 i128_sub(u128 a, u128 b) { return a - b; }
SMELT_HELPER u128 i128_mul_u(u64 a, u64 b) { return (u128)a * b; }
SMELT_HELPER u128 i128_mul_s(u64 a, u64 b) { return (u128)((s128)(s64)a * (s64)b); }

#else

typedef struct {
  u64 low, high;
} u128;

SMELT_HELPER u128 i128_make(u64 low, u64 high) { return (u128){low, high}; }
SMELT_HELPER u64 i128_low(u128 a) { return a.low; }
SMELT_HELPER u64 i128_high(u128 a) { return a.high; }

SMELT_HELPER u128 i128_add(u128 a, u128 b) {
  u64 low = a.low + b.low;
  return i128_make(low, a.high + b.high + (low < a.low));
}

SMELT_HELPER u128 i128_sub(u128 a, u128 b) {
  return i128_make(a.low - b.low, a.high - b.high - (a.low < b.low));
}

SMELT_HELPER u128 i128_mul_u(u64 a, u64 b) {
  u64 first = (a >> 32) * (u32)b + ((u64)(u32)a * (u32)b >> 32);
  u64 second = (b >> 32) * (u32)a + (u32)first;
  return i128_make(a * b, (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32));
}

// Read as unsigned, a negative factor is 2^64 too large.
SMELT_HELPER u128 i128_mul_s(u64 a, u64 b) {
  u128 product = i128_mul_u(a, b);
  product.high -= (b & -(a >> 63)) + (a & -(b >> 63));
  return product;
}

#endif

// ---- Floating point ----

// Hides a value from the optimiser, at no cost.
#if defined(__x86_64__)
#define SMELT_HIDE(value) __asm__("" : "+v"(value))
#elif defined(__i386__)
#define SMELT_HIDE(value) __asm__("" : "+x"(value))
#elif defined(__aarch64__) && defined(__ARM_FP)
#define SMELT_HIDE(value) __asm__("" : "+w"(value))
#else
#define SMELT_HIDE(value) __asm__("" : "+m"(value))
#endif

// A product has to be rounded before it is added to. Under -ffp-contract=fast clang ignores the
// pragma that says so, and no macro tells. So products pass through an exclusive or with a hidden
// zero, unless the build promises with SMELT_FP_CONTRACT_OFF that it uses -ffp-contract=off.
#if defined(__clang__) && !defined(SMELT_FP_CONTRACT_OFF)
#define SMELT_ROUNDING(type, bits)                             \
  SMELT_HELPER SMELT_RESULT(type) type##_rounded(type value) { \
    type zero = {0};                                           \
    SMELT_HIDE(zero);                                          \
    bits a;                                                    \
    bits b;                                                    \
    __builtin_memcpy(&a, &value, sizeof a);                    \
    __builtin_memcpy(&b, &zero, sizeof b);                     \
    a ^= b;                                                    \
    __builtin_memcpy(&value, &a, sizeof a);                    \
    return value;                                              \
  }
SMELT_ROUNDING(f32, u32)
SMELT_ROUNDING(f64, u64)
SMELT_ROUNDING(v128, v128)
#define ROUNDED(type, product) type##_rounded(product)
#else
#define ROUNDED(type, product) (product)
#endif

#define SMELT_FLOAT(N, suffix)                                                                  \
  SMELT_HELPER SMELT_RESULT(f##N) f##N##_reinterpret_i##N(u##N a) {                             \
    return (union {                                                                             \
             u##N bits;                                                                         \
             f##N value;                                                                        \
           }){.bits = a}                                                                        \
        .value;                                                                                 \
  }                                                                                             \
  SMELT_HELPER u##N i##N##_reinterpret_f##N(f##N a) {                                           \
    return (union {                                                                             \
             f##N value;                                                                        \
             u##N bits;                                                                         \
           }){.value = a}                                                                       \
        .bits;                                                                                  \
  }                                                                                             \
  SMELT_HELPER SMELT_RESULT(f##N) f##N##_select(f##N a, f##N b, u32 condition) {                \
    return f##N##_reinterpret_i##N(                                                             \
        u##N##_select_bits(i##N##_reinterpret_f##N(a), i##N##_reinterpret_f##N(b), condition)); \
  }                                                                                             \
  SMELT_HELPER SMELT_RESULT(f##N) f##N##_quiet(f##N a) {                                        \
    f##N one = 1;                                                                               \
    SMELT_HIDE(one);                                                                            \
    return a * one;                                                                             \
  }                                                                                             \
  SMELT_HELPER SMELT_RESULT(f##N) f##N##_abs(f##N a) { return __builtin_fabs##suffix(a); }      \
  SMELT_HELPER SMELT_RESULT(f##N) f##N##_sqrt(f##N a) { return __builtin_sqrt##suffix(a); }     \
  SMELT_HELPER SMELT_RESULT(f##N) f##N##_copysign(f##N a, f##N b) {                             \
    return __builtin_copysign##suffix(a, b);                                                    \
  }                                                                                             \
  /* Taking the lesser both ways round settles the signs of equal zeros. */                     \
  SMELT_HELPER SMELT_RESULT(f##N) f##N##_min(f##N a, f##N b) {                                  \
    if (SMELT_UNLIKELY(__builtin_isunordered(a, b))) return a + b;                              \
    return f##N##_reinterpret_i##N(i##N##_reinterpret_f##N(a < b ? a : b) |                     \
                                   i##N##_reinterpret_f##N(b < a ? b : a));                     \
  }                                                                                             \
  SMELT_HELPER SMELT_RESULT(f##N) f##N##_max(f##N a, f##N b) {                                  \
    if (SMELT_UNLIKELY(__builtin_isunordered(a, b))) return a + b;                              \
    return f##N##_reinterpret_i##N(i##N##_reinterpret_f##N(a > b ? a : b) &                     \
                                   i##N##_reinterpret_f##N(b > a ? b : a));                     \
  }
SMELT_FLOAT(32, f)
SMELT_FLOAT(64, )

// The C library's functions would return through x87, or there may be none. From `whole` on every
// value is an integer, so adding that rounds to the nearest.
#if (defined(__i386__) && !defined(__SSE4_1__)) || defined(SMELT_FREESTANDING)
#define SMELT_TO_WHOLE(type, suffix, whole)                                         \
  SMELT_HELPER SMELT_RESULT(type) type##_nearest(type a) {                          \
    if (!(type##_abs(a) < (whole))) return type##_quiet(a);                         \
    return type##_copysign(type##_abs(a) + (whole) - (whole), a);                   \
  }                                                                                 \
  SMELT_HELPER SMELT_RESULT(type) type##_floor(type a) {                            \
    type nearest = type##_nearest(a);                                               \
    return nearest > a ? nearest - 1 : nearest;                                     \
  }                                                                                 \
  SMELT_HELPER SMELT_RESULT(type) type##_ceil(type a) { return -type##_floor(-a); } \
  SMELT_HELPER SMELT_RESULT(type) type##_trunc(type a) {                            \
    return type##_copysign(type##_floor(type##_abs(a)), a);                         \
  }
#else
#define SMELT_TO_WHOLE(type, suffix, whole)                                                   \
  SMELT_HELPER SMELT_RESULT(type) type##_ceil(type a) { return __builtin_ceil##suffix(a); }   \
  SMELT_HELPER SMELT_RESULT(type) type##_floor(type a) { return __builtin_floor##suffix(a); } \
  SMELT_HELPER SMELT_RESULT(type) type##_trunc(type a) { return __builtin_trunc##suffix(a); } \
  SMELT_HELPER SMELT_RESULT(type) type##_nearest(type a) { return __builtin_nearbyint##suffix(a); }
#endif
SMELT_TO_WHOLE(f32, f, 0x1p23F)
SMELT_TO_WHOLE(f64, , 0x1p52)

#define SMELT_TO_I32(sign, a) ((u32)(sign##32)(a))
#ifdef __i386__
#define SMELT_TO_I64(sign, a) smelt_truncate_64(a)
#else
#define SMELT_TO_I64(sign, a) ((u64)(sign##64)(a))
#define f64_convert_i64_s(a) ((f64)(s64)(a))
#define f64_convert_i64_u(a) ((f64)(u64)(a))
#endif

// A cast would use x87, or on some PowerPC emulators round twice.
#if defined(__i386__) || defined(__powerpc__)
// Bits that an f64 has no room for become one that it has, so that only the last step rounds.
SMELT_HELPER SMELT_RESULT(f32) f32_convert_i64_u(u64 a) {
  if (a >> 53) a = (a | ((a & 0x7ff) + 0x7ff)) & ~(u64)0x7ff;
  return (f32)f64_convert_i64_u(a);
}
SMELT_HELPER SMELT_RESULT(f32) f32_convert_i64_s(u64 a) {
  return (s64)a < 0 ? -f32_convert_i64_u(-a) : f32_convert_i64_u(a);
}
#else
#define f32_convert_i64_s(a) ((f32)(s64)(a))
#define f32_convert_i64_u(a) ((f32)(u64)(a))
#endif

// `below` and `above` are the nearest values of the source type that are out of range.
#define SMELT_TRUNCATE(N, from, sign, below, above, least, greatest)                    \
  SMELT_HELPER u##N i##N##_trunc_##from##_##sign(from a) {                              \
    if (SMELT_UNLIKELY(!(a > (below) && a < (above)))) {                                \
      smelt_trap(a != a ? SMELT_TRAP_INVALID_CONVERSION : SMELT_TRAP_INTEGER_OVERFLOW); \
    }                                                                                   \
    return SMELT_TO_I##N(sign, a);                                                      \
  }                                                                                     \
  SMELT_HELPER u##N i##N##_trunc_sat_##from##_##sign(from a) {                          \
    if (SMELT_LIKELY(a > (below) && a < (above))) return SMELT_TO_I##N(sign, a);        \
    if (a != a) return 0;                                                               \
    return a < 0 ? (u##N)(least) : (u##N)(greatest);                                    \
  }
SMELT_TRUNCATE(32, f32, s, -0x1.000002p31F, 0x1p31F, INT32_MIN, INT32_MAX)
SMELT_TRUNCATE(32, f64, s, -0x1.00000002p31, 0x1p31, INT32_MIN, INT32_MAX)
SMELT_TRUNCATE(64, f32, s, -0x1.000002p63F, 0x1p63F, INT64_MIN, INT64_MAX)
SMELT_TRUNCATE(64, f64, s, -0x1.0000000000001p63, 0x1p63, INT64_MIN, INT64_MAX)
SMELT_TRUNCATE(32, f32, u, -1.0F, 0x1p32F, 0, UINT32_MAX)
SMELT_TRUNCATE(32, f64, u, -1.0, 0x1p32, 0, UINT32_MAX)
SMELT_TRUNCATE(64, f32, u, -1.0F, 0x1p64F, 0, UINT64_MAX)
SMELT_TRUNCATE(64, f64, u, -1.0, 0x1p64, 0, UINT64_MAX)

#endif
