// The public interface of smelt's runtime: instances, linking, calls and traps.
//
// A translated module is described by a `smelt_module`. Everything here works on any module through
// that description; the module's generated header adds typed functions on top.
//
// Types are spelled as strings. A value type is one of
//
//   i  i32      I  i64      f  f32      F  f64      v  v128
//   r  funcref  x  externref  e  exnref   (SIGNATURE)  a reference to a function of that type
//
//   a  anyref   q  eqref    j  i31ref   s  structref   y  arrayref
//   n  nullref  R  nullfuncref          X  nullexternref          E  nullexnref
//
// and a `!` before a reference type excludes null. A signature is the parameter types, a colon and
// the result types: "iI:f". Two types are the same exactly when their strings are equal.
//
// A type that only garbage collection has is known by a digest of its definition. A reference to
// one is s{DIGEST} for a struct, y{DIGEST} for an array and c{DIGEST} for a function. Such a
// function's signature starts with {DIGEST}. Take these from the module's imports and exports.
#ifndef SMELT_RT_H
#define SMELT_RT_H

#include <smelt/platform.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// How a call into a module ended.
typedef enum smelt_status {
  SMELT_OK = 0,
  SMELT_TRAP_UNREACHABLE,
  SMELT_TRAP_MEMORY_BOUNDS,
  SMELT_TRAP_TABLE_BOUNDS,
  SMELT_TRAP_UNDEFINED_ELEMENT,      // an indirect call past the end of the table
  SMELT_TRAP_UNINITIALIZED_ELEMENT,  // an indirect call to a null entry
  SMELT_TRAP_CALL_TYPE,
  SMELT_TRAP_DIVIDE_BY_ZERO,
  SMELT_TRAP_INTEGER_OVERFLOW,
  SMELT_TRAP_INVALID_CONVERSION,
  SMELT_TRAP_STACK_EXHAUSTED,
  SMELT_TRAP_NULL_REFERENCE,
  SMELT_TRAP_NULL_FUNCTION,
  SMELT_TRAP_NULL_EXCEPTION,
  SMELT_TRAP_UNALIGNED_ATOMIC,
  SMELT_TRAP_UNSHARED_WAIT,
  SMELT_TRAP_UNCAUGHT_EXCEPTION,
  SMELT_TRAP_OUT_OF_MEMORY,  // the host could not allocate for the running guest
  SMELT_TRAP_HOST,           // a host function called smelt_raise
  SMELT_EXITED,              // a host function ended the guest in an orderly way, as proc_exit does
  SMELT_ERROR_LINK,          // an import is missing or has the wrong type
  SMELT_ERROR_RESOURCES,     // a memory or table exceeds the limits or cannot be allocated
  SMELT_TRAP_INTERRUPTED,    // by smelt_instance_interrupt
  SMELT_TRAP_NULL_STRUCT,
  SMELT_TRAP_NULL_ARRAY,
  SMELT_TRAP_NULL_I31,
  SMELT_TRAP_ARRAY_BOUNDS,
  SMELT_TRAP_CAST,
} smelt_status;

// The specification's wording for a trap: "integer divide by zero".
const char* smelt_status_text(smelt_status status);

// The details of this thread's latest failure. Valid until its next call into the runtime.
const char* smelt_last_message(void);

// More about that failure, or an empty string: the address that was out of bounds and the memory's
// size, or an indirect call's index and both types.
const char* smelt_last_detail(void);

// Abandons the innermost call into a module on this thread, which returns `status`. For host
// functions; the frames in between are dropped as by longjmp. `message` is copied and may be null.
__attribute__((noreturn)) void smelt_raise(smelt_status status, const char* message);

// Runs on the trapping thread before its stack is unwound, perhaps inside a signal handler: the
// place to take a backtrace. `fault_pc` is the faulting instruction, or null if the trap was raised
// by a call. One observer serves the process; null removes it.
typedef void (*smelt_trap_observer)(smelt_status status, const void* fault_pc);
void smelt_observe_traps(smelt_trap_observer observer);

// Installs the handler of SIGSEGV and SIGBUS, as the first memory with guard pages does. With it, a
// guest that reaches the very end of its stack traps too. Returns false if it cannot.
bool smelt_handle_faults(void);

// ---- Stacks ----

// Guests on the caller's stack may use `bytes` of it below the caller's frame, or what there is if
// that is less. Without this call they may use all of it. The runtime keeps a reserve below the
// limit for host functions. On a stack that it does not know, it takes the caller's word.
void smelt_limit_stack(size_t bytes);

