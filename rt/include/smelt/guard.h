// Accesses that leave their bounds checks to guard pages.
//
// Such an access has to touch all its bytes, at its place in the program, or the trap is lost.
// `volatile` gives the place: the access is made once, and in order with the others. It does not
// give the bytes. A compiler may fold a volatile load into the instruction that uses its value, and
// a masked instruction does not fault on the lanes that it leaves out.
//
// So a loaded value passes through an empty `asm` that takes it in a register. The compiler may not
// look inside, so it has to assume that every bit is used, and the load is the only source of those
// bits. The `asm` is the load's one use, so there is no other instruction to fold it into. If the
// value is not wanted the `asm` goes, and the load stays with no use at all.
//
// A store needs nothing of the kind. A masked store leaves some bytes as they were, so it can stand
// for a whole one only if the compiler knows what they hold. It learns that from no volatile
// access, and any other access to the same bytes proves that they are in bounds.
#ifndef SMELT_GUARD_H
#define SMELT_GUARD_H

#include <smelt/code.h>

#if !SMELT_HAS_GUARD_PAGES
#error \
    "guard pages need a 64-bit target that smelt knows; translate the module with --bounds=explicit"
#endif

// An integer can reach a masked instruction only where the processor has them. Elsewhere it is left
// free to be an operand in memory, which is always read in full.
#if defined(__AVX512F__) || defined(__APX_F__) || defined(__ARM_FEATURE_SVE) || \
    defined(__riscv_vector) || defined(__s390x__) || defined(__powerpc64__)
#define SMELT_WHOLE_INTEGER(value) __asm__("" : "+r"(value))
#else
#define SMELT_WHOLE_INTEGER(value) (void)0
#endif

// The result is what the load is extended to, so that doing so takes no further instruction.
#if SMELT_BIG_ENDIAN
#define SMELT_LOAD(type, result, hide)                              \
  SMELT_HELPER result type##_load(const u8* pointer) {              \
    type##_stored stored = *(const volatile type##_stored*)pointer; \
    hide(stored);                                                   \
    return type##_decode(stored);                                   \
  }
#else
#define SMELT_LOAD(type, result, hide)                         \
  SMELT_HELPER result type##_load(const u8* pointer) {         \
    result value = *(const volatile type##_in_memory*)pointer; \
    hide(value);                                               \
    return value;                                              \
  }
#endif
SMELT_LOAD(u8, u32, SMELT_WHOLE_INTEGER)
SMELT_LOAD(u16, u32, SMELT_WHOLE_INTEGER)
SMELT_LOAD(u32, u32, SMELT_WHOLE_INTEGER)
SMELT_LOAD(u64, u64, SMELT_WHOLE_INTEGER)
SMELT_LOAD(f32, f32, SMELT_HIDE)
SMELT_LOAD(f64, f64, SMELT_HIDE)
SMELT_LOAD(v128, v128, SMELT_HIDE)

// The translator writes AT instead where it can show that all of an integer is needed in any case.
// Its emit/whole.h has the argument.
#define LOAD(type, pointer) type##_load(pointer)

// Without optimisation nothing is inlined, and a scalar becomes a lane only inside a helper, which
// is passed its whole value. So there, and in the functions that the translator leaves unoptimised,
// AT is enough for a scalar.
#ifndef __OPTIMIZE__
#define u8_load(pointer) AT(u8, pointer)
#define u16_load(pointer) AT(u16, pointer)
#define u32_load(pointer) AT(u32, pointer)
#define u64_load(pointer) AT(u64, pointer)
#define f32_load(pointer) AT(f32, pointer)
#define f64_load(pointer) AT(f64, pointer)
#endif

// The same in memory 0. The argument is an address plus an offset, and is left bare so that each is
// added to the pointer in turn, and their sum cannot wrap.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define U8(place) LOAD(u8, mem + place)
#define U16(place) LOAD(u16, mem + place)
#define U32(place) LOAD(u32, mem + place)
#define U64(place) LOAD(u64, mem + place)
#define F32(place) LOAD(f32, mem + place)
#define F64(place) LOAD(f64, mem + place)
#define V128(place) LOAD(v128, mem + place)
// NOLINTEND(bugprone-macro-parentheses)

// A store that may fault must write all its bytes or none. x86-64 sees to that. On other processors
// one that straddles the end of memory may write its first part, so its last byte is read first.
#ifdef __x86_64__
#define STORE_CHECKED(type, pointer, ...) (AT(type, pointer) = (__VA_ARGS__))
#else
#define STORE_CHECKED(type, pointer, ...)                                 \
  do {                                                                    \
    u8* store_pointer = (pointer);                                        \
    type store_value = (__VA_ARGS__);                                     \
    if (sizeof(type) > 1) (void)AT(u8, store_pointer + sizeof(type) - 1); \
    STORE_PINNED(type, store_pointer, store_value);                       \
  } while (0)
#endif

// For C that was checked in when STORE began with the type.
#define STORE_u16(...) STORE_CHECKED(u16, __VA_ARGS__)
#define STORE_u32(...) STORE_CHECKED(u32, __VA_ARGS__)
#define STORE_u64(...) STORE_CHECKED(u64, __VA_ARGS__)
#define STORE_f32(...) STORE_CHECKED(f32, __VA_ARGS__)
#define STORE_f64(...) STORE_CHECKED(f64, __VA_ARGS__)
#define STORE_v128(...) STORE_CHECKED(v128, __VA_ARGS__)

#endif
