// Keeps floats out of the x87 unit of 32-bit x86, which makes a signalling NaN quiet when it merely
// loads it. Part of <smelt/code.h>.
#ifndef SMELT_WITHOUT_X87_H
#define SMELT_WITHOUT_X87_H

#if !defined(__clang__)
#error "gcc moves floats through x87 on 32-bit x86, even with -mfpmath=sse; use clang or zig cc"
#elif !defined(__SSE2_MATH__)
#error "32-bit x86 needs -msse2 -mfpmath=sse, or its floats would be x87's"
#elif !defined(SMELT_PORTABLE)
#error "this C would return floats through x87; translate the module with --bounds=explicit"
#endif

// This convention returns a float in an SSE register.
#define SMELT_RESULT(type) type __attribute__((regcall))

// A smelt_func has C's convention, which returns in x87. So an instance also leaves the bits in the
// thread's state. Its caller takes those if they are what x87 was given, and not a host's result.
#define SMELT_SENT(type, value) \
  (__builtin_memcpy(&smelt_thread.float_result, &(type){value}, sizeof(type)), (value))
#define SMELT_RECEIVED(type, call) (smelt_thread.float_result = 0, type##_received(call))

#define SMELT_RECEIVING(type, bits, quiet)                                                    \
  SMELT_HELPER SMELT_RESULT(type) type##_received(type returned) {                            \
    union {                                                                                   \
      bits word;                                                                              \
      type value;                                                                             \
    } sent = {(bits)smelt_thread.float_result}, got = {.value = returned};                    \
    return returned != returned && (sent.word | (quiet)) == got.word ? sent.value : returned; \
  }
SMELT_RECEIVING(f32, u32, 1U << 22)
SMELT_RECEIVING(f64, u64, 1ULL << 51)

// ---- 64-bit integers, which SSE2 cannot convert here ----

// The sum of the halves is rounded once.
SMELT_HELPER SMELT_RESULT(f64) f64_convert_i64_s(u64 a) {
  return (f64)(s32)(a >> 32) * 0x1p32 + (f64)(u32)a;
}
SMELT_HELPER SMELT_RESULT(f64) f64_convert_i64_u(u64 a) {
  return (f64)(u32)(a >> 32) * 0x1p32 + (f64)(u32)a;
}

// `a` is in the range of s64 or u64.
SMELT_HELPER u64 smelt_truncate_64(f64 a) {
  f64 size = __builtin_fabs(a);
  u32 high = (u32)(size * 0x1p-32);
  u64 whole = (u64)high << 32 | (u32)(size - (f64)high * 0x1p32);
  return a < 0 ? -whole : whole;
}

#endif