// A stack of the host's own making, such as a fiber's, of `size` bytes from `lowest` up. A call on
// one that the runtime was not told of returns SMELT_TRAP_STACK_EXHAUSTED.
typedef struct smelt_stack smelt_stack;
smelt_stack* smelt_stack_create(void* lowest, size_t size);  // null if there is no memory
void smelt_stack_destroy(smelt_stack* stack);                // null is allowed

// Call this just before each switch of stacks. Null stands for the thread's own. A host function
// may switch, and its guest then waits until the same thread comes back to it.
void smelt_stack_switch(smelt_stack* next);

// ---- Values ----

// Element 0 is the low half on every host.
typedef uint64_t smelt_v128 __attribute__((vector_size(16)));

typedef union smelt_value {
  uint32_t i32;
  uint64_t i64;
  float f32;
  double f64;
  smelt_v128 v128;
  void* ref;  // null, a smelt_func*, an exception, the host's own pointer, or see <smelt/gc.h>
} smelt_value;

// An exnref that a guest hands to the host lasts until the thread next runs guest code, unless the
// host retains it. Null is allowed.
void smelt_exception_retain(void* exception);
void smelt_exception_release(void* exception);

// Caps the memory that the exceptions of all guests hold, 256 MiB at first. A throw past it traps.
void smelt_limit_exceptions(size_t bytes);

// ---- What modules import and export ----

typedef void (*smelt_code)(void);

// A function. `code` really has the type `RESULT (*)(void* context, PARAMETERS...)`, with uint32_t,
// uint64_t, float, double, smelt_v128 and void* for the value types. Several results are returned
// as a struct with one member for each.
typedef struct smelt_func {
  const char* signature;
  smelt_code code;
  void* context;
  void (*tail_entry)(void* context, smelt_value* values);  // null for host functions
} smelt_func;

// Sizes are in pages for a memory and in elements for a table.
typedef struct smelt_memory_type {
  uint64_t minimum;
  uint64_t maximum;  // meaningful only with has_maximum
  bool has_maximum;
  bool is64;
  bool shared;
  uint8_t page_size_log2;
  bool guarded;  // out-of-bounds accesses fault on guard pages, and the base never moves
} smelt_memory_type;

typedef struct smelt_memory {
  uint8_t* base;  // changes on growth only if the memory is not guarded, shared or pinned
  // In bytes. Read it with smelt_memory_size where other threads may grow it.
  uint64_t size __attribute__((aligned(8)));
  uint64_t size_limit;
  smelt_memory_type type;
  struct smelt_mapping* mapping;
  void* owner;  // for the host; null at first
  struct smelt_tenant* tenants;
  bool pinned;    // set by the runtime for wasm2c hosts
  bool borrowed;  // likewise: its pages are the host's
  bool restored;  // some of its pages are a snapshot's
  size_t held;    // without guard pages, the bytes that are mapped for it
  struct smelt_budget* budget;
} smelt_memory;

typedef struct smelt_table_type {
  const char* element;
  uint64_t minimum;
  uint64_t maximum;  // meaningful only with has_maximum
  bool has_maximum;
  bool is64;
} smelt_table_type;

typedef struct smelt_table {
  void** elements;
  uint64_t size;
  uint64_t size_limit;
  smelt_table_type type;
  void* owner;  // for the host; null at first
  struct smelt_budget* budget;
} smelt_table;

typedef struct smelt_global {
  void* value;  // points to a C object of the value type
  const char* type;
  bool is_mutable;
} smelt_global;

// An exception tag. Its address is its identity.
typedef struct smelt_tag {
  const char* signature;
} smelt_tag;

typedef enum smelt_kind {
  SMELT_MISSING = 0,
  SMELT_FUNC,
  SMELT_TABLE,
  SMELT_MEMORY,
  SMELT_GLOBAL,
  SMELT_TAG,
} smelt_kind;

// Anything that can be imported. Functions and globals are copied into the importer; what the
// pointers lead to must outlive it.
typedef struct smelt_extern {
  smelt_kind kind;
  union {
    smelt_func func;
    smelt_table* table;
    smelt_memory* memory;
    smelt_global global;
    smelt_tag* tag;
  } as;
} smelt_extern;

// Caps on each memory and table, whatever the module declares. Zero means no cap. The first is also
// that of the heap of garbage-collected objects.
typedef struct smelt_limits {
  uint64_t memory_bytes;
  uint64_t table_elements;
} smelt_limits;

// Memories and tables for a host to provide. `limits` may be null.
smelt_status smelt_memory_init(smelt_memory* memory, const smelt_memory_type* type,
                               const smelt_limits* limits);
