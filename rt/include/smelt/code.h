// The vocabulary of generated code: short type names, accesses, calls and the stack check. Its
// names have no prefix, so nothing but generated code includes it.
#ifndef SMELT_CODE_H
#define SMELT_CODE_H

// ---- What the compiler must and must not do ----

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "-ffast-math and its parts change results; WebAssembly needs exact IEEE 754 arithmetic"
#endif
#if !defined(__GNUC__) && !defined(__clang__)
#error "this C needs the extensions of gcc or clang; on Windows, clang-cl has them"
#endif
#if __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16
#error "x87 floating point and its like keep excess precision; on x86, use -msse2 -mfpmath=sse"
#endif
#if __CHAR_BIT__ != 8 || __SIZEOF_INT__ != 4 || __SIZEOF_POINTER__ < 4
#error "this C needs bytes of 8 bits, an int of 32, and pointers of at least 32"
#endif
#if __FLT_MANT_DIG__ != 24 || __DBL_MANT_DIG__ != 53 || !__FLT_HAS_DENORM__ || !__DBL_HAS_DENORM__
#error "float and double must be IEEE 754's binary32 and binary64, with denormals"
#endif
#if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ && __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__) || \
    (defined(__FLOAT_WORD_ORDER__) && __FLOAT_WORD_ORDER__ != __BYTE_ORDER__)
#error "integers and floats must both be little-endian or both big-endian"
#endif
#if (defined(__mips__) && !defined(__mips_nan2008)) || defined(__hppa__) || defined(__sh__)
#error "this machine marks quiet NaNs the other way round; on MIPS, use -mnan=2008"
#endif
#if defined(__arm__) && defined(__ARM_NEON)
#error "NEON flushes denormals to zero on 32-bit Arm; compile this file with -mfpu=vfpv3-d16"
#endif

// The warnings turned off here are about the guest's logic, not the translation's.
#ifdef __clang__
#if !defined(__x86_64__) && !defined(__aarch64__)  // clang may not have float_control here
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma clang fp reassociate(off)
#endif
#pragma float_control(precise, on)
#pragma clang fp contract(off)
#pragma clang diagnostic ignored "-Winfinite-recursion"
#pragma clang diagnostic ignored "-Wself-assign"
#pragma clang diagnostic ignored "-Wtautological-compare"
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#pragma clang diagnostic ignored "-Wxor-used-as-pow"
#else
#pragma GCC optimize("fp-contract=off")
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#pragma GCC diagnostic ignored "-Woverflow"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
#pragma GCC diagnostic ignored "-Wmisleading-indentation"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
// A description ends with the last member that its version has.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#include <smelt/module.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef float f32;
typedef double f64;
typedef smelt_v128 v128;
typedef void* ref;

// Helpers leave no frames of their own in debug information.
#ifdef __clang__
#define SMELT_HELPER static inline __attribute__((unused, nodebug))
#else
#define SMELT_HELPER static inline __attribute__((unused))
#endif

#define SMELT_EXPECT(value, usual) __builtin_expect(value, usual)

#define SMELT_UNUSED __attribute__((unused))

#ifdef __clang__
#define SMELT_UNOPTIMIZED __attribute__((noinline, optnone))
#else
#define SMELT_UNOPTIMIZED __attribute__((noinline, optimize("O0")))
#endif

// For code that runs only when a check fails.
#define SMELT_FALLBACK SMELT_UNOPTIMIZED __attribute__((cold))

#ifdef __clang__
#define SMELT_ROLLED_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)") for (;;)
#else
#define SMELT_ROLLED_LOOP for (;;)
#endif

// Portable C marks where a float is returned: by one of its own functions, to another instance or
// the host, and from them.
#ifdef __i386__
#include <smelt/without_x87.h>
#else
#define SMELT_RESULT(type) type
#define SMELT_SENT(type, value) (value)
#define SMELT_RECEIVED(type, call) (call)
#endif

#include <smelt/numeric.h>

// ---- The stack ----

SMELT_HELPER __attribute__((always_inline)) uintptr_t smelt_stack_pointer(void) {
  uintptr_t pointer;
#if defined(__x86_64__) && !defined(__ILP32__)
  __asm__ volatile("{movq %%rsp, %0|mov %0, rsp}" : "=r"(pointer));
#elif defined(__aarch64__)
  __asm__ volatile("mov %0, sp" : "=r"(pointer));
#else
  pointer = (uintptr_t)__builtin_frame_address(0);
#endif
  return pointer;
}

