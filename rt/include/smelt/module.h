// What generated code and the runtime share. Hosts use <smelt/rt.h> instead.
#ifndef SMELT_MODULE_H
#define SMELT_MODULE_H

#include <smelt/rt.h>

#define SMELT_NORETURN __attribute__((noreturn, cold))
#define SMELT_NOINLINE __attribute__((noinline))
#define SMELT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SMELT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// The C compiler moves no memory access across this, and emits nothing for it.
#define SMELT_FENCE() __asm__ volatile("" ::: "memory")

#ifdef __has_attribute
#if __has_attribute(nomerge)
#define SMELT_NOMERGE __attribute__((nomerge))
#endif
#endif
#ifndef SMELT_NOMERGE
#define SMELT_NOMERGE
#endif

// A callback's pointer has its slot's number in the low 16 bits. Above them is a count of the
// slot's uses, so that a released pointer does not lead to the next callback. Bit 30 puts it past
// the end of any table.
typedef struct smelt_callback_slot {
  smelt_func func;  // without a signature while the slot is free
  uint32_t pointer;
  uint32_t next_free;
} smelt_callback_slot;

// Every instance starts with this. The slots of its smelt_items follow:
//
//              defined         imported
//   function   smelt_func      smelt_func
//   table      smelt_table     smelt_table*
//   memory     smelt_memory    smelt_memory*
//   global     its value       its value if immutable, else a pointer to it
//   tag        smelt_tag       smelt_tag*
struct smelt_instance {
  const smelt_module* module;
  void* provided;                  // a provider's state, or null
  const smelt_export* initialize;  // the export that runs only once, or null
  bool interrupted;
  bool initialized;           // that export has been entered
  smelt_status start_status;  // kept only if there is that export
  struct smelt_life* life;    // null until a smelt_guest is wanted
  smelt_callback_slot* callbacks;
  uint32_t callback_count;
  uint32_t free_callback;  // one more than the first free slot's number, or zero
};

// What the collector needs of a module; see <smelt/heap.h>. Only such a module links the collector.
typedef struct smelt_module_heap {
  smelt_status (*prepare)(const struct smelt_module_heap* heap);  // before each instance
  const struct smelt_type_record* types;
  uint32_t type_count;
  uint32_t allocator_offset;  // in the instance
  bool collects_always;
} smelt_module_heap;

// smelt_instance_create for the typed API. It fills the gaps in `imports` from `resolve` and then
// from `provider`, either of which may be null, and last with the runtime's own functions.
smelt_status smelt_instance_link(const smelt_module* module, smelt_extern* imports,
                                 smelt_extern (*resolve)(void*, const smelt_import*),
                                 void* resolver, smelt_provider* provider,
                                 const smelt_limits* limits, smelt_instance** instance);

// For the typed API's list of imports.
#ifdef SMELT_FREESTANDING
#include <smelt/freestanding.h>
#define SMELT_CALLOC smelt_allocate_zeros
#define SMELT_FREE smelt_free
#else
#define SMELT_CALLOC __builtin_calloc
#define SMELT_FREE __builtin_free
#endif

#define SMELT_CHECK_INTERRUPT()                                                          \
  if (SMELT_UNLIKELY(                                                                    \
          __atomic_load_n((volatile bool*)&self->common.interrupted, __ATOMIC_RELAXED))) \
  smelt_trap(SMELT_TRAP_INTERRUPTED)

// ---- Entries and traps ----

// The builtin saves three words and leaves the rest to the function's prologue. Sanitizers have to
// see the library's version.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SMELT_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SMELT_SANITIZED
#endif
#endif
#if (defined(SMELT_SYSTEM_V_X86_64) && !defined(SMELT_SANITIZED)) || !__has_include(<setjmp.h>)
typedef void* smelt_jump_buffer[8];
#define SMELT_SETJMP(buffer) __builtin_setjmp(buffer)
#define SMELT_LONGJMP(buffer) __builtin_longjmp(buffer, 1)
#if defined(SMELT_SYSTEM_V_X86_64) && !defined(__CET__) && !defined(__APX_F__) && \
    (defined(__clang__) ? __clang_major__ >= 16 : __GNUC__ >= 11)