void smelt_memory_release(smelt_memory* memory);
smelt_status smelt_table_init(smelt_table* table, const smelt_table_type* type,
                              const smelt_limits* limits);
void smelt_table_release(smelt_table* table);

// These return the old size, or UINT64_MAX if they cannot grow.
uint64_t smelt_memory_grow(smelt_memory* memory, uint64_t pages);
uint64_t smelt_table_grow(smelt_table* table, void* fill, uint64_t count);

static inline uint64_t smelt_memory_size(const smelt_memory* memory) {
#ifdef SMELT_FREESTANDING
  return memory->size;
#else
  return __atomic_load_n(&memory->size, __ATOMIC_ACQUIRE);
#endif
}

// The host's view of `length` guest bytes at `address`, or null if any is out of bounds.
static inline uint8_t* smelt_memory_span(const smelt_memory* memory, uint64_t address,
                                         uint64_t length) {
  uint64_t size = smelt_memory_size(memory);
  // NOLINTNEXTLINE(modernize-use-nullptr): this header is C too
  return address <= size && length <= size - address ? memory->base + address : NULL;
}

// A guest's memory is little-endian. This converts numbers of 2, 4 or 8 bytes to or from the host's
// order, in their place. It leaves elements of any other size alone.
static inline void smelt_reorder(void* numbers, size_t count, size_t size) {
  if (!SMELT_BIG_ENDIAN || (size != 2 && size != 4 && size != 8)) return;
  for (uint8_t* bytes = (uint8_t*)numbers; count > 0; --count, bytes += size) {
    for (size_t low = 0, high = size - 1; low < high; ++low, --high) {
      uint8_t kept = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = kept;
    }
  }
}

// These copy all of the bytes, or return false and copy none.
bool smelt_memory_read(const smelt_memory* memory, uint64_t address, void* bytes, size_t length);
bool smelt_memory_write(const smelt_memory* memory, uint64_t address, const void* bytes,
                        size_t length);

// The bytes at `address` that come before a NUL, or null if the memory ends first. Go by `*length`:
// the guest can overwrite the NUL.
const char* smelt_memory_string(const smelt_memory* memory, uint64_t address, size_t* length);

// ---- Modules ----

// Names are UTF-8 and may hold NUL bytes; they are NUL-terminated as well.
typedef struct smelt_name {
  const char* bytes;
  uint32_t length;
} smelt_name;

// One of a module's functions, tables, memories, globals or tags.
typedef struct smelt_item {
  smelt_kind kind;
  uint32_t offset;  // of its slot in the instance
  bool imported;
  bool is_mutable;                  // a global
  const char* type;                 // a function's or tag's signature, or a global's value type
  const smelt_memory_type* memory;  // a memory
  const smelt_table_type* table;    // a table
} smelt_item;

typedef struct smelt_import {
  smelt_name module;
  smelt_name name;
  smelt_item item;
} smelt_import;

typedef struct smelt_export {
  smelt_name name;
  smelt_item item;
  // For a function: calls it with its arguments in `values` and leaves its results there.
  void (*invoke)(const smelt_func* func, smelt_value* values);
} smelt_export;

typedef struct smelt_instance smelt_instance;

typedef struct smelt_function_name {
  uint32_t index;
  const char* name;
} smelt_function_name;

typedef struct smelt_module {
  const smelt_import* imports;
  uint32_t import_count;
  const smelt_export* exports;
  uint32_t export_count;
  const smelt_function_name* function_names;  // in order of index; unnamed functions are absent
  uint32_t function_name_count;

  // For the runtime alone.
  const smelt_item* definitions;
  uint32_t definition_count;
  uint32_t instance_size;
  void (*bind)(smelt_instance* instance);
  void (*start)(void* instance);
  bool interruptible;
  uint32_t funcs_offset;  // of the instance's smelt_funcs
  uint32_t func_count;
  const smelt_export* start_export;  // `_initialize` if it is the start function too, else null
  uint32_t version;                  // the members below are there from 1 on
  uint32_t dropped_offset;           // of the instance's flags for dropped segments
  uint32_t dropped_count;
  // For each type of function pointer, a function that calls one, named by that type's signature.
  const smelt_export* pointer_callers;
  uint32_t pointer_caller_count;
  bool traps_unknown_imports;
  // A line for each function in turn. The C function's name is `fn_` and that line, and its copies
  // add `__` or a full stop and more.
  const char* symbols;
  const char* prefix;                          // of its C names
  const smelt_function_name* demangled_names;  // where they differ from `function_names`
  uint32_t demangled_name_count;
  const char* debug_data;                // may be null
  const struct smelt_module_heap* heap;  // only from version 2 on, which is for modules with GC
} smelt_module;