// The translator estimates frames for optimised code; see passes/stack.cc.
#ifdef __OPTIMIZE__
#define SMELT_FRAME(bytes) ((uintptr_t)(bytes))
#else
#define SMELT_FRAME(bytes) ((uintptr_t)(bytes) * 3)
#endif

// The most that the translator lets a call use before it checks. Two such amounts can pile up. With
// no system, the runtime's reserve is too small for them, so each check allows for them.
#ifndef SMELT_UNCHECKED_STACK
#define SMELT_UNCHECKED_STACK (32 << 10)
#endif
#ifdef SMELT_FREESTANDING
#define SMELT_MARGIN (2 * SMELT_UNCHECKED_STACK)
#else
#define SMELT_MARGIN 0
#endif

#define SMELT_CHECK_STACK(bytes)                                                            \
  if (SMELT_UNLIKELY(                                                                       \
          smelt_stack_pointer() < smelt_thread.stack_limit ||                               \
          ((bytes) + SMELT_MARGIN > 0 && smelt_stack_pointer() - smelt_thread.stack_limit < \
                                             SMELT_FRAME((bytes) + SMELT_MARGIN))))         \
  smelt_trap(SMELT_TRAP_STACK_EXHAUSTED)

// Where a call enters an instance, which may be on any stack.
#define SMELT_FIND_STACK_IN(room, find)                                                       \
  do {                                                                                        \
    if (SMELT_UNLIKELY(smelt_stack_pointer() - smelt_thread.stack_limit > smelt_thread.room)) \
      find();                                                                                 \
    if (SMELT_MARGIN > 0) SMELT_CHECK_STACK(0);                                               \
  } while (0)
#define SMELT_FIND_STACK() SMELT_FIND_STACK_IN(stack_room, smelt_stack_ended_on_entry)
#define SMELT_FIND_STACK_TYPED() SMELT_FIND_STACK_IN(typed_room, smelt_prepare_typed_call)

// Follows a call that may recurse, so that it cannot become a jump and run for ever.
#define SMELT_KEEP_FRAME() __asm__ volatile("")

// ---- Memory ----

#define SMELT_UNALIGNED(type) typedef type type##_in_memory __attribute__((aligned(1), may_alias))
SMELT_UNALIGNED(u8);
SMELT_UNALIGNED(u16);
SMELT_UNALIGNED(u32);
SMELT_UNALIGNED(u64);
SMELT_UNALIGNED(f32);
SMELT_UNALIGNED(f64);
SMELT_UNALIGNED(v128);

typedef u8 u8_atomic;
typedef u16 u16_atomic;
typedef u32 u32_atomic;
typedef u64 u64_atomic __attribute__((aligned(8)));

#if SMELT_BIG_ENDIAN
#include <smelt/big_endian.h>
#else

// An access that has to keep its place among those that may fault. The compiler can neither drop it
// nor reorder it with its like. <smelt/guard.h> says what else one that may fault needs.
#define AT(type, pointer) (*(volatile type##_in_memory*)(pointer))

// An access that is known to be in bounds.
#define SAFE(type, pointer) (*(type##_in_memory*)(pointer))

#define STORE_SAFE(type, pointer, ...) (SAFE(type, pointer) = (__VA_ARGS__))
#define STORE_PINNED(type, pointer, ...) (AT(type, pointer) = (__VA_ARGS__))