#define SMELT_HAS_QUICK_ENTRY
#endif
#else
#include <setjmp.h>
typedef jmp_buf smelt_jump_buffer;
#define SMELT_SETJMP(buffer) setjmp(buffer)
#define SMELT_LONGJMP(buffer) SMELT_LIBRARY_LONGJMP(buffer, 1)
#endif

// A place on the stack that traps return to.
typedef struct smelt_entry {
  struct smelt_entry* outer;
  // The buffer's layout depends on the compiler and its flags, so whoever fills it supplies this.
  void (*resume)(struct smelt_entry* entry);
  bool for_exceptions;  // a guest is waiting here for exceptions, and traps pass it by
  bool interruptible;
  const smelt_instance* instance;  // what the host has called, or null
  smelt_jump_buffer buffer;
} smelt_entry;

typedef struct smelt_thread_state {
  uintptr_t stack_limit;  // UINTPTR_MAX until the thread first runs a guest
  uintptr_t stack_room;   // from the limit to the top of the stack that it is for
  smelt_entry* entry;
  volatile bool in_guest;  // and not in a host function, whose faults are not traps
  void* exception;         // in flight
  // A tail call that the nearest trampoline has yet to make.
  void (*tail_entry)(void* context, smelt_value* values);
  void* tail_context;
  smelt_value* tail_values;
  uintptr_t scan_end;  // if not zero, guests below this may be waiting in entries that are unlinked
  // At most one of these is `stack_room`, and the other is zero. So the check of the stack that a
  // bare call makes anyway also tells it that it is in no entry.
  uintptr_t typed_room;
  uintptr_t bare_room;
#ifdef __i386__
  uint64_t float_result;  // see <smelt/without_x87.h>
#endif
} smelt_thread_state;

extern SMELT_QUICK_THREAD_LOCAL smelt_thread_state smelt_thread;

// Calls to it are not merged, so that a backtrace names the right function.
SMELT_NORETURN SMELT_NOMERGE void smelt_trap(smelt_status status);

// For an access from `address` on that passes a memory's `size`.
SMELT_NORETURN SMELT_NOMERGE void smelt_trap_access(uint64_t address, uint64_t size);

// A second observer of traps, for backtraces. The flag says that it saw the thread's latest
// failure.
extern smelt_trap_observer smelt_trap_recorder;
bool smelt_last_was_recorded(void);

// The modules that have had an instance, latest first. A library that held one may be gone.
typedef struct smelt_known_module {
  const smelt_module* module;
  const struct smelt_known_module* next;
} smelt_known_module;
const smelt_known_module* smelt_known_modules(void);

// The status that the innermost entry was resumed with.
smelt_status smelt_caught(void);

__attribute__((unused)) SMELT_NOINLINE static void smelt_resume(smelt_entry* entry) {
  SMELT_LONGJMP(entry->buffer);
}

// Marks the function that holds an entry. The entry's address bounds the scan for exceptions, so
// AddressSanitizer must not move it off the stack. A trap leaves anything in the registers that a
// call may change, so its callers must assume nothing of it, even under link-time optimisation.
#ifdef __clang__
#define SMELT_ENTRY_FUNCTION __attribute__((no_sanitize_address, noinline))
#else
#define SMELT_ENTRY_FUNCTION __attribute__((no_sanitize_address, noipa))
#endif

// Opens an entry in the calling function, which returns the status of any trap until SMELT_LEAVE.
// The function must use no variable after a trap.
#define SMELT_ENTER(only_exceptions)                     \
  smelt_entry entry;                                     \
  entry.outer = smelt_thread.entry;                      \
  entry.resume = smelt_resume;                           \
  entry.for_exceptions = (only_exceptions);              \
  entry.interruptible = false;                           \
  entry.instance = NULL;                                 \
  smelt_thread.bare_room = 0;                            \
  if (SMELT_SETJMP(entry.buffer)) return smelt_caught(); \
  smelt_thread.entry = &entry;                           \
  SMELT_FENCE()

// SMELT_ENTER(false) for the typed API. With the builtin, the caller's arguments and its saved
// registers go to the stack and back. This only stores the latter, and hands four integers or
// pointers through in their registers. The first is the instance. What a trap resumes uses none of
// the four.
#ifdef SMELT_HAS_QUICK_ENTRY
#define SMELT_KEPT_REGISTERS(move) \
  move(rbx, 0) move(rbp, 8) move(r12, 16) move(r13, 24) move(r14, 32) move(r15, 40) move(rsp, 48)
