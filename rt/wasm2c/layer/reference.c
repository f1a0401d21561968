// Function references. Stock's is a struct that is passed by value, and smelt's is a pointer to a
// smelt_func. Either survives a trip through the other form unchanged.
#include <search.h>
#include <smelt/threading.h>

#include "layer.h"

// ---- Types ----

static int compare_signature(const void* signature, const void* type) {
  return strcmp(signature, ((const smelt_w2c_type*)type)->signature);
}

static const smelt_w2c_type* type_named(const smelt_w2c_types* types, const char* signature) {
  return bsearch(signature, types->list, types->count, sizeof *types->list, compare_signature);
}

wasm_rt_func_type_t smelt_w2c_find_type(const smelt_w2c_types* types, uint32_t param_count,
                                        uint32_t result_count, va_list values) {
  static const char letters[] = "iIfFvrx";  // in the order of wasm_rt_type_t
  size_t count = (size_t)param_count + result_count;
  char* signature = smelt_w2c_allocate(count + 2, 1);
  signature[param_count] = ':';
  for (size_t i = 0; i < count; ++i) {
    unsigned type = va_arg(values, unsigned);
    signature[i + (i >= param_count)] = type < sizeof letters - 1 ? letters[type] : '?';
  }
  const smelt_w2c_type* found = type_named(types, signature);
  free(signature);
  return found ? found->id : NULL;
}

static void call_unknown_type(void) {
  smelt_w2c_die("the host called a function reference whose type its module does not declare");
}

// Such a reference can be stored and passed back, but there is no code to call it through.
static const smelt_w2c_type unknown_type = {"?", "?", call_unknown_type, NULL};

// ---- The host's functions ----

// Nothing says when a guest has dropped its last reference, so these are shared and never freed.
typedef struct {
  smelt_func func;
  wasm_rt_funcref_t reference;  // the function's context
} host_function;

static smelt_lock host_functions_lock = SMELT_UNLOCKED;
static void* host_functions;

static int compare_references(const void* a, const void* b) {
  return memcmp(&((const host_function*)a)->reference, &((const host_function*)b)->reference,
                sizeof(wasm_rt_funcref_t));
}

static host_function* keep_host_function(const smelt_w2c_type* type, wasm_rt_funcref_t reference) {
  host_function key = {{type->signature, type->to_host, NULL, NULL}, reference};
  smelt_lock_take(&host_functions_lock);
  void* node = tfind(&key, &host_functions, compare_references);
  if (!node) {
    host_function* made = smelt_w2c_allocate(1, sizeof *made);
    *made = key;
    made->func.context = &made->reference;
    node = tsearch(made, &host_functions, compare_references);
    if (!node) smelt_w2c_die("out of memory");
  }
  host_function* kept = *(host_function**)node;
  smelt_lock_leave(&host_functions_lock);
  return kept;
}

// The address is only a hint: another context could happen to lie there.
static bool is_host_function(const smelt_func* func) {
  if ((uintptr_t)func->context != (uintptr_t)func + offsetof(host_function, reference))
    return false;
  smelt_lock_take(&host_functions_lock);
  void* node = tfind(func, &host_functions, compare_references);
  bool found = node && *(const void**)node == func;
  smelt_lock_leave(&host_functions_lock);
  return found;
}

// ---- Conversions ----

void* smelt_w2c_func(wasm_rt_funcref_t reference) {
  if (!reference.func) return NULL;
  const smelt_w2c_type* type =
      reference.func_type ? (const void*)reference.func_type : &unknown_type;
  if (reference.func == type->to_guest) return reference.module_instance;
  return &keep_host_function(type, reference)->func;
}

wasm_rt_funcref_t smelt_w2c_funcref(const smelt_w2c_types* types, const smelt_func* func) {
  if (!func) return wasm_rt_funcref_null_value;
  if (is_host_function(func)) return *(const wasm_rt_funcref_t*)func->context;
  const smelt_w2c_type* type = type_named(types, func->signature);
  if (!type) type = &unknown_type;
  return (wasm_rt_funcref_t){type->id, type->to_guest, {NULL}, (void*)func};
}