#define ATOMIC_LOAD(type, pointer) \
  __atomic_load_n((volatile type##_atomic*)(pointer), __ATOMIC_SEQ_CST)
#define ATOMIC(action, type, pointer, value) \
  __atomic_##action((volatile type##_atomic*)(pointer), (type)(value), __ATOMIC_SEQ_CST)

// Converts between a value and its bytes in memory.
#define SMELT_ORDERED(type, value) (value)

#endif

// `how` says what is known of a store. It is SAFE, PINNED in its place like AT, or CHECKED by guard
// pages. The value is variadic because a vector's literal holds a comma.
#define STORE(how, ...) STORE_##how(__VA_ARGS__)

// A store to a global that must keep its place in the same way.
#define PINNED(global) (*(volatile __typeof__(global)*)&(global))

// After anything that can grow a memory without guard pages, which may have moved it.
#define SMELT_RELOAD(local, memory) (local = (memory)->base, local##_size = (memory)->size)

// The end of an access is worked out by the translator: its offset plus its size, saturated.
SMELT_HELPER u8* smelt_checked(u8* base, u64 size, u64 address, u64 offset, u64 end) {
  u64 last;
  if (SMELT_UNLIKELY(__builtin_add_overflow(address, end, &last) || last > size)) {
    smelt_trap_access(address + offset, size);
  }
  return base + address + offset;
}

SMELT_HELPER u8* smelt_range(const smelt_memory* memory, u64 address, u64 count) {
  return smelt_checked(memory->base, smelt_memory_size(memory), address, 0, count);
}

// Between fences, because the compiler knows these two functions and would move their stores.
SMELT_HELPER void memory_copy(const smelt_memory* to, u64 to_address, const smelt_memory* from,
                              u64 from_address, u64 count) {
  SMELT_FENCE();
  __builtin_memmove(smelt_range(to, to_address, count), smelt_range(from, from_address, count),
                    (size_t)count);
  SMELT_FENCE();
}

SMELT_HELPER void memory_fill(const smelt_memory* memory, u64 address, u32 byte, u64 count) {
  SMELT_FENCE();
  __builtin_memset(smelt_range(memory, address, count), (u8)byte, (size_t)count);
  SMELT_FENCE();
}

SMELT_HELPER void segment_drop(volatile bool* dropped) { *dropped = true; }

// ---- Atomics ----

SMELT_HELPER void* smelt_aligned(const smelt_memory* memory, u64 address, u64 offset, u64 end,
                                 u32 size) {
  if (SMELT_UNLIKELY((address + offset) % size != 0)) smelt_trap(SMELT_TRAP_UNALIGNED_ATOMIC);
  return smelt_checked(memory->base, smelt_memory_size(memory), address, offset, end);
}

#define SMELT_CMPXCHG(type)                                                                \
  SMELT_HELPER type type##_cmpxchg(void* pointer, type expected, type replacement) {       \
    type##_atomic found = SMELT_ORDERED(type, expected);                                   \
    __atomic_compare_exchange_n((volatile type##_atomic*)pointer, &found,                  \
                                SMELT_ORDERED(type, replacement), false, __ATOMIC_SEQ_CST, \
                                __ATOMIC_SEQ_CST);                                         \
    return SMELT_ORDERED(type, found);                                                     \
  }
SMELT_CMPXCHG(u8)
SMELT_CMPXCHG(u16)
SMELT_CMPXCHG(u32)
SMELT_CMPXCHG(u64)

// ---- Tables and calls ----

SMELT_HELPER ref table_get(const smelt_table* table, u64 index) {
  if (SMELT_UNLIKELY(index >= table->size)) smelt_trap(SMELT_TRAP_TABLE_BOUNDS);
  return table->elements[index];
}

SMELT_HELPER ref ref_as_non_null(ref value) {
  if (SMELT_UNLIKELY(!value)) smelt_trap(SMELT_TRAP_NULL_REFERENCE);
  return value;
}

// Within a module equal signatures are the same string, so most calls compare two pointers.
SMELT_HELPER ref ref_callee(ref value, const char* signature, smelt_status if_null) {
  if (SMELT_UNLIKELY(!value)) smelt_trap(if_null);
  const smelt_func* func = value;
  if (SMELT_UNLIKELY(func->signature != signature)) smelt_check_callee(func, signature);
  return value;
}

SMELT_HELPER ref table_callee(const smelt_table* table, u64 index, const char* signature) {
  const smelt_func* func = index < table->size ? table->elements[index] : NULL;
  if (SMELT_UNLIKELY(!func || func->signature != signature))
    smelt_check_element(table, index, signature);
  return (ref)func;
}

// What a tail call needs of such an element, if the function makes tail calls itself.
typedef struct smelt_tail_slot {
  smelt_code body;  // null if it has to be reached through `entry`
  void (*entry)(void* context, smelt_value* values);
} smelt_tail_slot;

// The first two repeat what `table` says, for the C compiler to see.
SMELT_HELPER ref constant_callee(const smelt_slot* slots, u64 stored,
                                 const smelt_constant_table* table, u64 index, u32 type) {
  if (SMELT_UNLIKELY(index >= stored || slots[index].type != type))
    smelt_refuse_slot(table, index, type);
  return (ref)&slots[index];
}

// For C that was checked in before there was that.
SMELT_HELPER ref slot_callee(const smelt_slot* slots, u64 stored, u64 size, u64 index, u32 type) {
  if (SMELT_UNLIKELY(index >= stored)) {
    smelt_trap(index >= size ? SMELT_TRAP_UNDEFINED_ELEMENT : SMELT_TRAP_UNINITIALIZED_ELEMENT);
  }
  if (SMELT_UNLIKELY(slots[index].type != type)) {
    smelt_trap(slots[index].type ? SMELT_TRAP_CALL_TYPE : SMELT_TRAP_UNINITIALIZED_ELEMENT);
  }
  return (ref)&slots[index];
}

// ---- The same with --callbacks ----

SMELT_HELPER ref callback_callee(const smelt_instance* instance, u64 table_size, u64 index,
                                 const char* signature) {
  u32 number = (u16)index;
  if (SMELT_UNLIKELY(number >= instance->callback_count ||
                     instance->callbacks[number].pointer != index ||
                     instance->callbacks[number].func.signature != signature)) {
    smelt_refuse_callback(instance, table_size, index, signature);
  }
  return &instance->callbacks[number].func;
}

SMELT_HELPER ref table_or_callback(const smelt_instance* instance, const smelt_table* table,
                                   u64 index, const char* signature) {
  if (index >= table->size) return callback_callee(instance, table->size, index, signature);
  return table_callee(table, index, signature);
}

// The code of `beyond` finds the callback by `*pointer`, or traps.
SMELT_HELPER ref constant_or_callback(const smelt_slot* slots, u64 stored,
                                      const smelt_constant_table* table, u64 index, u32 type,
                                      const smelt_slot* beyond, u64* pointer) {
  if (index < stored) return constant_callee(slots, stored, table, index, type);
  *pointer = index;
  return (ref)beyond;
}

#define FUNC(callee) ((const smelt_func*)(callee))
#define SLOT(callee) ((const smelt_slot*)(callee))

// Where the compiler can promise a jump, a tail call between equal signatures is one. Elsewhere it
// returns to a trampoline, as the other tail calls do. Older clangs accept the attribute, and then
// make a call where they do not optimise.
#if defined(__clang__) && __clang_major__ >= 17 && \
    (defined(SMELT_SYSTEM_V_X86_64) || defined(__aarch64__))
#define SMELT_HAS_JUMPS 1
#define SMELT_JUMP __attribute__((musttail))
#else
#define SMELT_HAS_JUMPS 0
#define SMELT_JUMP
#endif

// False if the callee has no tail entry, and should be called at once.
SMELT_HELPER bool schedule_tail_call(void (*entry)(void*, smelt_value*), void* context,
                                     smelt_value* values) {
  smelt_thread.tail_entry = entry;
  smelt_thread.tail_context = context;
  smelt_thread.tail_values = values;
  return entry != NULL;
}

// A value that passes through one of these is computed before it, by instructions of its own line.
#define SMELT_APART(type)                      \
  SMELT_HELPER type type##_apart(type value) { \
    __asm__("" : "+r"(value));                 \
    return value;                              \
  }
SMELT_APART(u32)
SMELT_APART(u64)

// ---- Branches ----

SMELT_HELPER u32 smelt_at_most(u32 way, u32 last) { return way < last ? way : last; }

// For a profile. Threads may lose each other's counts.
SMELT_HELPER void smelt_count(u64* counters, u32 way, u32 last) {
  ++counters[smelt_at_most(way, last)];
}

#define SMELT_TAKEN(condition, thousandths) \
  __builtin_expect_with_probability(!!(condition), 1, (thousandths) / 1000.0)

// ---- Exceptions ----

SMELT_HELPER void smelt_throw_ref(ref exception) {
  if (SMELT_UNLIKELY(!exception)) smelt_trap(SMELT_TRAP_NULL_EXCEPTION);
  smelt_thread.exception = exception;
}

SMELT_HELPER ref smelt_catch(void) {
  ref exception = smelt_thread.exception;
  smelt_thread.exception = NULL;
  return exception;
}

#define smelt_exception_tag(exception) (((const smelt_exception*)(exception))->tag)
#define smelt_payload(exception) (((const smelt_exception*)(exception))->values)

#endif