#define SMELT_SAVE(name, at) "{movq %%" #name ", " #at "(%4)|mov [%4 + " #at "], " #name "}\n"
#define SMELT_RESTORE(name, at) "{movq " #at "(%0), %%" #name "|mov " #name ", [%0 + " #at "]}\n"

__attribute__((unused)) static void smelt_resume_quick(smelt_entry* entry) {
  __asm__ volatile(SMELT_KEPT_REGISTERS(SMELT_RESTORE) "{jmpq *%1|jmp %1}"
                   :
                   : "a"(entry->buffer), "c"(entry->buffer[7])
                   : "memory");
  __builtin_unreachable();
}

#define SMELT_ENTER_PASSING(a, b, c, d)                                                              \
  smelt_entry entry;                                                                                 \
  entry.outer = smelt_thread.entry;                                                                  \
  entry.resume = smelt_resume_quick;                                                                 \
  entry.for_exceptions = entry.interruptible = false;                                                \
  entry.instance = (const smelt_instance*)(a);                                                       \
  void* buffer = entry.buffer;                                                                       \
  __asm__ volatile goto(                                                                             \
      SMELT_KEPT_REGISTERS(                                                                          \
          SMELT_SAVE) "{leaq %l[trapped](%%rip), %%r8|lea r8, [rip + %l[trapped]]}\n" SMELT_SAVE(r8, \
                                                                                                 56) \
      : "+D"(a), "+S"(b), "+d"(c), "+c"(d), "+a"(buffer)                                             \
      :                                                                                              \
      : "r8", "r9", "r10", "r11", "cc", "memory"                                                     \
      : trapped);                                                                                    \
  if (0) {                                                                                           \
  trapped:                                                                                           \
    return smelt_caught();                                                                           \
  }                                                                                                  \
  smelt_thread.entry = &entry;                                                                       \
  SMELT_FENCE()
#else
#define SMELT_ENTER_PASSING(a, b, c, d) \
  SMELT_ENTER(false);                   \
  entry.instance = (const smelt_instance*)(a)
#endif

// May follow SMELT_ENTER, for smelt_check_interruption.
#define SMELT_ALLOW_INTERRUPTS(callee) (entry.instance = (callee), entry.interruptible = true)

#define SMELT_LEAVE() \
  SMELT_FENCE();      \
  smelt_thread.entry = entry.outer

// The stack pointer is below the limit or above its stack. Returns only if it is on another stack,
// which has room, and whose limit is now the thread's.
void smelt_stack_ended(void);

// Marks a rare function, for whose sake the caller saves no registers.
#if defined(__clang__) && defined(SMELT_SYSTEM_V_X86_64)
#define SMELT_ASIDE __attribute__((preserve_most, unused, cold)) SMELT_NOINLINE
#else
#define SMELT_ASIDE __attribute__((unused, cold)) SMELT_NOINLINE
#endif

// smelt_stack_ended, where a call enters an instance.
SMELT_ASIDE static void smelt_stack_ended_on_entry(void) { smelt_stack_ended(); }

// The same for the typed API, after a call has failed the check against `typed_room`.
SMELT_ASIDE static void smelt_prepare_typed_call(void) {
  smelt_thread.bare_room = 0;
  smelt_stack_ended();
  smelt_thread.typed_room = smelt_thread.stack_room;
}

// ---- Calls ----

typedef void (*smelt_invoker)(const smelt_func* func, smelt_value* values);

// Calls a function of another instance or of the host. If that throws, it returns with the
// exception in flight.
void smelt_call_catching(smelt_invoker invoke, const smelt_func* func, smelt_value* values);

// Makes tail calls until one returns, and gives its results. An exception is left in flight if
// `catching`, and passed on with smelt_propagate if not.
smelt_value* smelt_run_tail_calls(bool catching);

// The slow path of an indirect call's check: traps unless `func` has this signature.
SMELT_NOMERGE void smelt_check_callee(const smelt_func* func, const char* signature);

// The same for a table's element, which may also be null or past its end.
SMELT_NOMERGE void smelt_check_element(const smelt_table* table, uint64_t index,
                                       const char* signature);

