// Accesses on a big-endian host, which swap their bytes. Part of <smelt/code.h>.
//
// A float is moved as an integer, since its swapped bytes may spell a signalling NaN. A v128 is its
// low half and then its high half, each in the host's order; <smelt/simd.h> finds the lanes in it.
#ifndef SMELT_BIG_ENDIAN_H
#define SMELT_BIG_ENDIAN_H

#define SMELT_ORDERED(type, value) type##_swapped(value)
#define u8_swapped(value) ((u8)(value))
#define u16_swapped __builtin_bswap16
#define u32_swapped __builtin_bswap32
#define u64_swapped __builtin_bswap64
SMELT_HELPER v128 v128_swapped(v128 a) { return (v128){u64_swapped(a[0]), u64_swapped(a[1])}; }

#define SMELT_SWAPPING(type, bits, to_value, to_bits)                                       \
  typedef bits##_in_memory type##_stored;                                                   \
  SMELT_HELPER type type##_decode(bits stored) { return to_value(bits##_swapped(stored)); } \
  SMELT_HELPER bits type##_encode(type value) { return bits##_swapped(to_bits(value)); }
SMELT_SWAPPING(u8, u8, , )
SMELT_SWAPPING(u16, u16, , )
SMELT_SWAPPING(u32, u32, , )
SMELT_SWAPPING(u64, u64, , )
SMELT_SWAPPING(v128, v128, , )
SMELT_SWAPPING(f32, u32, f32_reinterpret_i32, i32_reinterpret_f32)
SMELT_SWAPPING(f64, u64, f64_reinterpret_i64, i64_reinterpret_f64)

#define AT(type, pointer) type##_decode(*(volatile type##_stored*)(pointer))
#define SAFE(type, pointer) type##_decode(*(type##_stored*)(pointer))
#define STORE_SAFE(type, pointer, ...) (*(type##_stored*)(pointer) = type##_encode(__VA_ARGS__))
#define STORE_PINNED(type, pointer, ...) \
  (*(volatile type##_stored*)(pointer) = type##_encode(__VA_ARGS__))

// ---- Atomics ----

#define ATOMIC_LOAD(type, pointer) \
  type##_swapped(__atomic_load_n((volatile type##_atomic*)(pointer), __ATOMIC_SEQ_CST))
#define ATOMIC(action, type, pointer, value) type##_##action(pointer, (type)(value))

// `result` is the new value, from `old` and `value`.
#define SMELT_UPDATE(type, action, result)                                                      \
  SMELT_HELPER type type##_##action(void* pointer, type value) {                                \
    type##_atomic stored = __atomic_load_n((volatile type##_atomic*)pointer, __ATOMIC_RELAXED); \
    for (;;) {                                                                                  \
      type old = type##_swapped(stored);                                                        \
      if (__atomic_compare_exchange_n((volatile type##_atomic*)pointer, &stored,                \
                                      type##_swapped((type)(result)), true, __ATOMIC_SEQ_CST,   \
                                      __ATOMIC_RELAXED))                                        \
        return old;                                                                             \
    }                                                                                           \
  }
#define SMELT_UPDATES(type)                    \
  SMELT_UPDATE(type, store_n, value)           \
  SMELT_UPDATE(type, exchange_n, value)        \
  SMELT_UPDATE(type, fetch_add, old + value)   \
  SMELT_UPDATE(type, fetch_sub, old - value)   \
  SMELT_UPDATE(type, fetch_and, (old & value)) \
  SMELT_UPDATE(type, fetch_or, old | value)    \
  SMELT_UPDATE(type, fetch_xor, old ^ value)
SMELT_UPDATES(u8)
SMELT_UPDATES(u16)
SMELT_UPDATES(u32)
SMELT_UPDATES(u64)

#endif
