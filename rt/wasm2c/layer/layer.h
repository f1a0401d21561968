// What the layer's files and the code from `smelt wasm2c` share. Hosts use <wasm-rt.h> instead.
//
// A stock host may leave an import by any jump of its own. So while host code runs, the thread's
// chain of entries is put aside, and nothing is left pointing into the frames that a jump drops.
#ifndef SMELT_W2C_LAYER_H
#define SMELT_W2C_LAYER_H

#include <smelt/module.h>
#include <stdarg.h>

#include "../wasm-rt-exceptions.h"

// ---- Failures that stock's interface has no way to return ----

// Prints the message and aborts.
SMELT_NORETURN __attribute__((format(printf, 1, 2))) void smelt_w2c_die(const char* format, ...);

void* smelt_w2c_allocate(size_t count, size_t size);  // zeroed

smelt_w2c_handle smelt_w2c_seal(void* object);
bool smelt_w2c_is_sealed(smelt_w2c_handle handle);
void* smelt_w2c_unseal(smelt_w2c_handle handle, const char* what);

// ---- Function types and references ----

// What a wasm_rt_func_type_t points to.
typedef struct smelt_w2c_type {
  char id[32];  // the bytes that a host may compare
  const char* signature;
  wasm_rt_function_ptr_t to_guest;  // has stock's types, and takes a smelt_func first
  smelt_code to_host;               // has smelt's types, and takes a wasm_rt_funcref_t* first
} smelt_w2c_type;

// A module's types, in strcmp's order of their signatures.
typedef struct smelt_w2c_types {
  const smelt_w2c_type* list;
  size_t count;
} smelt_w2c_types;

wasm_rt_func_type_t smelt_w2c_find_type(const smelt_w2c_types* types, uint32_t param_count,
                                        uint32_t result_count, va_list values);

wasm_rt_funcref_t smelt_w2c_funcref(const smelt_w2c_types* types, const smelt_func* func);
void* smelt_w2c_func(wasm_rt_funcref_t reference);

// ---- Calls ----

// Turns a trap into wasm_rt_trap. With `throwing`, the module's types, it also turns an exception
// into wasm_rt_throw.
void smelt_w2c_call_guest(smelt_invoker invoke, const smelt_func* func, smelt_value* values,
                          const smelt_w2c_types* throwing);

// An import that leaves by a jump of its own leaves the unwind target pointing into the frame that
// the layer made for it. So the layer remembers that one, and the last that the host itself set.
typedef struct smelt_w2c_unwind_targets {
  wasm_rt_jmp_buf* of_layer;
  wasm_rt_jmp_buf* of_host;
} smelt_w2c_unwind_targets;

extern _Thread_local smelt_w2c_unwind_targets smelt_w2c_targets;

// Gives the unwind target back to the host, if it is in one of the layer's frames below this
// address.
void smelt_w2c_forget_frames(const void* below);

typedef void (*smelt_w2c_host_invoker)(const wasm_rt_funcref_t* callee, smelt_value* values);

// For a guest that is waiting for exceptions, which wasm_rt_throw then reaches.
void smelt_w2c_call_host_catching(smelt_w2c_host_invoker invoke, const wasm_rt_funcref_t* callee,
                                  smelt_value* values);

static inline void smelt_w2c_call_host(smelt_w2c_host_invoker invoke,
                                       const wasm_rt_funcref_t* callee, smelt_value* values) {
  smelt_entry* entry = smelt_thread.entry;
  if (SMELT_UNLIKELY(entry && entry->for_exceptions)) {
    smelt_w2c_call_host_catching(invoke, callee, values);
    return;
  }
  smelt_thread.entry = NULL;
  invoke(callee, values);
  smelt_thread.entry = entry;
}

// ---- Instances ----

smelt_instance* smelt_w2c_create(const smelt_module* module, const smelt_extern* imports,
                                 const char* name);
void smelt_w2c_destroy(smelt_instance* instance);
void smelt_w2c_start(smelt_instance* instance, const smelt_w2c_types* throwing);

// ---- Exceptions ----

// The one smelt_tag for this address. Stock's tags belong to a module, not to an instance.
smelt_tag* smelt_w2c_tag(wasm_rt_tag_t address, const char* signature);

// Move the exception in flight to be the host's current one, and back.
void smelt_w2c_take_exception(const smelt_w2c_types* types);
void smelt_w2c_give_exception(void);

void smelt_w2c_drop_exception(void);

// ---- Memories ----

// A memory's `owner` is the view that guests keep current: a wasm_rt_memory_t, or its shared twin.
void smelt_w2c_export_memory(void* view, smelt_memory* memory, uint64_t max_pages);
smelt_memory* smelt_w2c_import_memory(void* view, bool shared, const char* what);
void smelt_w2c_return_memory(smelt_memory* memory);  // undoes an import of a borrowed one
uint64_t smelt_w2c_memory_grow(smelt_memory* memory, uint64_t pages);

// ---- Tables ----

// A table's `owner`. Hosts read and write a funcref table's elements in place and in stock's form,
// so there are two arrays of them. What a guest writes goes to both at once. What the host writes
// is found, by comparing with `seen`, when a guest reads that element.
typedef struct smelt_w2c_table {
  smelt_table* native;
  void* view;
  wasm_rt_funcref_t* data;  // null for externref, where the host uses the native array
  wasm_rt_funcref_t* seen;
  smelt_table storage;  // if the host allocated it
} smelt_w2c_table;

void smelt_w2c_export_table(void* view, smelt_table* table, uint32_t max_size);
smelt_table* smelt_w2c_import_table(void* view, bool of_functions, bool is64, const char* what);

void smelt_w2c_take_element(const smelt_w2c_table* link, uint64_t index);

// Comes before a guest reads an element.
static inline void smelt_w2c_check_element(const smelt_table* table, uint64_t index) {
  const smelt_w2c_table* link = table->owner;
  if (!link || !link->data || index >= table->size) return;
  const wasm_rt_funcref_t* now = &link->data[index];
  const wasm_rt_funcref_t* seen = &link->seen[index];
  if (SMELT_UNLIKELY(now->func != seen->func || now->func_type != seen->func_type ||
                     now->module_instance != seen->module_instance)) {
    smelt_w2c_take_element(link, index);
  }
}

// The native operations that write a table, with the host's copy kept current.
uint64_t smelt_w2c_table_grow(const smelt_w2c_types* types, smelt_table* table, void* fill,
                              uint64_t count);
void smelt_w2c_table_fill(const smelt_w2c_types* types, smelt_table* table, uint64_t index,
                          void* value, uint64_t count);
void smelt_w2c_table_copy(const smelt_w2c_types* types, smelt_table* to, uint64_t to_index,
                          const smelt_table* from, uint64_t from_index, uint64_t count);
void smelt_w2c_table_load(const smelt_w2c_types* types, smelt_table* table, uint64_t index,
                          void* instance, const int32_t* items, uint32_t item_count, bool dropped,
                          uint32_t from, uint32_t count);

#endif