// An element of a table that never changes. `code` takes the instance's own calling convention.
typedef struct smelt_slot {
  smelt_code code;
  uint32_t type;  // the module's number for the signature, plus one; zero for null
} smelt_slot;

// Only the first `stored` elements are in `slots`; the rest are null.
typedef struct smelt_constant_table {
  const smelt_slot* slots;
  uint64_t stored, size;
  const char* signatures;  // the module's, in the order of their numbers, each with its NUL
} smelt_constant_table;

SMELT_NORETURN SMELT_NOMERGE void smelt_refuse_slot(const smelt_constant_table* table,
                                                    uint64_t index, uint32_t type);

// Traps for a call of `index`, which is past the end of a table's elements and is no callback of
// the right type.
SMELT_NORETURN SMELT_NOMERGE void smelt_refuse_callback(const smelt_instance* instance,
                                                        uint64_t table_size, uint64_t index,
                                                        const char* signature);

// A host that calls guests without an entry sets this, to be left by a jump with their traps. It
// never runs in a signal handler. An exception that nothing caught is still in flight.
#if defined(SMELT_SYSTEM_V_X86_64) && SMELT_CATCHES_FAULTS && !defined(SMELT_SANITIZED) && \
    !defined(__CET__)
#define SMELT_HAS_BARE_CALLS 1
#else
#define SMELT_HAS_BARE_CALLS 0
#endif
extern void (*smelt_on_bare_trap)(smelt_status status);

// ---- Exceptions ----

// Puts a new exception in flight and returns its payload, for the caller to fill in. Each value in
// it that is an exception must also be passed to smelt_throw_nested.
smelt_value* smelt_throw(const smelt_tag* tag, uint32_t count, uint32_t nested_count);
void smelt_throw_nested(void* exception);

// Carries the exception in flight out of this instance, to the innermost entry.
SMELT_NORETURN void smelt_propagate(void);

// Keeps an exception, read from a global, table or payload, alive while it is on this stack.
void* smelt_exception_hold(void* exception);

// Stores to a global or table element of type exnref.
void smelt_exception_assign(void** slot, void* exception);

typedef struct smelt_exception {
  const smelt_tag* tag;
  size_t references;
  struct smelt_exception* next_dead;
  uint32_t count;
  uint32_t nested_count;
  smelt_value values[];  // the payload, then the nested exceptions once more
} smelt_exception;

// ---- Memories ----

// Keeps a memory that nothing has used yet from moving, by reserving address space for its maximum
// or for `most_bytes`, whichever is less. It cannot grow past that. A failure releases the memory.
smelt_status smelt_memory_pin(smelt_memory* memory, uint64_t most_bytes);

// Makes a memory with guard pages of address space that the host has reserved and will free. The
// first `type->minimum` pages are open, and the rest of 8 GiB is closed.
smelt_status smelt_memory_borrow(smelt_memory* memory, const smelt_memory_type* type,
                                 uint8_t* base);

// ---- Segments ----

typedef struct smelt_data_segment {
  uint64_t address;  // of an active segment with a constant address
  uint32_t start;    // in the module's data
  uint32_t size;
} smelt_data_segment;

void smelt_memory_load(smelt_memory* memory, uint64_t address, const char* data,
                       const smelt_data_segment* segment, bool dropped, uint32_t from,
                       uint32_t count);

// Loads and drops `count` active segments.
void smelt_memory_load_run(smelt_memory* memory, const char* data,
                           const smelt_data_segment* segments, bool* dropped, uint32_t count);

// An item of an element segment is 0 for null, the offset of a smelt_func in the instance, or the
// negated offset of a global.
void smelt_table_load(smelt_table* table, uint64_t index, void* instance, const int32_t* items,
                      uint32_t item_count, bool dropped, uint32_t from, uint32_t count);

// ---- Tables and threads ----

void smelt_table_fill(smelt_table* table, uint64_t index, void* value, uint64_t count);
void smelt_table_copy(smelt_table* to, uint64_t to_index, const smelt_table* from,
                      uint64_t from_index, uint64_t count);

uint32_t smelt_wait(const smelt_memory* memory, void* address, size_t size, uint64_t expected,
                    int64_t timeout_nanoseconds);
uint32_t smelt_notify(void* address, uint32_t count);

#endif