// ---- Instances ----

// Checks the imports, one for each of `module->imports`, and allocates an instance. No guest code
// runs yet. Its exports can be looked up at once, so that a host can find the memory before the
// start function needs it. `limits` may be null.
smelt_status smelt_instance_create(const smelt_module* module, const smelt_extern* imports,
                                   const smelt_limits* limits, smelt_instance** instance);

// A function for this import that traps when it is called, and names the import.
smelt_extern smelt_trapping_import(const smelt_import* import);

// What stand-alone Emscripten output imports beside WASI, or SMELT_MISSING. The typed API asks this
// last, by itself.
smelt_extern smelt_emscripten_import(const smelt_import* import);

// Caps the bytes of the instance's heap, memories and tables together, imported ones included. Call
// it before starting the instance. It fails if they are larger already. An instance that imports a
// capped memory or table shares that cap, which this can then only lower.
smelt_status smelt_instance_limit(smelt_instance* instance, uint64_t total_bytes);

// The same for several instances, which share one cap.
smelt_status smelt_instances_limit(smelt_instance* const* instances, size_t count,
                                   uint64_t total_bytes);

// Initialises globals, tables and memories, runs the start function, and then calls the export
// `_initialize` if there is one that takes and returns nothing. Call it once, before any export.
// After a trap here the instance's functions may already stand in an imported table, so either
// abandon it, or destroy it only when that table is no longer used.
//
// `_initialize` runs at most once in an instance: a later call does nothing, and fails only if
// starting did. Of a module's instances that import the same shared memory, only the first to start
// calls it.
smelt_status smelt_instance_start(smelt_instance* instance);

// Makes `_initialize` an ordinary export, as the core specification has it: starting does not call
// it, and each call runs it. Call this before the instance is started or an export is looked up.
void smelt_instance_skip_initialize(smelt_instance* instance);

// A set of imports that serves an instance as a whole, as a WASI context does.
typedef struct smelt_provider {
  // Its state for one instance, which is given to free() with that. Null if there is no memory.
  void* (*open)(struct smelt_provider* self);
  smelt_extern (*resolve)(void* state, const smelt_import* import);
  // Called before any guest code. Returns null, or an export of the type ":" that
  // smelt_instance_start is to call in place of `_initialize`.
  const smelt_export* (*attach)(void* state, const smelt_module* module, smelt_instance* instance);
} smelt_provider;

// Frees the instance and the memories and tables it defines. Null is allowed.
void smelt_instance_destroy(smelt_instance* instance);

// The same for an instance that failed to start. If its imports could have carried a reference to
// one of its functions elsewhere, a small record is kept for good, through which a call traps.
void smelt_instance_abandon(smelt_instance* instance);

// Null if there is no such export.
const smelt_export* smelt_find_export(const smelt_module* module, const char* name, size_t length);

smelt_extern smelt_instance_export(smelt_instance* instance, const smelt_export* which);

// Calls an exported function. `values` holds the arguments, and on success the results; it must
// have room for the longer of the two lists.
smelt_status smelt_invoke(smelt_instance* instance, const smelt_export* which, smelt_value* values);

// Calls `body(argument)` and catches any trap raised inside it.
smelt_status smelt_protect(void (*body)(void*), void* argument);

// Refers to an instance, and can tell when that is gone. It may be copied, and needs no freeing.
typedef struct smelt_guest {
  struct smelt_life* life;
  uint64_t generation;
} smelt_guest;

smelt_guest smelt_guest_of(smelt_instance* instance);

// Null once the instance is destroyed, and for a smelt_guest of zeros.
smelt_instance* smelt_guest_instance(smelt_guest guest);

// ---- Interruption ----

// Makes the call that is running in the instance, and every later one, return
// SMELT_TRAP_INTERRUPTED. Any thread or signal handler may call this while the instance exists.
// Returns false, and does nothing, unless the module was translated with --interruptible.
bool smelt_instance_interrupt(smelt_instance* instance);

// Lets calls run again.
void smelt_instance_resume(smelt_instance* instance);

typedef enum smelt_interruption {
  SMELT_NOT_INTERRUPTIBLE,
  SMELT_INTERRUPTIBLE,
  SMELT_INTERRUPTED,
} smelt_interruption;

// The state of the calls that this thread is in. A host function that blocks should ask this every
// SMELT_INTERRUPT_MILLISECONDS, unless the answer is SMELT_NOT_INTERRUPTIBLE.
enum { SMELT_INTERRUPT_MILLISECONDS = 10 };
smelt_interruption smelt_check_interruption(void);

#ifdef __cplusplus
}
#endif

#endif
