// Calls between a stock host and a guest. Inside a guest, traps and exceptions travel smelt's way,
// and outside they are the jumps that the host expects.
#include "layer.h"

static wasm_rt_trap_t trap_for(smelt_status status) {
  switch (status) {
    case SMELT_TRAP_MEMORY_BOUNDS:
    case SMELT_TRAP_TABLE_BOUNDS: return WASM_RT_TRAP_OOB;
    case SMELT_TRAP_UNDEFINED_ELEMENT:
    case SMELT_TRAP_UNINITIALIZED_ELEMENT:
    case SMELT_TRAP_CALL_TYPE: return WASM_RT_TRAP_CALL_INDIRECT;
    case SMELT_TRAP_DIVIDE_BY_ZERO: return WASM_RT_TRAP_DIV_BY_ZERO;
    case SMELT_TRAP_INTEGER_OVERFLOW: return WASM_RT_TRAP_INT_OVERFLOW;
    case SMELT_TRAP_INVALID_CONVERSION: return WASM_RT_TRAP_INVALID_CONVERSION;
    case SMELT_TRAP_STACK_EXHAUSTED:
    case SMELT_TRAP_OUT_OF_MEMORY: return WASM_RT_TRAP_EXHAUSTION;
    case SMELT_TRAP_NULL_REFERENCE:
    case SMELT_TRAP_NULL_FUNCTION:
    case SMELT_TRAP_NULL_EXCEPTION: return WASM_RT_TRAP_NULL_REF;
    case SMELT_TRAP_UNALIGNED_ATOMIC: return WASM_RT_TRAP_UNALIGNED;
    case SMELT_TRAP_UNCAUGHT_EXCEPTION: return WASM_RT_TRAP_UNCAUGHT_EXCEPTION;
    default: return WASM_RT_TRAP_UNREACHABLE;
  }
}

SMELT_ENTRY_FUNCTION static smelt_status enter_guest(smelt_invoker invoke, const smelt_func* func,
                                                     smelt_value* values, bool throwing) {
  SMELT_ENTER(false);
  if (throwing) {
    smelt_call_catching(invoke, func, values);
  } else {
    invoke(func, values);
  }
  SMELT_LEAVE();
  return SMELT_OK;
}

void smelt_w2c_call_guest(smelt_invoker invoke, const smelt_func* func, smelt_value* values,
                          const smelt_w2c_types* throwing) {
  if (throwing && smelt_w2c_targets.of_layer) smelt_w2c_forget_frames(__builtin_frame_address(0));
  smelt_status status = enter_guest(invoke, func, values, throwing);
  smelt_thread.typed_room = 0;
  smelt_thread.bare_room = smelt_thread.entry ? 0 : smelt_thread.stack_room;
  if (SMELT_UNLIKELY(status != SMELT_OK)) wasm_rt_trap(trap_for(status));
  if (throwing && smelt_thread.exception) {
    smelt_thread.in_guest = false;
    smelt_w2c_take_exception(throwing);
    wasm_rt_throw();
  }
}

SMELT_ENTRY_FUNCTION static bool host_throws(smelt_w2c_host_invoker invoke,
                                             const wasm_rt_funcref_t* callee, smelt_value* values) {
  wasm_rt_jmp_buf here;
  if (wasm_rt_try(here)) return true;
  if (wasm_rt_get_unwind_target() != smelt_w2c_targets.of_layer)
    smelt_w2c_targets.of_host = wasm_rt_get_unwind_target();
  wasm_rt_set_unwind_target(smelt_w2c_targets.of_layer = &here);
  invoke(callee, values);
  return false;
}

void smelt_w2c_call_host_catching(smelt_w2c_host_invoker invoke, const wasm_rt_funcref_t* callee,
                                  smelt_value* values) {
  wasm_rt_jmp_buf* target = wasm_rt_get_unwind_target();
  smelt_entry* entry = smelt_thread.entry;
  uintptr_t scan_end = smelt_thread.scan_end;

  // The frames that are put aside may hold exceptions, which must outlive a call back in.
  const smelt_entry* outermost = entry;
  while (outermost->outer) outermost = outermost->outer;
  if ((uintptr_t)outermost > scan_end) smelt_thread.scan_end = (uintptr_t)outermost;
  smelt_thread.entry = NULL;

  smelt_w2c_unwind_targets outer_targets = smelt_w2c_targets;
  bool thrown = host_throws(invoke, callee, values);

  smelt_w2c_targets = outer_targets;
  smelt_thread.entry = entry;
  smelt_thread.scan_end = scan_end;
  wasm_rt_set_unwind_target(target);
  if (!thrown) return;
  smelt_w2c_give_exception();
  smelt_propagate();
}

// ---- Instances ----

// Of the latest module that exceptions can come out of. A bare call has no way to name its own.
static const smelt_w2c_types* latest_throwing;

static void leave_bare_call(smelt_status status) {
  const smelt_w2c_types* types = __atomic_load_n(&latest_throwing, __ATOMIC_ACQUIRE);
  if (status == SMELT_TRAP_UNCAUGHT_EXCEPTION && smelt_thread.exception && types) {
    smelt_w2c_take_exception(types);
    wasm_rt_throw();
  }
  smelt_thread.exception = NULL;
  wasm_rt_trap(trap_for(status));
}

typedef struct {
  uint32_t count;
  smelt_memory* memories[];
} borrowed_list;

smelt_instance* smelt_w2c_create(const smelt_module* module, const smelt_extern* imports,
                                 const char* name) {
  smelt_instance* instance = NULL;
  if (smelt_instance_create(module, imports, NULL, &instance) != SMELT_OK) {
    smelt_w2c_die("%s: %s", name, smelt_last_message());
  }
  // The host may free its other memories before the instance, so these are noted now.
  borrowed_list* borrowed =
      smelt_w2c_allocate(1, sizeof *borrowed + module->import_count * sizeof(smelt_memory*));
  for (uint32_t i = 0; i < module->import_count; ++i) {
    if (imports[i].kind == SMELT_MEMORY && imports[i].as.memory->borrowed)
      borrowed->memories[borrowed->count++] = imports[i].as.memory;
  }
  instance->provided = borrowed;
  if (SMELT_HAS_BARE_CALLS)
    __atomic_store_n(&smelt_on_bare_trap, leave_bare_call, __ATOMIC_RELAXED);
  return instance;
}

void smelt_w2c_destroy(smelt_instance* instance) {
  const borrowed_list* borrowed = instance ? instance->provided : NULL;
  for (uint32_t i = 0; borrowed && i < borrowed->count; ++i)
    smelt_w2c_return_memory(borrowed->memories[i]);
  smelt_instance_destroy(instance);
}

static void invoke_start(const smelt_func* func, smelt_value* values) {
  (void)values;
  smelt_instance* instance = func->context;
  instance->module->start(instance);
}

void smelt_w2c_start(smelt_instance* instance, const smelt_w2c_types* throwing) {
  if (throwing) __atomic_store_n(&latest_throwing, throwing, __ATOMIC_RELEASE);
  smelt_w2c_call_guest(invoke_start, &(smelt_func){.context = instance}, NULL, throwing);
}
